// Package steps treats the instances of a range as repeated measurements.
package steps

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/nsysq/nsysq/internal/base/huge"
	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/trace"
)

// Metric is something measured of each instance.
type Metric int

// The metrics.
const (
	Wall Metric = iota
	Busy
	Span
	Kernel
	Memcpy
	CPUOnly
	SpanIdle
	Elapsed
	MetricCount
)

// MetricNames are the metrics' columns without "_ns".
var MetricNames = []string{"wall", "busy", "span", "kernel", "memcpy", "cpu_only", "span_idle", "elapsed"}

func (m Metric) String() string { return MetricNames[m] }

// Step is one instance.
type Step struct {
	// Instance indexes the model's ranges, and Number counts from 1 in the process.
	Instance, Number int32
	Process          int32
	PID, TID, Start  int64
	Values           [MetricCount]int64
	Ops, Lost        int64
	// GPUs is how many it used, and End when both it and its work had ended.
	GPUs, End int64
}

// Timer measures instances. Each goroutine needs its own.
type Timer struct {
	// Known says which metrics the export can tell.
	Known   [MetricCount]bool
	meter   *model.Meter
	backlog []backlog
}

// backlog gives, for a time, when the last of the ops that a process had launched before it ended.
type backlog struct {
	launches, ends []int64
	cursor         int
}

// NewTimer prepares to measure a model's ranges.
func NewTimer(m *model.Model) *Timer {
	t := m.Trace
	timer := &Timer{meter: m.NewMeter(), backlog: make([]backlog, len(t.Processes))}
	for metric := range timer.Known {
		timer.Known[metric] = m.HasOps()
	}
	timer.Known[Wall], timer.Known[Elapsed] = true, m.HasOps() || !m.HasLaunchCalls()
	lastOp := huge.Make[int32](len(t.Calls), len(t.Calls)) // per call, 1 more than its op that ends last
	for i := range t.Ops {
		if op := &t.Ops[i]; op.Launch != model.None && (lastOp[op.Launch] == 0 || op.End > t.Ops[lastOp[op.Launch]-1].End) {
			lastOp[op.Launch] = int32(i) + 1
		}
	}
	for i, op := range lastOp {
		if op == 0 {
			continue
		}
		if b := &timer.backlog[m.ProcessOf(t.Calls[i].Thread)]; len(b.ends) == 0 || t.Ops[op-1].End > b.ends[len(b.ends)-1] {
			b.launches, b.ends = append(b.launches, t.Calls[i].Start), append(b.ends, t.Ops[op-1].End)
		}
	}
	return timer
}

// Measure measures the range with that index. It is fastest in rising order.
func (timer *Timer) Measure(index int32) Step {
	m := timer.meter.Model
	r, in := &m.Ranges[index], timer.meter.Instance(int(index))
	s := Step{Instance: index, Process: m.ProcessOf(r.Thread()), Start: r.Start, End: max(r.End, in.Extent.End), Ops: in.Ops, Lost: in.Lost, GPUs: int64(len(in.Projections))}
	s.PID, s.TID = m.IDs(r.Thread())
	b, start := &timer.backlog[s.Process], r.Start
	if b.cursor = interval.Seek(b.launches, b.cursor, r.Start); b.cursor > 0 {
		start = max(start, b.ends[b.cursor-1])
	}
	s.Values = [MetricCount]int64{Wall: in.Wall, Busy: in.Busy, Span: in.Span, Kernel: in.ByKind[trace.Kernel], Memcpy: in.ByKind[trace.Memcpy],
		CPUOnly: in.CPUOnly(), SpanIdle: in.Span - in.SpanBusy, Elapsed: max(s.End-start, in.MostBusy)}
	return s
}

// Whole reports whether an instance can be a measurement: it closed, and the selection did not cut it.
func Whole(m *model.Model, index int) bool { return !m.Ranges[index].Unclosed() && !m.Cut(index) }

// Series is the instances of one name.
type Series struct {
	Label         trace.Label
	Known         [MetricCount]bool
	Kept, Skipped []Step
	// Partial counts the instances that are not Whole, and LookSlow those that the automatic rule would skip.
	Partial, LookSlow int
}

// Skip says how many of each process's first instances are warm-up.
type Skip struct {
	N    int
	Auto bool
}

// Collect measures the instances of a name.
func Collect(m *model.Model, timer *Timer, name int32, skip Skip) *Series {
	return collect(m, timer, m.Instances(name), skip)
}

