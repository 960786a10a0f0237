package answer

import (
	"fmt"
	"slices"

	"github.com/nsysq/nsysq/internal/analysis/check"
	"github.com/nsysq/nsysq/internal/analysis/classes"
	"github.com/nsysq/nsysq/internal/analysis/jobs"
	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/diag"
	"github.com/nsysq/nsysq/internal/loop"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/model/quality"
	"github.com/nsysq/nsysq/internal/session"
	"github.com/nsysq/nsysq/internal/table"
)

// Check asks which of the usual mistakes a program makes. Start from [check.Defaults].
type Check struct {
	check.Options
	// As is jobs.OneJob if several exports are that, whatever they show.
	As jobs.As
	// Gate, unless it is empty, makes some findings an exit code.
	Gate check.Gate
	// Advises closes with the best thing to try, as a summary does, and Classes are for that.
	Advises bool
	Classes []classes.Override
}

// CheckTables are those that Check answers with.
var CheckTables = []*table.Schema{&findingsTable.Schema}

// checked is what is kept of one export.
type checked struct {
	member
	*check.Export
	headline, ifEmpty string
	// steady says what steady state is.
	steady, notes, warnings diag.List
}

// Of answers for one export, or for those of one job.
func (q Check) Of(s *session.Session, names []string) (*table.Result, error) {
	var all []checked
	var members []member
	keep := func(_ string, one checked) {
		all = append(all, one)
		members = append(members, one.member)
		if !fitsInMemory(members, len(names)) {
			one.Release()
		}
	}
	_, err := session.ForEach(s, names, session.Work[checked]{
		Batch:   session.DefaultBatch,
		Needs:   session.Needs{Parts: check.Parts},
		Compute: q.measure,
		Use:     keep,
	})
	if err != nil {
		return nil, err
	}
	if err := requireOneJob(s, members, q.As); err != nil {
		return nil, err
	}
	result := q.present(s, all)
	if !fitsInMemory(members, len(names)) {
		result.Notes.Addf(diag.LeftOut, "The job is too large to replay in passing, so no cure has a gain; "+
			"`nsysq whatif` replays it, with all exports in memory.")
	}
	return result, nil
}

func (q Check) measure(c *session.Capture) (checked, error) {
	phases, err := phasesOf(c)
	if err != nil {
		return checked{}, session.About(c.Name, err)
	}
	return checked{
		member:   memberOf(c, q.CommKernels),
		Export:   check.Measure(c.Model, c.Title, phases, q.Options),
		headline: headline(c),
		ifEmpty:  whyNoFinding(c.Model),
		steady:   steadyNote(phases),
		notes:    SelectionNotes(c),
		warnings: diag.Warnings(c.Model),
	}, nil
}

func (q Check) present(s *session.Session, all []checked) *table.Result {
	var exports []*check.Export
	for _, one := range all {
		exports = append(exports, one.Export)
	}
	report := check.Join(exports, q.Options)
	findings := findingsTable.Of(report.Findings)
	findings.IfEmpty = all[0].ifEmpty
	result := &table.Result{Headline: all[0].headline, Tables: []*table.Table{findings}, Warnings: all[0].warnings}
	if len(all) > 1 {
		result.Headline = jobHeadline(s, len(all))
		result.Warnings = nil
		for _, one := range all {
			result.Warnings.Add(one.warnings.From(one.name)...)
		}
	}
	result.Headline += " · " + human.Plural(len(report.Findings), "finding")

	var notes noteSet
	for _, one := range all {
		if len(report.Findings) > 0 {
			one.notes = slices.Concat(one.steady, one.notes)
		}
		notes.add(s.Title(one.name), one.notes)
	}
	result.Notes = notes.list()
	if len(all) > 1 && len(report.Findings) > 0 {
		result.Notes.Addf(diag.Method, "Times at stake are added over the exports that have the finding.")
	}
	if slices.ContainsFunc(report.Findings, func(f check.Finding) bool { return f.Price != nil }) {
		result.Notes.Addf(diag.Method,
			"Each gain is predicted by a replay of that cure alone; `nsysq whatif` tries others.")
	}
	if q.Advises {
		result.Closing = closingAdvice(report.Advise(q.Classes))
	}
	if len(q.Gate) > 0 {
		reportGate(result, q.Gate.Judge(report))
	}
	return result
}

func phasesOf(c *session.Capture) (loop.Phases, error) {
	l, err := loopIfAny(c)
	if err != nil {
		return loop.Phases{}, err
	}
	return loop.FindPhases(c.Unskipped, l, c.Steps), nil
}

// steadyNote says what steady state is.
func steadyNote(phases loop.Phases) diag.List {
	if phases.Steady == nil {
		return nil
	}
	if phases.Main == nil {
		return diag.List{diag.Newf(diag.Method, "There is no loop, so steady state is all from the first kernel on.")}
	}
	skipped, kept := phases.Main.Counts()
	what := fmt.Sprintf("%s of %s", human.Plural(kept, "step"), phases.Main.Mark)
	if skipped > 0 {
		what += fmt.Sprintf(", after %s of warm-up", human.Count(skipped))
	}
	if tracks := len(phases.Main.Tracks); tracks > 1 {
		what += fmt.Sprintf(", counted over %s processes or GPUs", human.Count(tracks))
	}
	if phases.SecondIsSteady {
		what += fmt.Sprintf(", and the loop of %s", phases.Second.Mark)
	}
	return diag.List{diag.Newf(diag.Method, "Steady state is %s.", what)}
}

