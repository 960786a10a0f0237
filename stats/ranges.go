package stats

import (
	"cmp"
	"slices"
	"strings"

	"github.com/nsysq/nsysq/internal/base/order"
	"github.com/nsysq/nsysq/internal/base/parallel"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/nvtx"
	"github.com/nsysq/nsysq/trace"
)

// Range is the cost of some instances of a range, each op and each nanosecond counted once.
type Range struct {
	trace.Label
	Count, Unclosed int64
	Wall            int64
	// Work is nil if the export has no op.
	Work *Work
}

// Work is the part of a range's cost that depends on ops.
type Work struct {
	// If Lost is above 0, launches left no record and the GPU numbers are too low.
	Ops, Lost, MemcpyBytes int64
	// These are sums of durations.
	Kernel, Memcpy, Memset, Graph int64
	Self, OtherThreads            int64
	// Autograd is the part of the sums that ScopeAuto took from autograd threads.
	Autograd int64
	// Backward is the part of the sums that `nsysq ranges --link-backward` took from backward operators.
	Backward int64
	// Busy is the GPU time. Span = Busy + SpanOther + SpanIdle.
	Busy, Span, SpanOther, SpanIdle int64
	// These add up to the range's Wall.
	CPUOnly, Overlap, GPUOnly, Stalled int64
}

// Totals accounts for all selected ops: OpTime = Attributed + OutsideRanges + NoLaunch.
type Totals struct {
	Ops, OpTime                         int64
	Attributed, OutsideRanges, NoLaunch int64
}

// Report is what the three views of ranges have in common.
type Report struct {
	// Totals is nil if the export has no op.
	Totals   *Totals
	Warnings []Warning
}

// Ranges gives a row per domain and name, by GPU time and then wall time, largest first.
func Ranges(a *nvtx.Attribution) ([]Range, Report) {
	m := modelOf(a)
	rows, report := measure(m, len(m.Names), nil, func(row int) trace.Label { return m.Names[row] })
	rows = slices.DeleteFunc(rows, func(r Range) bool { return r.Count == 0 })
	order.ByKey(rows, costOf, func(a, b *cost) bool { return compareCost(*a, *b) < 0 })
	return rows, report
}

// cost is what rows are ordered by.
type cost struct {
	busy, wall int64
	label      *trace.Label
}

func costOf(r *Range) cost {
	if r.Work == nil {
		return cost{0, r.Wall, &r.Label}
	}
	return cost{r.Work.Busy, r.Wall, &r.Label}
}

func compareCost(a, b cost) int {
	if byTime := cmp.Or(cmp.Compare(b.busy, a.busy), cmp.Compare(b.wall, a.wall)); byTime != 0 {
		return byTime
	}
	return cmp.Or(strings.Compare(a.label.Domain, b.label.Domain), strings.Compare(a.label.Name, b.label.Name))
}

func measure(m *model.Model, count int, rowOf []int32, label func(row int) trace.Label) ([]Range, Report) {
	var usages []model.Usage
	var report Report
	self := make([]int64, count)
	parallel.Do(func() { usages = m.Measure(count, rowOf) }, func() {
		report = account(m, func(owner int32, duration int64) {
			if rowOf != nil {
				self[rowOf[owner]] += duration
			} else {
				self[m.NameID(&m.Ranges[owner])] += duration
			}
		})
	})
	rows, works := make([]Range, count), make([]Work, count)
	for i := range rows {
		rows[i] = newRange(m, label(i), &usages[i], self[i], &works[i])
	}
	return rows, report
}

// account finds the totals and warnings, and tells own of each op that has an owner.
func account(m *model.Model, own func(owner int32, duration int64)) Report {
	var totals Totals
	owner := m.Owners()
	for i := range m.Trace.Ops {
		if !m.OpSelected(i) {
			continue
		}
		op := &m.Trace.Ops[i]
		duration := op.End - op.Start
		totals.Ops, totals.OpTime = totals.Ops+1, totals.OpTime+duration
		switch index := owner(i); {
		case op.Launch == model.None:
			totals.NoLaunch += duration
		case index == model.None:
			totals.OutsideRanges += duration
		default:
			totals.Attributed += duration
			own(index, duration)
		}
	}
	report := Report{Warnings: publish(m.Warnings(), m.RangeWarnings())}
	if m.HasOps() {
		report.Totals = &totals
	}
	return report
}