func collect(m *model.Model, timer *Timer, instances []int32, skip Skip) *Series {
	series := &Series{Label: *m.Label(instances[0]), Known: timer.Known}
	byProcess := make([][]Step, len(m.Trace.Processes))
	for _, i := range instances {
		if !Whole(m, int(i)) {
			series.Partial++
			continue
		}
		s := timer.Measure(i)
		s.Number = int32(len(byProcess[s.Process])) + 1
		byProcess[s.Process] = append(byProcess[s.Process], s)
	}
	for _, own := range byProcess {
		slow, n := WarmUp(Values(own, series.Main())), min(skip.N, len(own))
		if skip.Auto {
			n = slow
		}
		series.LookSlow = max(series.LookSlow, slow)
		series.Skipped, series.Kept = append(series.Skipped, own[:n]...), append(series.Kept, own[n:]...)
	}
	return series
}

// Main is the metric by which steps are judged: elapsed or, where that is unknown, wall.
func (s *Series) Main() Metric {
	if s.Known[Elapsed] {
		return Elapsed
	}
	return Wall
}

// Values lists one metric of some steps.
func Values(steps []Step, metric Metric) []int64 {
	values := make([]int64, len(steps))
	for i := range steps {
		values[i] = steps[i].Values[metric]
	}
	return values
}

// Outermost lists the names that repeat within a process and are mostly not inside another that does,
// the likeliest step first. A library's ranges count only if none of the program's own repeats.
func Outermost(m *model.Model) (names []int32) {
	repeats, seen := make([]bool, len(m.Names)), map[[2]int32]bool{}
	counts := m.Counts()
	for i := range m.Ranges {
		if r := &m.Ranges[i]; !repeats[m.NameID(r)] && counts[m.NameID(r)] > 1 && Whole(m, i) {
			key := [2]int32{m.NameID(r), m.ProcessOf(r.Thread())}
			repeats[key[0]], seen[key] = seen[key], true
		}
	}
	own, library := slices.Clone(repeats), m.FromLibrary()
	for name := range own {
		own[name] = own[name] && !library[name]
	}
	if slices.Contains(own, true) {
		repeats = own
	}
	parents, outside := m.Parents(true), make([]int, len(m.Names))
	inside := make([]bool, len(m.Ranges))
	for i, parent := range parents {
		name := m.NameID(&m.Ranges[i])
		if inside[i] = parent != model.None && (inside[parent] || repeats[m.NameID(&m.Ranges[parent])] && m.NameID(&m.Ranges[parent]) != name); !inside[i] {
			outside[name]++
		}
	}
	for name := range repeats {
		if repeats[name] && 2*outside[name] > counts[name] {
			names = append(names, int32(name))
		}
	}
	if len(names) == 0 { // each is mostly inside another
		for name := range repeats {
			if repeats[name] && outside[name] > 0 {
				names = append(names, int32(name))
			}
		}
	}
	if len(names) > 1 {
		usages := m.MeasureNames()
		slices.SortFunc(names, func(a, b int32) int {
			x, y := &usages[a], &usages[b]
			return cmp.Or(cmp.Compare(min(y.Ops, 1), min(x.Ops, 1)), cmp.Compare(max(y.Wall, y.Busy), max(x.Wall, x.Busy)), cmp.Compare(m.Names[a].String(), m.Names[b].String()))
		})
	}
	return names
}

// NoRepeatError is the error for a capture in which no range repeats.
type NoRepeatError struct{ error }

// NoRepeat makes that error, which lists the names.
func NoRepeat(m *model.Model) error {
	var names []string
	for name, count := range m.Counts() {
		if count > 0 {
			names = append(names, fmt.Sprintf("%q", human.Clip(m.Names[name].String())))
		}
	}
	if len(names) == 0 {
		return NoRepeatError{fmt.Errorf("no NVTX range was read, so there are no steps. %s", m.CureFor(model.RangeData, model.HowToAddRanges))}
	}
	return NoRepeatError{fmt.Errorf("no range repeats, so there are no steps; the ranges are %s. If they differ only in a counter, add --fold numbers", human.List(names, 12))}
}

// Drop leaves out the warm-up of some names: their first instances, with all that is inside or around them.
func Drop(m *model.Model, names []int32, skip Skip) (rest *model.Model, dropped []*Series) {
	timer := NewTimer(m)
	byName := map[int32][]int32{}
	for _, name := range names {
		byName[name] = nil
	}
	for i := range m.Ranges {
		if list, wanted := byName[m.NameID(&m.Ranges[i])]; wanted {
			byName[m.NameID(&m.Ranges[i])] = append(list, int32(i))
		}
	}
	var instances []int32
	for _, name := range names {
		series := collect(m, timer, byName[name], skip)
		for _, s := range series.Skipped {
			instances = append(instances, s.Instance)
		}
		if len(series.Skipped) > 0 {
			dropped = append(dropped, series)
		}
	}
	return m.Without(instances), dropped
}
