package compare

import (
	"regexp"
	"slices"

	"github.com/nsysq/nsysq/internal/analysis/classes"
	"github.com/nsysq/nsysq/internal/analysis/comm"
	"github.com/nsysq/nsysq/internal/analysis/kernels"
	"github.com/nsysq/nsysq/internal/analysis/ranks"
	"github.com/nsysq/nsysq/internal/analysis/sample"
	"github.com/nsysq/nsysq/internal/analysis/steps"
	"github.com/nsysq/nsysq/internal/loop"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/model/quality"
	"github.com/nsysq/nsysq/internal/symbol"
	"github.com/nsysq/nsysq/trace"
)

// By says what a row of the comparison is.
type By uint8

// The kinds of row.
const (
	ByRange By = iota
	ByKernel
	// ByClass has the rows of ByKernel, and splits the kernels' part of the changes by class.
	ByClass
)

func (b By) String() string {
	return [...]string{ByRange: "range", ByKernel: "kernel", ByClass: "class"}[b]
}

// Options say what is measured of each run.
type Options struct {
	By By
	// Metric is for ranges, and Naming for kernels.
	Metric steps.Metric
	Naming symbol.Naming
	// Name, unless it is nil, keeps only the rows whose name it matches.
	Name *regexp.Regexp
	// Comm, unless it is nil, matches further communication kernels.
	Comm    *regexp.Regexp
	Classes []classes.Override
}

// Defaults apply unless the user says otherwise.
var Defaults = Options{Metric: steps.DefaultMetric}

// Measurable is false if kernels are to be compared by something else than their duration.
func (o Options) Measurable() bool {
	equalToDuration := []steps.Metric{steps.Elapsed, steps.Busy, steps.Span, steps.Kernel}
	return o.By == ByRange || slices.Contains(equalToDuration, o.Metric)
}

func (o Options) keeps(name string) bool { return o.Name == nil || o.Name.MatchString(name) }

// Costs is what the instances of one name cost in one run.
type Costs struct {
	// Values are sorted. They are nil if the metric is unknown there.
	Values       []int64
	Count, Total int64
	// Lost is set if launches left no record, so that the values are too low.
	Lost bool
	// All is over every export, where Count and Total are those of an average one.
	All Sum
}

// Sum is that of some values, and their number.
type Sum struct{ Count, Total int64 }

func (s *Sum) add(other Sum) {
	s.Count += other.Count
	s.Total += other.Total
}

// Mean is NaN for no values.
func (s Sum) Mean() float64 { return float64(s.Total) / float64(s.Count) }

// costsOf is nil for no values.
func costsOf(values []int64) *Costs {
	if len(values) == 0 {
		return nil
	}
	all := Sum{Count: int64(len(values)), Total: sample.Of(values).Sum} // which sorts them
	return &Costs{Values: values, Count: all.Count, Total: all.Total, All: all}
}

// Run is what is kept of one capture or, after [Join], of one job. It holds nothing of the trace.
type Run struct {
	Pace
	// UsesGPU is set if the program asked for any GPU work.
	UsesGPU bool

	costs map[trace.Label]*Costs
	// shapes has the durations of each kernel's shapes.
	shapes map[trace.Label]map[ShapeKey][]int64
	// unnamed is set while its kernels are labelled with both their names, until [Compare] gives them distinct ones.
	unnamed bool
	// coverage is nil unless the rows are all the ranges.
	coverage *coverage
	// ranks is empty unless it communicates, and after [Join].
	ranks ranks.Export
}

// Measure takes the costs from a model: those of one range or of the kernels inside it, or of all for model.None.
// It leaves the Pace to [MeasurePace].
func Measure(m *model.Model, only int32, options Options) Run {
	run := Run{UsesGPU: m.HasOps() || quality.HasLaunchCalls(m.Facts), costs: map[trace.Label]*Costs{}}
	if comm.Any(m.Facts, comm.Kernels(m.Trace, options.Comm)) {
		run.ranks = ranks.Measure(m.Unselected(), "", nil, ranks.Options{Comm: options.Comm})
	}
	switch {
	case options.By == ByRange:
		run.addRanges(m, only, options)
	case only == model.None:
		run.addKernels(m, options)
	default:
		run.addKernels(m.Within(m.Instances(only)), options)
	}
	return run
}

func (r *Run) addRanges(m *model.Model, only int32, options Options) {
	kept := make([]bool, len(m.Names))
	for name, label := range m.Names {
		kept[name] = (only == model.None || int32(name) == only) && options.keeps(label.Name)
	}
	timer := steps.NewTimer(m)
	values := make([][]int64, len(m.Names))
	lost := make([]bool, len(m.Names))
	untraced := make([]int64, len(m.Names))
	elapsed := make([]int64, m.Ranges.Len())
	for i := range m.Ranges.Len() {
		name := m.NameID(m.Ranges.At(i))
		if !kept[name] || !loop.Whole(m, i) {
			continue
		}
		cost := timer.Measure(int32(i))
		if !cost.Tells(options.Metric) {
			untraced[name]++
			continue
		}
		values[name] = append(values[name], cost.Values[options.Metric])
		elapsed[i] = cost.Values[steps.Elapsed]
		if cost.Lost > 0 && options.Metric != steps.Wall {
			lost[name] = true
		}
	}
	if options.Metric == steps.Period {
		values = loop.PeriodsByName(m, kept)
	}
	for name, label := range m.Names {
		costs := costsOf(values[name])
		if costs == nil && untraced[name] > 0 {
			costs = &Costs{Count: untraced[name]}
		}
		if costs == nil {
			continue
		}
		if !timer.Known[options.Metric] {
			costs = &Costs{Count: costs.Count}
		}
		costs.Lost = lost[name]
		r.costs[label] = costs
	}
	if only == model.None && options.Name == nil {
		r.coverage = newCoverage(m, elapsed)
	}
}

func (r *Run) addKernels(m *model.Model, options Options) {
	t := m.Trace
	byShape := make([][]int64, len(t.Shapes))
	for _, i := range m.SelectedOps(trace.Kernel) {
		op := &t.Ops[i]
		byShape[op.Shape] = append(byShape[op.Shape], op.End-op.Start)
	}
	r.shapes = map[trace.Label]map[ShapeKey][]int64{}
	r.unnamed = options.Naming == symbol.Distinct
	names := symbol.Names(t, options.Naming)
	for shape, kept := range kernels.Kept(t, options.Name, names) {
		if len(byShape[shape]) == 0 || !kept {
			continue
		}
		label := trace.Label{Name: names[shape]}
		if r.unnamed {
			label = labelOf(symbol.Of(&t.Shapes[shape]))
		}
		if r.shapes[label] == nil {
			r.shapes[label] = map[ShapeKey][]int64{}
		}
		key := ShapeKey{t.Shapes[shape].FullName, t.Shapes[shape].Grid}
		r.shapes[label][key] = append(r.shapes[label][key], byShape[shape]...)
	}
	for label := range r.shapes {
		r.costs[label] = r.rest(label, nil)
	}
}

// Condense keeps only each name's median, which saves memory where the run is one value of the sample.
func (r *Run) Condense() {
	for _, costs := range r.costs {
		costs.Values = onlyMedian(costs.Values)
	}
}
