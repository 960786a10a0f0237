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

// GPU measures one GPU over any time.
type GPU struct {
	Index                       int32
	observed                    interval.Set
	busy, kernel, copies, graph *interval.Cover
}

// GPUs prepares the selected GPUs.
func GPUs(m *model.Model) []GPU {
	indices := m.GPUs()
	gpus := make([]GPU, len(indices))
	parallel.Each(len(gpus), func(i int) {
		gpu := indices[i]
		of := func(kind trace.OpKind) *interval.Cover {
			return m.CoverOf(gpu, func(op *trace.Op) bool { return op.Kind == kind })
		}
		gpus[i] = GPU{gpu, m.Observed(gpu), m.Busy(gpu), of(trace.Kernel), of(trace.Memcpy), of(trace.Graph)}
	})
	return gpus
}

// Extent runs from the first observed time to the last.
func (g *GPU) Extent() interval.Span {
	return interval.Span{Start: g.observed[0].Start, End: g.observed[len(g.observed)-1].End}
}

// In measures the observed part of a window.
func (g *GPU) In(window interval.Span) Usage {
	set := interval.Set{window}.Intersect(g.observed)
	return Usage{window.Clip(g.Extent()), set.Len(), g.busy.WithinSet(set), g.kernel.WithinSet(set), g.copies.WithinSet(set), g.graph.WithinSet(set)}
}

// Windows divides the GPUs' time into windows of one width, which all count from the earliest op.
type Windows struct {
	gpus          []GPU
	origin, width int64
	// first is the number of each GPU's first window, and ends counts the windows up to each GPU's last.
	first, ends []int64
}

// NewWindows needs a positive width.
func NewWindows(gpus []GPU, width int64) *Windows {
	w := &Windows{gpus: gpus, width: width, origin: interval.Nothing.Start}
	for i := range gpus {
		w.origin = min(w.origin, gpus[i].Extent().Start)
	}
	for i := range gpus {
		extent := gpus[i].Extent()
		first, last := (extent.Start-w.origin)/width, (extent.End-1-w.origin)/width
		w.first, w.ends = append(w.first, first), append(w.ends, w.Len()+last-first+1)
	}
	return w
}

// Len is the number of windows of all GPUs.
func (w *Windows) Len() int64 {
	if len(w.ends) == 0 {
		return 0
	}
	return w.ends[len(w.ends)-1]
}

// At measures the i-th window; they go by GPU and then by time.
func (w *Windows) At(i int64) (gpu int32, u Usage) {
	k := interval.Seek(w.ends, 0, i+1)
	if k > 0 {
		i -= w.ends[k-1]
	}
	start := w.origin + (w.first[k]+i)*w.width
	return w.gpus[k].Index, w.gpus[k].In(interval.Span{Start: start, End: start + min(w.width, w.gpus[k].Extent().End-start)})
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

// Options ask for windows of time. The zero value asks for none.
type Options struct {
	// Window is their length in nanoseconds. If it is 0, Windows is their number.
	Window, Windows int64
}

// Width is the length of a window, or 0 for none.
func (o Options) Width(gpus []GPU) int64 {
	if o.Window > 0 || o.Windows == 0 {
		return o.Window
	}
	extent := interval.Nothing
	for i := range gpus {
		extent = extent.Hull(gpus[i].Extent())
	}
	return max((extent.Len()+o.Windows-1)/o.Windows, 1)
}
