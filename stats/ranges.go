package stats

import (
	"github.com/nsysq/nsysq/internal/analysis/ranges"
	"github.com/nsysq/nsysq/nvtx"
	"github.com/nsysq/nsysq/trace"
)

// Range is the cost of some instances of a range, each op and each nanosecond counted once.
//
// Its String is its name, and so are the verbs %s and %v. The verb %+v shows its numbers too.
type Range struct {
	trace.Label
	Count, Unclosed int64
	Wall            int64
	// Work is nil if the export has no op, or all instances are in processes whose CUDA work was not traced.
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
	// Backward is the part of the sums that [nvtx.LoadOptions.LinkBackward] took from backward operators.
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
	rows, report := ranges.ByName(modelOf(a), ranges.Filter{})
	return convert(rows, publicRange), publicReport(report)
}

// Node is the cost of a range under one chain of callers.
type Node struct {
	Range
	// Parent is the index of the node above, or -1.
	Parent, Depth int
}

// Tree gives a node per call path, each followed by its children, the costliest first.
func Tree(a *nvtx.Attribution) ([]Node, Report) {
	nodes, report := ranges.Tree(modelOf(a), ranges.Filter{})
	return convert(nodes, publicNode), publicReport(report)
}

// Instance is the cost of one instance of a range.
type Instance struct {
	Range
	PID, TID, Start int64
}

// Instances measures instances on demand, so that millions take no memory. It is not safe for concurrent use.
type Instances struct{ measured *ranges.Instances }

// Each gives access to the instances, which are numbered as in [nvtx.Attribution.Ranges].
func Each(a *nvtx.Attribution) (*Instances, Report) {
	all, report := ranges.Each(modelOf(a), ranges.Filter{})
	return &Instances{all}, publicReport(report)
}

// Len is the number of instances.
func (all *Instances) Len() int { return all.measured.Len() }

// At measures an instance. It is fastest in rising order.
func (all *Instances) At(i int) Instance {
	in := all.measured.At(i)
	return Instance{Range: publicRange(in.Range), PID: in.PID, TID: in.TID, Start: in.Start}
}

// The conversions of Work and Totals compile only while both packages have the same fields.

func publicRange(r ranges.Range) Range {
	return Range{Label: r.Label, Count: r.Count, Unclosed: r.Unclosed, Wall: r.Wall, Work: (*Work)(r.Work)}
}

func publicNode(n ranges.Node) Node {
	return Node{Range: publicRange(n.Range), Parent: n.Parent, Depth: n.Depth}
}

func publicReport(r ranges.Report) Report {
	return Report{Totals: (*Totals)(r.Totals), Warnings: publish(r.Warnings)}
}
