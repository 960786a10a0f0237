package answer

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/nsysq/nsysq/internal/analysis/classes"
	"github.com/nsysq/nsysq/internal/analysis/replay"
	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/base/parallel"
	"github.com/nsysq/nsysq/internal/diag"
	"github.com/nsysq/nsysq/internal/loop"
	"github.com/nsysq/nsysq/internal/session"
	"github.com/nsysq/nsysq/internal/table"
)

// WhatIf asks how long a run would take after some changes or, with none, which are worth trying.
type WhatIf struct {
	Replaying
	Faster []SpeedUp
	// NoWait has names of ranges, or replay.AllRanges.
	NoWait  []string
	Classes []classes.Override
	// Curve asks for the gain of each target at many factors.
	Curve bool
}

// SpeedUp makes a target so many times as fast.
type SpeedUp struct {
	replay.Target
	Factor float64
}

func (s SpeedUp) words() string {
	switch s.Factor {
	case math.Inf(1):
		return "no time in " + s.Words()
	case 2:
		return s.Words() + " twice as fast"
	}
	return fmt.Sprintf("%s %g times as fast", s.Words(), s.Factor)
}

// WhatIfTables are those that WhatIf can answer with.
var WhatIfTables = []*table.Schema{
	&whatIfTable.Schema, &pathTable.Schema, &optionsTable.Schema, &curveTable.Schema, &doubtsTable.Schema,
}

// Of answers for one export, or for those of one job.
func (q WhatIf) Of(s *session.Session, names []string) (*table.Result, error) {
	r, err := q.load(s, names)
	if err != nil {
		return nil, err
	}
	q.Classes = classes.WithComm(q.Classes, q.Comm)
	changes := q.changes()
	if r.graph == nil && len(changes) > 0 {
		return nil, errors.New("no GPU work is selected, so there is nothing to replay; capture or select more")
	}
	if r.graph == nil {
		return r.resultWith(whatIfTable.Of(nil), pathTable.Of(nil), optionsTable.Of(nil), doubtsTable.Of(nil)), nil
	}
	replayed := r.graph.Replay(changes...)
	if i := slices.Index(replayed.Matched, false); i >= 0 {
		return nil, q.explainNoMatch(r, i)
	}
	p := prediction{changes: q.words(), measured: r.graph.Measured()}
	parallel.Do(
		func() { p.path = replayed.Path() },
		func() { p.measuredPeriods, p.periods = replayed.Periods(r.loops) },
	)
	if len(changes) == 0 {
		return q.presentOptions(r, p), nil
	}
	return q.presentPrediction(r, p), nil
}

// changes has those of Faster, and then those of NoWait.
func (q WhatIf) changes() []replay.Change {
	var changes []replay.Change
	for _, s := range q.Faster {
		changes = append(changes, s.Faster(s.Factor, q.Classes))
	}
	for _, name := range q.NoWait {
		changes = append(changes, replay.WithoutWaits(name))
	}
	return changes
}

func (q WhatIf) words() string {
	var words []string
	for _, s := range q.Faster {
		words = append(words, s.words())
	}
	for _, name := range q.NoWait {
		words = append(words, replay.NoWaitWords(name))
	}
	return human.List(words, len(words))
}

// explainNoMatch takes an index in changes.
func (q WhatIf) explainNoMatch(r *run, index int) error {
	if index >= len(q.Faster) {
		name := q.NoWait[index-len(q.Faster)]
		if err := r.lacksRange(name); err != nil && name != replay.AllRanges {
			return fmt.Errorf("--no-wait: %w", err)
		}
		return fmt.Errorf("--no-wait %s matches no synchronising call or blocking copy of the selection; "+
			"`nsysq idle --table cpu_waits` lists the waits", name)
	}
	target := q.Faster[index].Target
	cure := noMatchCures[target.Sort]
	if target.InRange() {
		if err := r.lacksRange(target.Detail); err != nil {
			return fmt.Errorf("--faster %s: %w", target, err)
		}
	}
	return fmt.Errorf("--faster %s matches nothing in the selection; %s", target, cure)
}

var noMatchCures = map[string]string{
	replay.Kernels:    "`nsysq kernels` lists the kernels",
	replay.Class:      "`nsysq kernels --by class` lists the classes",
	replay.Graphs:     "it is for graphs that were traced whole, and kernel:REGEX for those traced by node",
	replay.AllCopies:  "`nsysq transfers` lists the copies",
	replay.HostTime:   "it needs a thread that launches GPU work, or that such a thread is seen to wait for",
	replay.LaunchTime: "`nsysq calls` lists the calls",
	replay.CallTime:   "`nsysq calls` lists the calls",
	replay.Transfers:  "it needs communication that is matched across ranks, so name the exports of all",
}

// lacksRange is nil if any export has a range with that name.
func (r *run) lacksRange(name string) (err error) {
	for _, m := range slices.Backward(r.models) {
		if _, _, err = loop.FindRange(m.Unselected(), name); err == nil {
			return nil
		}
	}
	return err
}

const modelNote = "This is a model: kernels that share a GPU change each other's speed, " +
	"and host time includes the profiler's overhead."

