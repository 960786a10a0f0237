package compare

import (
	"math"
	"regexp"
	"slices"

	"github.com/nsysq/nsysq/internal/analysis/kernels"
	"github.com/nsysq/nsysq/internal/analysis/sample"
	"github.com/nsysq/nsysq/internal/analysis/steps"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/model/quality"
	"github.com/nsysq/nsysq/trace"
)

// By says what a row of the comparison is.
type By uint8

// The kinds of row.
const (
	ByRange By = iota
	ByKernel
)

func (b By) String() string { return [...]string{ByRange: "range", ByKernel: "kernel"}[b] }

// Options say what is measured of each run.
type Options struct {
	By By
	// Metric is for ranges, and Naming for kernels.
	Metric steps.Metric
	Naming kernels.Naming
	// Name, unless it is nil, keeps only the rows whose name it matches.
	Name *regexp.Regexp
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
}

// Run is what is kept of one capture. It holds nothing of the trace.
type Run struct {
	costs map[trace.Label]*Costs
	// UsesGPU is set if the program asked for any GPU work.
	UsesGPU bool
}

// Measure takes the costs from a model: those of one range or of the kernels inside it, or of all for model.None.
func Measure(m *model.Model, only int32, options Options) Run {
	run := Run{UsesGPU: m.HasOps() || quality.HasLaunchCalls(m.Facts)}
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

func (r *Run) add(label trace.Label, values []int64, known, lost bool) {
	if len(values) == 0 {
		return
	}
	costs := &Costs{Count: int64(len(values)), Lost: lost}
	if known {
		costs.Total = sample.Of(values).Sum // which sorts them
		costs.Values = values
	}
	if r.costs == nil {
		r.costs = map[trace.Label]*Costs{}
	}
	r.costs[label] = costs
}

func (r *Run) addRanges(m *model.Model, only int32, options Options) {
	kept := make([]bool, len(m.Names))
	for name, label := range m.Names {
		kept[name] = (only == model.None || int32(name) == only) && options.keeps(label.Name)
	}
	timer := steps.NewTimer(m)
	values := make([][]int64, len(m.Names))
	lost := make([]bool, len(m.Names))
	for i := range m.Ranges {
		name := m.NameID(&m.Ranges[i])
		if !kept[name] || !steps.Whole(m, i) {
			continue
		}
		step := timer.Measure(int32(i))
		values[name] = append(values[name], step.Values[options.Metric])
		if step.Lost > 0 && options.Metric != steps.Wall {
			lost[name] = true
		}
	}
	for name, label := range m.Names {
		r.add(label, values[name], timer.Known[options.Metric], lost[name])
	}
}

func (r *Run) addKernels(m *model.Model, options Options) {
	names := kernels.Names(m.Trace, options.Naming)
	var groups sample.Groups[string]
	for _, i := range m.SelectedOps(trace.Kernel) {
		op := &m.Trace.Ops[i]
		groups.Add(names[op.Shape], op.End-op.Start)
	}
	for i, name := range groups.Keys {
		if options.keeps(name) {
			r.add(trace.Label{Name: name}, groups.Values[i], true, false)
		}
	}
}

// Condense keeps only each name's median, for when the run is one value of the sample.
func (r *Run) Condense() {
	for _, costs := range r.costs {
		if costs.Values != nil {
			median := sample.Of(costs.Values).Median()
			costs.Values = []int64{int64(math.Round(median))}
		}
	}
}

// Side is one name's costs over the runs of one side. Count and Total are means over the runs that have it.
type Side struct {
	Costs
	Median float64
	// Unknown is set if some run lacks the metric.
	Unknown bool
	// UsesGPU is set if any of the runs does, whether it has this name or not.
	UsesGPU bool
}

func gather(runs []Run, label trace.Label) Side {
	var side Side
	var present int64
	for _, run := range runs {
		side.UsesGPU = side.UsesGPU || run.UsesGPU
		costs := run.costs[label]
		if costs == nil {
			continue
		}
		present++
		side.Values = append(side.Values, costs.Values...)
		side.Count += costs.Count
		side.Total += costs.Total
		side.Lost = side.Lost || costs.Lost
		side.Unknown = side.Unknown || costs.Values == nil
	}
	if side.Unknown {
		side.Values = nil
	}
	side.Median = sample.Of(side.Values).Median() // which sorts them
	if present > 0 {
		side.Count = (side.Count + present/2) / present
		side.Total /= present
	}
	return side
}
