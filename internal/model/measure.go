package model

import (
	"cmp"
	"slices"

	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/base/parallel"
	"github.com/nsysq/nsysq/trace"
)

// claim remembers up to when a row has counted a thread's time.
type claim struct {
	until int64
	used  bool
}

// take returns the part of s that was not yet counted. Spans come in order of start.
func (c *claim) take(s interval.Span) interval.Span {
	if c.used {
		s.Start = max(s.Start, c.until)
	}
	if !s.Empty() {
		*c = claim{s.End, true}
	}
	return s
}

type unions struct{ spans, overlapping interval.Stream }

// grid is a table of rows by columns that falls back on a map when most of it would stay empty.
type grid[T any] struct {
	columns int
	dense   []T
	sparse  map[int]*T
}

func newGrid[T any](rows, columns int) grid[T] {
	if rows*columns <= 1<<18 {
		return grid[T]{columns: columns, dense: make([]T, rows*columns)}
	}
	return grid[T]{columns: columns, sparse: map[int]*T{}}
}

func (g *grid[T]) at(row, column int32) *T {
	key := int(row)*g.columns + int(column)
	if g.sparse == nil {
		return &g.dense[key]
	}
	return g.lookUp(key)
}

func (g *grid[T]) lookUp(key int) *T {
	if g.sparse[key] == nil {
		g.sparse[key] = new(T)
	}
	return g.sparse[key]
}

func (g *grid[T]) each(visit func(row, column int32, cell *T)) {
	for key := range g.dense {
		visit(int32(key/g.columns), int32(key%g.columns), &g.dense[key])
	}
	for key, cell := range g.sparse {
		visit(int32(key/g.columns), int32(key%g.columns), cell)
	}
}

// addShared counts an instance in a row that has others.
func (w *Meter) addShared(row int32, r *trace.Range, u *Usage) {
	w.add(row, r, u)
	for i := range w.projections {
		p := &w.projections[i]
		pending := w.unions.at(row, p.GPU)
		if pending.spans.Add(p.Span); pending.spans.Full() || pending.overlapping.Full() {
			// Later instances own only ops launched from r.Start on.
			w.drain(u, p.GPU, pending, r.Start-w.lanes.skew)
		}
	}
}

func (w *Meter) drain(u *Usage, gpu int32, pending *unions, horizon int64) {
	pending.spans.Drain(horizon, func(s interval.Span) { w.project(u, gpu, s) })
	pending.overlapping.Drain(horizon, func(s interval.Span) { u.Busy += s.Len() })
}

// MeasureNames gives the usage of each of Names.
func (m *Model) MeasureNames() []Usage { return m.usages() }

// Measure gives the usage of each row, where rowOf gives each range's row; nil means its name.
func (m *Model) Measure(rows int, rowOf []int32) []Usage {
	if rowOf == nil {
		return m.usages()
	}
	return m.measure(rows, rowOf)
}

// sampledFrom is the mean number of instances per row from which they are not counted exactly.
const sampledFrom = 100

// measure deals the rows out to the cores, so the work is parallel even for a single thread's ranges.
func (m *Model) measure(rows int, rowOf []int32) []Usage {
	usages := make([]Usage, rows)
	if len(m.Ranges) == 0 {
		return usages
	}
	row := func(i int) int32 {
		if rowOf != nil {
			return rowOf[i]
		}
		return m.NameID(&m.Ranges[i])
	}
	// Where rows are few, a sample is enough to balance them, and none needs the path for lone instances.
	counts, stride := make([]int32, rows), 1
	if rows < len(m.Ranges)/sampledFrom {
		counts, stride = filled(rows, int32(2)), 61
	}
	parallel.Do(func() { m.NewMeter() }, func() {
		for i := 0; i < len(m.Ranges); i += stride {
			counts[row(i)]++
		}
	})
	workers := parallel.Workers()
	workerOf, slotOf, slots := deal(counts, workers)
	t := m.Trace
	parallel.Each(workers, func(worker int) {
		w, shared := m.NewMeter(), make([]Usage, len(slots[worker]))
		w.walls, w.launches = newGrid[claim](len(shared), len(t.Threads)), newGrid[claim](len(shared), len(w.lanes.sources))
		w.reaches, w.unions = newGrid[claim](len(shared), len(t.Processes)), newGrid[unions](len(shared), len(t.GPUs))
		var batch [1024]int32
		for first := 0; first < len(m.Ranges); first += len(batch) {
			n := 0
			for i := first; i < min(first+len(batch), len(m.Ranges)); i++ {
				// Whose turn it is cannot be predicted, so this picks without a branch.
				if batch[n] = int32(i); int(workerOf[row(i)]) == worker {
					n++
				}
			}
			for _, i := range batch[:n] {
				if r := row(int(i)); slotOf[r] == lone {
					usages[r] = w.Instance(int(i)).Usage
				} else {
					w.addShared(slotOf[r], &m.Ranges[i], &shared[slotOf[r]])
				}
			}
		}
		w.unions.each(func(slot, gpu int32, pending *unions) { w.drain(&shared[slot], gpu, pending, interval.Always.End) })
		for slot, r := range slots[worker] {
			usages[r] = shared[slot]
		}
	})
	return usages
}

// deal gives each row to a worker, the largest first, and numbers each worker's rows of several instances.
func deal(counts []int32, workers int) (workerOf []uint8, slotOf []int32, slots [][]int32) {
	workerOf, slotOf, slots = make([]uint8, len(counts)), filled(len(counts), int32(lone)), make([][]int32, workers)
	load := make([]int, workers)
	var several []int32
	for row, count := range counts {
		if count > 1 {
			several = append(several, int32(row))
		} else {
			workerOf[row] = uint8(row / 256 % workers)
			load[workerOf[row]]++
		}
	}
	slices.SortFunc(several, func(a, b int32) int { return cmp.Compare(counts[b], counts[a]) })
	for _, row := range several {
		worker := slices.Index(load, slices.Min(load))
		load[worker] += int(counts[row])
		workerOf[row], slotOf[row], slots[worker] = uint8(worker), int32(len(slots[worker])), append(slots[worker], row)
	}
	return workerOf, slotOf, slots
}
