// Package transfers summarises copies by route, and how much of them compute hides.
package transfers

import (
	"cmp"
	"slices"

	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/trace"
)

const nanosPerSecond = 1e9

// Transfer is the copies of one route.
type Transfer struct {
	Route
	Count, Bytes, Time int64
	// Unsized counts the copies whose bytes the export lacks.
	Unsized int64
	// Hidden is the part of Time in which the same GPU ran a kernel or graph.
	Hidden int64
}

// Bandwidth is the bytes per second of copying. It means nothing if some copies are Unsized.
func (t *Transfer) Bandwidth() float64 { return float64(t.Bytes) / float64(t.Time) * nanosPerSecond }

// Add adds the same route's copies in another export.
func (t *Transfer) Add(other *Transfer) {
	t.Count += other.Count
	t.Bytes += other.Bytes
	t.Time += other.Time
	t.Unsized += other.Unsized
	t.Hidden += other.Hidden
}

func (t *Transfer) addCopy(op *trace.Op, shape *trace.Shape, hidden int64) {
	t.Count += shape.Copies
	t.Time += op.End - op.Start
	t.Hidden += hidden
	if shape.Bytes < 0 {
		t.Unsized++
	} else {
		t.Bytes += shape.Bytes
	}
}

// IsCompute is true of kernels and whole graphs.
func IsCompute(op *trace.Op) bool { return op.Kind == trace.Kernel || op.Kind == trace.Graph }

// Summarise groups the selected copies by route, the longest first.
func Summarise(m *model.Model) []Transfer {
	t := m.Trace
	var rows []Transfer
	rowOf := model.Filled(len(t.Shapes), model.None)
	computing := make([]*interval.Cover, len(t.GPUs)) // found only for the GPUs that copy
	cursors := make([]interval.Cursor, len(t.GPUs))
	for _, i := range m.SelectedOps(trace.Memcpy) {
		op := &t.Ops[i]
		shape := &t.Shapes[op.Shape]
		if rowOf[op.Shape] == model.None {
			rows, rowOf[op.Shape] = withRoute(rows, RouteOf(shape))
		}
		if computing[op.GPU] == nil {
			computing[op.GPU] = m.CoverOf(op.GPU, IsCompute)
		}
		hidden := computing[op.GPU].Within(model.OpSpan(op), &cursors[op.GPU])
		rows[rowOf[op.Shape]].addCopy(op, shape, hidden)
	}
	slices.SortFunc(rows, longestFirst)
	return rows
}

// withRoute adds a row for a route unless there is one, and says where it is.
func withRoute(rows []Transfer, route Route) (_ []Transfer, position int) {
	position = slices.IndexFunc(rows, func(row Transfer) bool { return row.Route == route })
	if position >= 0 {
		return rows, position
	}
	return append(rows, Transfer{Route: route}), len(rows)
}

func longestFirst(a, b Transfer) int {
	return cmp.Or(
		cmp.Compare(b.Time, a.Time),
		cmp.Compare(a.Direction, b.Direction),
		cmp.Compare(a.Memory, b.Memory),
	)
}
