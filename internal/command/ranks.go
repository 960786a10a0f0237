package command

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/spf13/pflag"

	"github.com/nsysq/nsysq/internal/analysis/comm"
	"github.com/nsysq/nsysq/internal/analysis/idle"
	"github.com/nsysq/nsysq/internal/analysis/ranks"
	"github.com/nsysq/nsysq/internal/analysis/sample"
	"github.com/nsysq/nsysq/internal/analysis/steps"
	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/command/flagtype"
	"github.com/nsysq/nsysq/internal/diag"
	"github.com/nsysq/nsysq/internal/table"
)

var ranksCommand = &Command{
	Name: "ranks", Args: "FILES...", Short: "Communication that compute does not hide, and the rank that holds the others up",
	Long: "A GPU that waits for a peer inside a communication kernel looks busy. So the slow rank is the one that waits least in the collectives. " +
		"Ranks are compared by durations, which need no common clock.",
	Example: "nsysq ranks rank*.sqlite\nnsysq ranks captures/ --range step --skip 3",
	Tables:  []*table.Schema{&ranksTable.Schema, &collectivesTable.Schema, &stragglersTable.Schema, &roundsTable.Schema, &rankStepsTable.Schema},
	Whole: func(flags *pflag.FlagSet) Runner {
		j := newJob(flags)
		batch := NewBatch(flags)
		return func(s *Session, args []string) (*table.Result, error) {
			names, err := s.Resolve(args)
			if err != nil {
				return nil, err
			}
			var needs Needs
			if j.bySteps() {
				needs.Parts = idle.Parts
			}
			failures, err := ForEach(s, batch, names, needs, j.measure, j.add)
			if err != nil {
				return nil, err
			}
			result := j.answer()
			if !j.bySteps() {
				const why = "stragglers are looked for only with --range or --skip"
				result.Notes = append(result.Notes, NoEffect(flags, why, "min-share")...)
			}
			failures.Report(result)
			return result, nil
		}
	},
}

// job gathers the ranks of many exports.
type job struct {
	extra    *flagtype.Value[*regexp.Regexp]
	minShare *flagtype.Value[float64]
	warmUp   *warmUp

	all      []*ranks.Rank
	exports  int
	steps    []string
	warnings []diag.Remark
}

func newJob(flags *pflag.FlagSet) *job {
	return &job{extra: commFlag(flags), warmUp: newWarmUp(flags, "the `RANGE` that is one step, to find the straggler"),
		minShare: flagtype.Percent(flags, "min-share", "5%", "share of a step by which a rank must be late")}
}

// RanksOf is the ranks command for an export that is loaded already, by steps if it has any.
// It is nil if the export has no communication kernel.
func RanksOf(c *Capture, args []string) *table.Result {
	flags := pflag.NewFlagSet("ranks", pflag.ContinueOnError)
	j := newJob(flags)
	if !slices.Contains(comm.Kernels(c.Trace, nil), true) || flags.Parse(append([]string{"--skip=0"}, args...)) != nil {
		return nil
	}
	part, err := j.measure(c)
	if err != nil {
		j = newJob(pflag.NewFlagSet("ranks", pflag.ContinueOnError))
		part, _ = j.measure(c) // only steps can fail
	}
	j.add(c.Name, part)
	return j.answer()
}

type jobPart struct {
	ranks    []*ranks.Rank
	step     string
	warnings []diag.Remark
}

func (j *job) bySteps() bool { return j.warmUp.name != "" || j.warmUp.skip.Given }

func (j *job) measure(c *Capture) (part jobPart, err error) {
	var series *steps.Series
	if j.bySteps() {
		if series, _, err = j.warmUp.series(c); err != nil {
			return part, named(c.Name, err)
		}
		part.step = series.Label.String()
	}
	part.ranks, part.warnings = ranks.Measure(c.Model, c.Name, comm.Kernels(c.Trace, j.extra.Is), series), warningsOf(c.Warnings())
	return part, nil
}

func (j *job) add(name string, part jobPart) {
	j.all, j.exports, j.warnings = append(j.all, part.ranks...), j.exports+1, append(j.warnings, From(name, part.warnings)...)
	if !slices.Contains(j.steps, part.step) {
		j.steps = append(j.steps, part.step)
	}
}

func (j *job) answer() *table.Result {
	result := &table.Result{Headline: human.Plural(j.exports, "export") + " · " + human.Plural(len(j.all), "GPU"), Warnings: j.warnings}
	rows, kinds := make([]rankRow, len(j.all)), map[string]sample.Sample{}
	var exposed, communication, observed int64
	for i, r := range j.all {
		rows[i], exposed, communication, observed = rankRow{r, i}, exposed+r.Exposed, communication+r.Comm, observed+r.Observed
		for kind, durations := range r.Collectives {
			kinds[kind] = kinds[kind].Merge(durations)
		}
	}
	var collectives []collectiveRow
	for _, kind := range slices.Sorted(maps.Keys(kinds)) {
		collectives = append(collectives, collectiveRow{kind, kinds[kind]})
	}
	slices.SortStableFunc(collectives, func(a, b collectiveRow) int { return cmp.Compare(b.Sum, a.Sum) })
	result.Tables = []*table.Table{ranksTable.Of(rows), collectivesTable.Of(collectives)}
	if communication > 0 {
		result.Lead = []string{fmt.Sprintf("%s of the communication is not hidden behind compute; that is %s of the GPUs' time.", human.Share(exposed, communication), human.Share(exposed, observed))}
	} else if len(j.all) > 0 {
		result.Notes = []string{"No kernel's name begins with nccl; `nsysq ranks --comm` names other libraries' communication kernels."}
	}
	if j.bySteps() {
		j.addSteps(result, rows)
	} else if communication > 0 && len(j.all) > 1 {
		result.Hints = []string{"--range STEP finds the rank that the others wait for."}
	}
	return result
}