func (q WhatIf) presentPrediction(r *run, p prediction) *table.Result {
	next := pathTable.Of(kindRows(p.path))
	next.Title = "The critical path after that"
	result := r.resultWith(whatIfTable.Of([]prediction{p}), next, quietDoubts(p.path))
	result.Lead = r.predictionLead(p)
	result.Notes.Addf(diag.Method, modelNote)
	if len(q.NoWait) > 0 {
		result.Notes.Addf(diag.Method, "A wait can go only if the program does not yet need what it waited for.")
	}
	// The prediction is a difference of two paths, and no better than the less certain.
	if measured := r.graph.Replay().Path(); isUncertain(measured) && !isUncertain(p.path) {
		addDoubts(result, measured, "the measured path")
	} else {
		addDoubts(result, p.path, "the predicted path")
	}
	if q.Curve {
		var targets []replay.Target
		for _, s := range q.Faster {
			targets = append(targets, s.Target)
		}
		q.addCurves(result, r, targets)
	}
	return result
}

func isUncertain(p *replay.Path) bool { return p.IsDoubtful() || p.IsMuchWaiting() }

func (r *run) predictionLead(p prediction) []string {
	predicted := p.path.Length
	lead := fmt.Sprintf("With %s, the run would take %s instead of %s",
		p.changes, human.Precise(predicted), human.Precise(p.measured))
	switch gain := p.measured - predicted; {
	case gain == 0:
		lead = fmt.Sprintf("With %s, the run would still take %s.", p.changes, human.Precise(predicted))
	case gain > 0:
		lead += fmt.Sprintf(": %s less.", human.Share(gain, p.measured))
	default:
		lead += fmt.Sprintf(": %s more.", human.Share(-gain, p.measured))
	}
	if p.periods.N > 0 {
		lead += fmt.Sprintf(" A step would take %s, against %s.",
			duration(p.periods.Median()), duration(p.measuredPeriods.Median()))
	}
	if predicted > 0 {
		binds := r.bindsSentence(p.path)
		lead += " After that, " + strings.ToLower(binds[:1]) + binds[1:]
	}
	return []string{lead}
}

func (q WhatIf) presentOptions(r *run, p prediction) *table.Result {
	sample, sampledPath := r.graph.Whole(), p.path
	if steps := q.sampleOf(r); steps != nil {
		sample, sampledPath = steps, steps.Replay().Path()
	}
	options := sample.Options(sampledPath, q.Classes)
	ranking := optionsTable.Lazy(len(options), func(i int) optionRow { return optionRow{options[i], p.measured} })
	ranking.IfEmpty = "No change that was tried would gain 1%."
	same := whatIfTable.Of([]prediction{p})
	same.Quiet = true
	path := pathTable.Of(kindRows(p.path))
	path.Quiet = true
	result := r.resultWith(same, path, ranking, quietDoubts(p.path))
	result.Main = ranking.Name
	result.Headline += " · " + human.Duration(p.measured) + " from the first launch to the end of the last op"
	if p.measured > 0 {
		result.Lead = append([]string{r.bindsSentence(p.path)}, r.steadyLead(p.path, r.unlikeSteps(p.path))...)
	}
	if len(options) > 0 {
		result.Notes.Addf(diag.Method, "Each change was replayed alone, so the gains do not add up. "+modelNote)
		result.UsageHints = []string{"To see one in full, or to combine several: nsysq whatif " + flagOf(&options[0])}
	}
	if sample.Steps > 0 {
		result.Notes.Addf(diag.Method, "The gains are scaled up from %s in the middle of the loop; "+
			"a change that you give is replayed in full.", human.Plural(sample.Steps, "step"))
	}
	addDoubts(result, p.path, "the path")
	if q.Curve {
		var targets []replay.Target
		for _, option := range options {
			if option.NoWait == "" && len(targets) < mostCurves {
				targets = append(targets, option.Target)
			}
		}
		q.addCurves(result, r, targets)
	}
	return result
}

// sampleOf is nil unless the run is large, and nearly all one loop.
func (q WhatIf) sampleOf(r *run) *replay.Sample {
	l := r.loops[0]
	if len(r.models) > 1 || l == nil || !replay.IsMostOf(l.Extent().Len(), r.graph.Measured()) {
		return nil
	}
	return replay.SampleOf(r.models[0], l, q.Comm)
}

// mostCurves is how many of the options get one.
const mostCurves = 4

func (q WhatIf) addCurves(result *table.Result, r *run, targets []replay.Target) {
	besides := q.changes()[len(q.Faster):]
	points := r.graph.Curves(targets, besides, q.Classes)
	measured := r.graph.Measured()
	curves := curveTable.Lazy(len(points), func(i int) curveRow { return curveRow{points[i], measured} })
	curves.IfEmpty = "There is no factor to vary; name something with --faster."
	result.Tables = append(result.Tables, curves)
	result.Main = curves.Name
	if len(q.Faster) > 1 {
		result.Notes.Addf(diag.Method, "Each curve makes one thing faster, and leaves the others as they were measured.")
	}
}
