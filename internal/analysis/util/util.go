// Package util measures how much of the time a GPU ran kernels, copies, or anything.
package util

import (
	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/base/parallel"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/trace"
)

// Usage is unions of ops within some observed time, so that none exceeds Observed.
type Usage struct {
	interval.Span
	Observed                  int64
	Busy, Kernel, Copy, Graph int64
}

// Add adds the times of another GPU, and leaves the span as it is.
func (u *Usage) Add(other *Usage) {
	u.Observed += other.Observed
	u.Busy += other.Busy
	u.Kernel += other.Kernel
	u.Copy += other.Copy
	u.Graph += other.Graph
}

// MostlyCopies reports whether kernels and graphs ran for under half of the busy time.
func (u *Usage) MostlyCopies() bool { return u.Kernel+u.Graph < u.Busy/2 }

// GPU measures one GPU over any time.
type GPU struct {
	// Members are the trace's GPUs that it stands for.
	Members []int32
	// observed is never empty.
	observed                      interval.Set
	busy, kernels, copies, graphs *interval.Cover
}

// GPUs prepares the selected GPUs.
func GPUs(m *model.Model, merge model.Merge) []GPU {
	groups := m.Groups(merge)
	gpus := make([]GPU, len(groups))
	parallel.Each(len(gpus), func(i int) { gpus[i] = newGPU(m, groups[i]) })
	return gpus
}

func newGPU(m *model.Model, members []int32) GPU {
	ops := m.OpsOnAll(members)
	coverOf := func(kind trace.OpKind) *interval.Cover {
		return m.CoverOfOps(ops, func(op *trace.Op) bool { return op.Kind == kind })
	}
	return GPU{
		Members:  members,
		observed: m.ObservedAsOne(members),
		busy:     m.BusyAny(members),
		kernels:  coverOf(trace.Kernel),
		copies:   coverOf(trace.Memcpy),
		graphs:   coverOf(trace.Graph),
	}
}

// Extent runs from the first observed time to the last.
func (g *GPU) Extent() interval.Span {
	return interval.Span{Start: g.observed[0].Start, End: g.observed[len(g.observed)-1].End}
}

// In measures the observed part of a window.
func (g *GPU) In(window interval.Span) Usage {
	observed := interval.Set{window}.Intersect(g.observed)
	return Usage{
		Span:     window.Clip(g.Extent()),
		Observed: observed.Len(),
		Busy:     g.busy.WithinSet(observed),
		Kernel:   g.kernels.WithinSet(observed),
		Copy:     g.copies.WithinSet(observed),
		Graph:    g.graphs.WithinSet(observed),
	}
}
