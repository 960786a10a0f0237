// Package transfers summarises copies by route, and how much of them compute hides.
package transfers

import (
	"cmp"
	"slices"

	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/trace"
)

// Route is a direction and the kind of host memory at its end.
type Route struct {
	Direction trace.Direction
	Memory    string
}

// CrossesBus reports whether the route joins the host and a device.
func (r Route) CrossesBus() bool {
	return slices.Contains([]trace.Direction{1, 2, 3, 4, 11, 12}, r.Direction)
}

// Transfer is the copies of one route.
type Transfer struct {
	Route
	Count, Bytes, Time int64
	// Unsized counts the copies whose bytes the export lacks.
	Unsized int64
	// Hidden is the part of Time in which the same GPU ran a kernel or graph.
	Hidden int64
}

// RouteOf is the route of a copy.
func RouteOf(s *trace.Shape) Route {
	const unifiedFirst, unifiedLast = 11, 13
	for _, kind := range []trace.MemoryKind{trace.Pageable, trace.Pinned, trace.Managed} {
		if s.Source == kind || s.Destination == kind || kind == trace.Managed && s.Direction >= unifiedFirst && s.Direction <= unifiedLast {
			return Route{s.Direction, kind.String()}
		}
	}
	if s.Direction.BetweenDevices() || s.Source != trace.UnknownMemory && s.Destination != trace.UnknownMemory {
		return Route{s.Direction, trace.Device.String()}
	}
	return Route{s.Direction, trace.UnknownMemory.String()}
}

// IsCompute is true of kernels and whole graphs.
func IsCompute(op *trace.Op) bool { return op.Kind == trace.Kernel || op.Kind == trace.Graph }

// Summarise groups the selected copies by route, the longest first.
func Summarise(m *model.Model) (all []Transfer) {
	t := m.Trace
	compute, cursors := make([]*interval.Cover, len(t.GPUs)), make([]interval.Cursor, len(t.GPUs))
	rowOf := make([]int, len(t.Shapes)) // 1 more than the index
	for _, i := range m.SelectedOps(trace.Memcpy) {
		op := &t.Ops[i]
		shape := &t.Shapes[op.Shape]
		if rowOf[op.Shape] == 0 {
			route := RouteOf(shape)
			if !slices.ContainsFunc(all, func(x Transfer) bool { return x.Route == route }) {
				all = append(all, Transfer{Route: route})
			}
			rowOf[op.Shape] = 1 + slices.IndexFunc(all, func(x Transfer) bool { return x.Route == route })
		}
		if compute[op.GPU] == nil {
			compute[op.GPU] = m.CoverOf(op.GPU, IsCompute)
		}
		row := &all[rowOf[op.Shape]-1]
		row.Count += shape.Copies
		row.Bytes += max(shape.Bytes, 0)
		row.Time += op.End - op.Start
		if row.Hidden += compute[op.GPU].Within(model.OpSpan(op), &cursors[op.GPU]); shape.Bytes < 0 {
			row.Unsized++
		}
	}
	slices.SortFunc(all, func(a, b Transfer) int {
		return cmp.Or(cmp.Compare(b.Time, a.Time), cmp.Compare(a.Direction, b.Direction), cmp.Compare(a.Memory, b.Memory))
	})
	return all
}

// Bandwidth is the bytes per second of copying. It means nothing if some copies are Unsized.
func (t *Transfer) Bandwidth() float64 { return float64(t.Bytes) / float64(t.Time) * 1e9 }

// Add adds the same route's copies in another export.
func (t *Transfer) Add(other *Transfer) {
	t.Count += other.Count
	t.Bytes += other.Bytes
	t.Time += other.Time
	t.Unsized += other.Unsized
	t.Hidden += other.Hidden
}