func newRange(m *model.Model, label trace.Label, u *model.Usage, self int64, work *Work) Range {
	r := Range{Label: label, Count: u.Count, Unclosed: u.Unclosed, Wall: u.Wall}
	if m.HasOps() {
		r.Work = work
		*work = Work{Ops: u.Ops, Lost: u.Lost, MemcpyBytes: u.MemcpyBytes,
			Kernel: u.ByKind[trace.Kernel], Memcpy: u.ByKind[trace.Memcpy], Memset: u.ByKind[trace.Memset], Graph: u.ByKind[trace.Graph],
			Self: self, OtherThreads: u.Reach - u.Sum(), Autograd: u.Autograd, Backward: u.Backward,
			Busy: u.Busy, Span: u.Span, SpanOther: u.SpanBusy - u.Busy, SpanIdle: u.Span - u.SpanBusy,
			CPUOnly: u.CPUOnly(), Overlap: u.Running - u.Both, GPUOnly: u.Both, Stalled: u.Waiting - u.Both}
	}
	return r
}

// Node is the cost of a range under one chain of callers.
type Node struct {
	Range
	// Parent is the index of the node above, or -1.
	Parent, Depth int
}

// Tree gives a node per call path, each followed by its children, the costliest first.
func Tree(a *nvtx.Attribution) ([]Node, Report) {
	m := modelOf(a)
	paths, pathOf := m.Paths()
	rows, report := measure(m, len(paths), pathOf, func(row int) trace.Label { return m.Names[paths[row].Name] })
	children := make([][]int32, len(paths)+1) // the roots are at 0
	for i, path := range paths {
		children[path.Parent+1] = append(children[path.Parent+1], int32(i))
	}
	type pending struct {
		path   int32
		parent int
	}
	var stack []pending
	descend := func(path int32, node int) {
		below := children[path+1]
		slices.SortFunc(below, func(a, b int32) int { return compareCost(costOf(&rows[b]), costOf(&rows[a])) })
		for _, child := range below {
			stack = append(stack, pending{child, node})
		}
	}
	nodes := make([]Node, 0, len(paths))
	for descend(model.None, -1); len(stack) > 0; {
		next := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		nodes = append(nodes, Node{rows[next.path], next.parent, int(paths[next.path].Depth)})
		descend(next.path, len(nodes)-1)
	}
	return nodes, report
}

// Instance is the cost of one instance of a range.
type Instance struct {
	Range
	PID, TID, Start int64
}

// Instances measures instances on demand, so that millions take no memory. It is not safe for concurrent use.
type Instances struct {
	meter *model.Meter
	self  []int64
}

// Each gives access to the instances, which are numbered as in [nvtx.Attribution.Ranges].
func Each(a *nvtx.Attribution) (*Instances, Report) {
	m := modelOf(a)
	all := &Instances{self: make([]int64, len(m.Ranges))}
	var report Report
	parallel.Do(func() { all.meter = m.NewMeter() },
		func() { report = account(m, func(owner int32, duration int64) { all.self[owner] += duration }) })
	return all, report
}

// Len is the number of instances.
func (all *Instances) Len() int { return len(all.self) }

// At measures an instance. It is fastest in rising order.
func (all *Instances) At(i int) Instance {
	m := all.meter.Model
	in := Instance{Range: newRange(m, *m.Label(int32(i)), &all.meter.Instance(i).Usage, all.self[i], new(Work)), Start: m.Ranges[i].Start}
	in.PID, in.TID = m.IDs(m.Ranges[i].Thread())
	return in
}