// rounds matches the ranks' steps, and drops the warm-up.
func (j *job) rounds(result *table.Result) (rounds []ranks.Round) {
	note := func(format string, args ...any) { result.Notes = append(result.Notes, fmt.Sprintf(format, args...)) }
	if len(j.all) == 0 {
		return nil
	}
	if len(j.steps) > 1 {
		note("The exports' outermost repeating ranges differ (%s), so no steps were compared; name one with --range.", human.List(j.steps, 4))
		return nil
	}
	if j.warmUp.name == "" {
		note("Took %q, the outermost repeating range, as the step; --range chooses another.", human.Clip(j.steps[0]))
	}
	rounds, byClock := ranks.Align(j.all)
	skip, most := j.warmUp.skip.Is.N, 0
	for _, r := range j.all {
		if most = max(most, len(r.Steps)); j.warmUp.skip.Is.Auto {
			skip = max(skip, r.WarmUp)
		}
	}
	if byClock {
		note("The ranks have different numbers of steps, so %d were matched by the sessions' start times, which are good to a few milliseconds between hosts.", len(rounds))
	} else if most > len(rounds) {
		note("The ranks have different numbers of steps and no common clock; the first %d of each were matched, which is wrong if their captures began at different steps.", len(rounds))
	}
	if skip = min(skip, len(rounds)); skip > 0 {
		note("Dropped the first %s as warm-up%s.", human.Plural(skip, "step"), j.warmUp.rule())
	}
	return rounds[skip:]
}

func (j *job) addSteps(result *table.Result, rows []rankRow) {
	rounds := j.rounds(result)
	communicates := slices.ContainsFunc(rounds, func(r ranks.Round) bool {
		return slices.ContainsFunc(r.Steps, func(s ranks.Step) bool { return s.Comm > 0 })
	})
	var stragglers []stragglerRow
	if len(rows) < 2 || len(rounds) < 2 || !communicates {
		result.Notes = append(result.Notes, "No straggler was looked for: that takes two ranks, two steps, and communication kernels launched in them.")
	} else {
		for _, s := range ranks.Judge(j.all, rounds, j.minShare.Is) {
			stragglers = append(stragglers, stragglerRow{s, rows[s.Rank]})
		}
		var verdicts []string
		for _, s := range stragglers[:min(len(stragglers), 4)] {
			verdicts = append(verdicts, stragglerSentence(s, len(rounds)))
		}
		if len(verdicts) == 0 {
			verdicts = []string{fmt.Sprintf("No straggler: over %s, the ranks do not keep waiting for any one of them.", human.Plural(len(rounds), "step"))}
		}
		result.Lead = append(verdicts, result.Lead...)
	}
	named := stragglersTable.Of(stragglers)
	cells := rankStepsTable.Lazy(len(rounds)*len(rows), func(i int) cellRow { return cellRow{rows[i%len(rows)], &rounds[i/len(rows)]} })
	named.Quiet, cells.Quiet = len(stragglers) <= 4, true
	result.Tables = append(result.Tables, named, roundsTable.Lazy(len(rounds), func(i int) roundRow { return roundRow{&rounds[i], j.all} }), cells)
	if len(rounds) > 0 {
		result.Notes = append(result.Notes, "Start spread rests on the sessions' start times, which are good to a few milliseconds between hosts; all else compares durations.")
	}
}

func stragglerSentence(s stragglerRow, steps int) string {
	sentence := fmt.Sprintf("Rank %d (%s, pid %d, GPU %d) holds the others up: they wait %s a step for it, and it is late in %d of %s.",
		s.Rank, filepath.Base(s.rank.Source), s.rank.PID, s.rank.Device, human.Duration(s.Late), s.LateSteps, human.Plural(steps, "step"))
	if s.Cause == "" {
		return sentence + " Nothing that was traced explains it."
	}
	why := map[string]string{"compute": "Its kernels take", "copy": "Its copies take"}[s.Cause]
	if why != "" {
		return fmt.Sprintf("%s %s %s a step longer than theirs.", sentence, why, human.Duration(s.Excess))
	}
	for cause, info := range causeInfos {
		if idle.Cause(cause).String() == s.Cause {
			why = info.phrase
		}
	}
	if s.Range != nil {
		why += fmt.Sprintf(" in range %q", human.Clip(s.Range.String()))
	}
	return fmt.Sprintf("%s Its GPU is idle %s a step longer than theirs, because of %s.", sentence, human.Duration(s.Excess), why)
}
