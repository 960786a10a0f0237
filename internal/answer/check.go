package answer

import (
	"fmt"

	"github.com/nsysq/nsysq/internal/analysis/check"
	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/diag"
	"github.com/nsysq/nsysq/internal/loop"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/model/quality"
	"github.com/nsysq/nsysq/internal/session"
	"github.com/nsysq/nsysq/internal/table"
)

// Check asks which of the usual mistakes a program makes. Start from [check.DefaultThresholds].
type Check struct {
	check.Thresholds
	// Gate, unless it is empty, makes some findings an exit code.
	Gate check.Gate
}

// CheckTables are those that Check answers with.
var CheckTables = []*table.Schema{&findingsTable.Schema}

// Needs implements [Question].
func (Check) Needs() session.Needs { return session.Needs{Parts: check.Parts} }

func (q Check) answer(c *session.Capture) (*table.Result, error) {
	phases, err := phasesOf(c)
	if err != nil {
		return nil, err
	}
	found := check.Run(c.Model, phases, q.Thresholds)
	result := &table.Result{
		Headline: headline(c, human.Plural(len(found), "finding")),
		Tables:   []*table.Table{tabulateFindings(c.Model, found)},
		Warnings: diag.Warnings(c.Model),
	}
	if len(found) > 0 {
		result.Notes = steadyNote(phases)
	}
	if len(q.Gate) > 0 {
		reportGate(result, q.Gate.Judge(c.Model, found))
	}
	return result, nil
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

func tabulateFindings(m *model.Model, found []check.Finding) *table.Table {
	t := findingsTable.Of(found)
	switch {
	case !m.HasOps():
		t.IfEmpty = "Nothing could be checked without GPU data."
	case quality.SurveyOf(m).Ops == 0:
		t.IfEmpty = "Nothing could be checked: no op was launched in the selection."
	default:
		t.IfEmpty = "No finding: nothing that is checked for costs enough to mention."
	}
	return t
}

// StakeInWords says what a row of table findings costs, and when.
func StakeInWords(r table.Row) string {
	words := func(time, share, format string) string {
		return fmt.Sprintf(format, human.Duration(r.Get(time).Int), human.Percent(r.Get(share).Number()))
	}
	switch {
	case r.Get("steady_ns") != table.Null:
		return words("steady_ns", "steady_pct", "%s at stake in steady state (%s of it)")
	case r.Get("phase").Str == string(check.StartUp):
		return words("at_stake_ns", "share_pct", "%s at stake once, outside steady state (%s of the run)")
	}
	return words("at_stake_ns", "share_pct", "%s at stake (%s of the run)")
}

func findingInWords(r table.Row) []string {
	return []string{
		fmt.Sprintf("%s, %s: %s", r.Get("code").Str, StakeInWords(r), r.Get("evidence").Str),
		"→ " + r.Get("cure").Str,
	}
}

var findingsTable = table.Define(
	table.Schema{
		Name:      "findings",
		Title:     "Findings",
		Doc:       "A row per finding: the steady ones first, and then by the time at stake.",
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
)
