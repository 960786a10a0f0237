package check

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"

	"github.com/nsysq/nsysq/internal/analysis/comm"
	"github.com/nsysq/nsysq/internal/analysis/ranks"
	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/base/parallel"
	"github.com/nsysq/nsysq/internal/loop"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/model/quality"
)

// Options are the user's choices. Start from [Defaults].
type Options struct {
	Thresholds
	// CommKernels, unless it is nil, matches further communication kernels.
	CommKernels *regexp.Regexp
}

// Defaults apply unless the user says otherwise.
var Defaults = Options{Thresholds: DefaultThresholds}

// Report is what was found, and what could not be looked for.
type Report struct {
	// Findings has the steady ones first.
	Findings []Finding
	// lacks has, by code, what any export is missing for a rule. lacksOps is set if any has no selected op.
	lacks    map[string]string
	lacksOps bool
	pricer   *pricer
}

// Export is what is kept of one. After Release, it holds nothing of the trace.
type Export struct {
	title   string
	own     Report
	subject *subject
	ranks   ranks.Export
	// steady is the steady state of each of its ranks.
	steady map[*ranks.Rank]interval.Set
}

// Measure applies the rules about one export, whose title the evidence of a job may name.
func Measure(m *model.Model, title string, phases loop.Phases, o Options) *Export {
	e := &Export{title: title, subject: &subject{m, phases}, steady: map[*ranks.Rank]interval.Set{}}
	e.own = Report{lacks: map[string]string{}, lacksOps: quality.SurveyOf(m).Ops == 0}
	for _, rule := range Rules {
		e.own.lacks[rule.Code] = rule.lacks(m)
	}
	parallel.Do(
		func() { e.own.Findings = inPhases(m, phases, o) },
		func() { e.measureRanks(m, phases, o) },
	)
	return e
}

func (e *Export) measureRanks(m *model.Model, phases loop.Phases, o Options) {
	if !comm.Any(m.Facts, comm.Kernels(m.Trace, o.CommKernels)) {
		return
	}
	e.ranks = ranks.Measure(m, e.title, nil, ranks.Options{Comm: o.CommKernels})
	for _, rank := range e.ranks.Ranks {
		e.steady[rank] = steadyTime(rank, phases.Steady)
	}
}

func steadyTime(rank *ranks.Rank, steady *model.Windows) interval.Set {
	switch {
	case steady == nil:
		return rank.Observed
	case rank.HasGPU():
		return rank.Observed.Intersect(steady.GPUs[rank.GPU])
	}
	return rank.Observed.Intersect(interval.Merge(steady.Threads...))
}

// Join adds the findings about communication, and makes one of those that several exports have.
func Join(exports []*Export, o Options) *Report {
	var parts []ranks.Export
	for _, e := range exports {
		parts = append(parts, e.ranks)
	}
	var job *ranks.Job
	var whole, steady *traffic
	var own []Finding
	pricer := newPricer(exports, o)
	parallel.Do(
		func() {
			job = ranks.Join(parts, ranks.Options{})
			whole, steady = measureTraffic(job, exports)
		},
		func() { own = pricer.price(merge(exports)) },
	)
	ofJob := findInTraffic(whole, steady, o.Thresholds)
	putBehind(own, ofJob, whole, steady)

	report := &Report{Findings: slices.Concat(ofJob, own), lacks: map[string]string{}, pricer: pricer}
	slices.SortStableFunc(report.Findings, byUrgency)
	for _, rule := range Rules {
		report.lacks[rule.Code] = rule.lacksInJob(job)
		for _, e := range exports {
			report.lacks[rule.Code] = cmp.Or(report.lacks[rule.Code], e.own.lacks[rule.Code])
		}
	}
	report.lacksOps = slices.ContainsFunc(exports, func(e *Export) bool { return e.own.lacksOps })
	return report
}

// sighting is a finding in one export.
type sighting struct {
	Finding
	export string
}

// merge adds up each finding over the exports that have it in the same phase as the worst.
func merge(exports []*Export) []Finding {
	if len(exports) == 1 {
		return exports[0].own.Findings
	}
	var all []sighting
	for _, e := range exports {
		for _, f := range e.own.Findings {
			all = append(all, sighting{f, e.title})
		}
	}
	slices.SortStableFunc(all, func(a, b sighting) int { return byUrgency(a.Finding, b.Finding) })
	var worst []Finding
	var where [][]string
	indexOf := map[[2]string]int{}
	for _, s := range all {
		key := [2]string{s.Code, s.subject}
		i, known := indexOf[key]
		switch {
		case !known:
			indexOf[key] = len(worst)
			worst = append(worst, s.Finding)
			where = append(where, []string{s.export})
		case s.Phase == worst[i].Phase:
			worst[i].add(&s.Finding)
			where[i] = append(where[i], s.export)
		}
	}
	for i := range worst {
		worst[i].Evidence = fmt.Sprintf("%s: %s", describeWhere(where[i], len(exports)), worst[i].Evidence)
	}
	return worst
}

func (f *Finding) add(other *Finding) {
	f.AtStake += other.AtStake
	f.Of += other.Of
	f.isWeak = f.isWeak && other.isWeak
	if f.Steady != nil && other.Steady != nil {
		f.Steady = &Stake{f.Steady.Time + other.Steady.Time, f.Steady.Of + other.Steady.Of}
	}
}

// describeWhere takes the worst export first.
func describeWhere(titles []string, exports int) string {
	switch len(titles) {
	case 1:
		return "Only in " + titles[0]
	case exports:
		return "In every export, and most in " + titles[0]
	}
	return fmt.Sprintf("In %d of %d exports, and most in %s", len(titles), exports, titles[0])
}