func reportGate(result *table.Result, outcome check.Outcome) {
	all := func(items []string) string { return human.List(items, len(items)) }
	switch {
	case len(outcome.Failed) > 0:
		result.SetGate(diag.ExitGate, "--fail-on: found "+all(outcome.Failed))
	case outcome.Untested:
		result.SetGate(diag.ExitUntested, fmt.Sprintf("nothing could be checked without %s, so --fail-on cannot pass; "+
			"capture or select more", all(outcome.Lacking)))
	default:
		result.SetGate(0, "--fail-on: found none of those")
		if len(outcome.Unchecked) > 0 {
			result.Notes.Addf(diag.TooLittle, "Without %s, --fail-on could not check %s.",
				all(outcome.Lacking), all(outcome.Unchecked))
		}
	}
}

func whyNoFinding(m *model.Model) string {
	switch {
	case !m.HasOps():
		return "Nothing could be checked without GPU data."
	case quality.SurveyOf(m).Ops == 0:
		return "Nothing could be checked: no op was launched in the selection."
	}
	return "No finding: nothing that is checked for costs enough to mention."
}

// StakeInWords says what a row of table findings costs, and when.
func StakeInWords(r table.Row) string {
	words := func(time, share, format string) string {
		return fmt.Sprintf(format, human.Duration(r.Get(time).Int), human.Percent(r.Get(share).Number()))
	}
	switch {
	case r.Get("gain_ns").Int > r.Get("at_stake_ns").Int:
		return words("gain_ns", "gain_pct", "%s to gain (%s of the run)")
	case r.Get("steady_ns") != table.Null:
		return words("steady_ns", "steady_pct", "%s at stake in steady state (%s of it)")
	case r.Get("phase").Str == string(check.StartUp):
		return words("at_stake_ns", "share_pct", "%s at stake once, outside steady state (%s of the run)")
	}
	return words("at_stake_ns", "share_pct", "%s at stake (%s of the run)")
}

// CureInWords says what to try for a row of table findings, and what that would gain.
func CureInWords(r table.Row) string {
	cure := r.Get("cure").Str
	if r.Get("gain_ns") == table.Null {
		return cure
	}
	return fmt.Sprintf("%s That would gain %s (%s of the run) if %s.", cure,
		human.Duration(r.Get("gain_ns").Int), human.Percent(r.Get("gain_pct").Number()), r.Get("assumes").Str)
}

func findingInWords(r table.Row) []string {
	return []string{
		fmt.Sprintf("%s, %s: %s", r.Get("code").Str, StakeInWords(r), r.Get("evidence").Str),
		"→ " + CureInWords(r),
	}
}

var findingsTable = table.Define(
	table.Schema{
		Name:      "findings",
		Title:     "Findings",
		Doc:       "A row per finding: the steady ones first, and then by the gain or, without one, the time at stake.",
		Brief:     "code phase* at_stake_ns gain_ns? evidence cure",
		LongestBy: "at_stake_ns",
		GroupedBy: "phase", // steady sorts after start-up
		Prose:     findingInWords,
	},
	table.Fields(
		table.TextCol("code", "Finding", "The kind of finding; `nsysq check --help` lists them.",
			func(f *check.Finding) string { return f.Code }),
		table.IntCol("at_stake_ns", "At stake", nanos,
			"The time that the finding costs or makes uncertain. Findings overlap, so these do not add up.",
			func(f *check.Finding) int64 { return f.AtStake }),
		table.Col("share_pct", "Share", percent,
			"That time as a share of the run: of the GPUs' time from first to last op or, for CPU time, "+
				"of the processes' traced time.",
			func(f *check.Finding) table.Value { return table.Share(f.AtStake, max(f.Of, 1)) }),
		table.TextCol("evidence", "Evidence", "What was seen: in steady state, where steady_ns is known.",
			func(f *check.Finding) string { return f.Evidence }),
		table.TextCol("cure", "Cure", "What to try.",
			func(f *check.Finding) string { return f.Cure }),
		table.TextCol("phase", "Phase",
			"steady if the time is lost in the loop's steps; start-up if it is lost once, before or after them.",
			func(f *check.Finding) string { return string(f.Phase) }),
	),
	table.Within(func(f *check.Finding) *check.Stake { return f.Steady },
		table.IntCol("steady_ns", "In steady state", nanos, "The time at stake in steady state alone.",
			func(s *check.Stake) int64 { return s.Time }).OrNone("-"),
		table.Col("steady_pct", "Share of it", percent, "That time as a share of steady state.",
			func(s *check.Stake) table.Value { return table.Share(s.Time, max(s.Of, 1)) }).OrNone("-"),
	),
	table.Within(func(f *check.Finding) *check.Price { return f.Price },
		table.IntCol("gain_ns", "Gain", nanos,
			"What a replay with the cure saves over the selection; null if the cure cannot be replayed.",
			func(p *check.Price) int64 { return p.Gain }).OrNone("-"),
		table.Col("gain_pct", "Of the run", percent,
			"That as a share of the time from the first launch to the last op's end.",
			func(p *check.Price) table.Value { return table.Share(p.Gain, max(p.Of, 1)) }).OrNone("-"),
		table.TextCol("assumes", "If", "What the replay changed.",
			func(p *check.Price) string { return p.Assumes }).OrNone("-"),
	),
)
