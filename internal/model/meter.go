package model

import (
	"cmp"
	"slices"

	"github.com/nsysq/nsysq/internal/interval"
	"github.com/nsysq/nsysq/internal/parallel"
	"github.com/nsysq/nsysq/trace"
)

// Usage is what a set of range instances used, each op and each nanosecond counted once.
type Usage struct {
	Count, Unclosed, Ops, Lost int64
	Volume
	// Span is the projection, and SpanBusy the part of it in which the GPU ran anything.
	Span, SpanBusy int64
	// Reach is the sum of the ops that scope Process would own.
	Reach int64
	// Of Wall, an op ran in Running, the thread waited in Waiting, and Both is their overlap.
	Wall, Running, Waiting, Both int64
}

// Instance is the usage of one range.
type Instance struct {
	Usage
	// Extent runs from its first op's start to its last op's end; it is interval.Nothing without ops.
	Extent interval.Span
	// MostBusy is the largest Busy on one GPU.
	MostBusy int64
	// Projections has an entry per GPU. It is valid until the meter's next use.
	Projections []Projection
}

// Projection is where an instance's work ran on one GPU.
type Projection struct {
	GPU int32
	interval.Span
	busy int64
}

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

// Meter measures ranges, fastest in their own order. Each goroutine needs its own.
type Meter struct {
	*Model
	lanes   *lanes
	ledgers []ledger
	busy    []*interval.Cover

	laneAt, lostAt, reachAt []int
	gpuAt                   []interval.Cursor
	threadAt                []threadCursor
	projections             []Projection
	instance                Instance
	overlapping             []interval.Stream // per GPU, for a lone instance

	// For rows of several instances.
	walls, launches, reaches grid[claim]
	unions                   grid[unions]
}

type threadCursor struct {
	running, waiting, both interval.Cursor
	// quiet is a time without any launch that concerns the thread's ranges. Most ranges lie in one.
	quiet interval.Span
}

// NewMeter returns a meter for single instances.
func (m *Model) NewMeter() *Meter {
	w := &Meter{Model: m}
	parallel.Do(func() { w.lanes = m.lanes() }, func() { w.ledgers, w.busy = m.ledgers(), m.busy().gpus })
	t := m.Trace
	// The spare capacity keeps two meters' cursors off one cache line.
	w.laneAt, w.gpuAt = make([]int, len(w.lanes.all), len(w.lanes.all)+16), make([]interval.Cursor, len(t.GPUs), len(t.GPUs)+4)
	w.reachAt, w.threadAt = make([]int, len(t.Processes), len(t.Processes)+16), make([]threadCursor, len(t.Threads), len(t.Threads)+1)
	w.lostAt = make([]int, len(w.lanes.sources), len(w.lanes.sources)+16)
	w.overlapping, w.projections = make([]interval.Stream, len(t.GPUs)), make([]Projection, 0, len(t.GPUs)+4)
	return w
}

// lone stands for the row of an instance that shares it with no other.
const lone = None

// Instance measures one range. The result is valid until the meter's next use.
func (w *Meter) Instance(index int) *Instance {
	w.instance = Instance{Extent: interval.Nothing}
	in := &w.instance
	w.add(lone, &w.Ranges[index], &in.Usage)
	for i := range w.projections {
		p := &w.projections[i]
		w.overlapping[p.GPU].Drain(interval.Always.End, func(s interval.Span) {
			in.Busy, p.busy = in.Busy+s.Len(), p.busy+s.Len()
		})
		w.project(&in.Usage, p.GPU, p.Span)
		in.Extent, in.MostBusy = in.Extent.Hull(p.Span), max(in.MostBusy, p.busy)
	}
	in.Projections = w.projections
	return in
}

func (w *Meter) project(u *Usage, gpu int32, s interval.Span) {
	u.Span += s.Len()
	u.SpanBusy += w.busy[gpu].Within(s, &w.gpuAt[gpu])
}

func fresh(claims *grid[claim], row, column int32, s interval.Span) interval.Span {
	if row == lone {
		return s
	}
	return claims.at(row, column).take(s)
}

// add counts an instance in a row, and leaves its projections in w.projections.
func (w *Meter) add(row int32, r *trace.Range, u *Usage) {
	thread, whole := r.Thread(), RangeSpan(r)
	at := &w.threadAt[thread]
	if u.Count++; r.Unclosed() {
		u.Unclosed++
	}
	if s := fresh(&w.walls, row, thread, whole); !s.Empty() {
		l := &w.ledgers[thread]
		u.Wall += s.End - s.Start
		u.Running += l.running.Within(s, &at.running)
		if waiting := l.waiting.Within(s, &at.waiting); waiting > 0 {
			u.Waiting += waiting
			u.Both += l.both.Within(s, &at.both)
		}
	}
	if w.projections = w.projections[:0]; r.Start < at.quiet.Start || r.End > at.quiet.End {
		at.quiet = interval.Span{Start: r.Start, End: w.addLaunches(row, r, u)}
	}
}

// addLaunches counts what was launched in a range, and returns the time of the first launch from its start on.
func (w *Meter) addLaunches(row int32, r *trace.Range, u *Usage) (next int64) {
	thread, whole := r.Thread(), RangeSpan(r)
	next = interval.Always.End
	// inside moves a cursor to the range's start, and reports whether any of the times lies in the range.
	inside := func(times []int64, cursor *int) bool {
		if *cursor = interval.Seek(times, *cursor, r.Start); *cursor == len(times) {
			return false
		}
		next = min(next, times[*cursor])
		return times[*cursor] < r.End
	}
	for k, id := range w.lanes.admits[thread] {
		from := &w.lanes.sources[id]
		s := fresh(&w.launches, row, id, whole)
		for _, l := range from.lanes {
			if inside(l.times, &w.laneAt[l.id]) {
				w.addRun(row, u, l, w.laneAt[l.id], s, r.End, k > 0)
			}
		}
		if len(from.lost) > 0 && inside(from.lost, &w.lostAt[id]) && !s.Empty() {
			first := interval.Seek(from.lost, w.lostAt[id], s.Start)
			u.Lost += int64(interval.Seek(from.lost, first, s.End) - first)
		}
	}
	process := w.ProcessOf(thread)
	if p := w.lanes.reach[process]; p != nil && inside(p.times, &w.reachAt[process]) {
		if s := fresh(&w.reaches, row, process, whole); !s.Empty() {
			first := interval.Seek(p.times, w.reachAt[process], s.Start)
			u.Reach += p.sums[interval.Seek(p.times, first, s.End)] - p.sums[first]
		}
	}
	return next
}

// addRun projects a lane's ops from position first until the time end, and counts those launched in s.
func (w *Meter) addRun(row int32, u *Usage, l *lane, first int, s interval.Span, end int64, lent bool) {
	last := interval.Seek(l.times, first, end)
	k := 0
	for k < len(w.projections) && w.projections[k].GPU != l.gpu {
		k++
	}
	if k == len(w.projections) {
		w.projections = append(w.projections, Projection{GPU: l.gpu, Span: interval.Nothing})
	}
	p := &w.projections[k]
	if p.Span = p.Hull(l.extent(w.Trace.Ops, first, last)); s.Empty() {
		return
	}
	if l.times[first] < s.Start {
		first = interval.Seek(l.times, first, s.Start)
	}
	overlapping := &w.overlapping[l.gpu]
	if row != lone {
		overlapping = &w.unions.at(row, l.gpu).overlapping
	}
	sum, busy := u.Sum(), u.Busy
	u.Ops += int64(last - first)
	if last-first > 2*block {
		low, _ := slices.BinarySearch(l.markAt, int64(first))
		if high := interval.Seek(l.markAt, low, int64(last)+1) - 1; low < high {
			w.addOps(u, l.ops[first:l.markAt[low]], overlapping)
			u.add(&l.marks[high], 1)
			u.add(&l.marks[low], -1)
			for i, _ := slices.BinarySearch(l.mixed, l.markAt[low]); i < len(l.mixed) && l.mixed[i] < l.markAt[high]; i++ {
				overlapping.Add(OpSpan(&w.Trace.Ops[l.ops[l.mixed[i]]]))
			}
			first = int(l.markAt[high])
		}
	}
	w.addOps(u, l.ops[first:last], overlapping)
	if p.busy += u.Busy - busy; lent {
		u.Autograd += u.Sum() - sum
	}
	if w.lanes.reach[w.Trace.GPUs[l.gpu].Process] == nil {
		u.Reach += u.Sum() - sum
	}
}

func (w *Meter) addOps(u *Usage, indices []int32, overlapping *interval.Stream) {
	for _, i := range indices {
		op := &w.Trace.Ops[i]
		if w.count(&u.Volume, i, op); w.lanes.overlap[i] == alone {
			u.Busy += op.End - op.Start
		} else {
			overlapping.Add(OpSpan(op))
		}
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

// Measure gives the usage of each row, where rowOf gives each range's row or None; nil means its name.
func (m *Model) Measure(rows int, rowOf []int32) []Usage {
	if rowOf == nil {
		return m.usages()
	}
	return m.measure(rows, rowOf)
}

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
	counts := make([]int32, rows)
	parallel.Do(func() { m.NewMeter() }, func() {
		for i := range m.Ranges {
			if r := row(i); r != None {
				counts[r]++
			}
		}
	})
	workers := parallel.Workers()
	workerOf, slotOf, slots := deal(counts, workers)
	t := m.Trace
	parallel.Each(workers, func(worker int) {
		w, shared := m.NewMeter(), make([]Usage, len(slots[worker]))
		w.walls, w.launches = newGrid[claim](len(shared), len(t.Threads)), newGrid[claim](len(shared), len(w.lanes.sources))
		w.reaches, w.unions = newGrid[claim](len(shared), len(t.Processes)), newGrid[unions](len(shared), len(t.GPUs))
		for i := range m.Ranges {
			switch r := row(i); {
			case r == None || int(workerOf[r]) != worker:
			case slotOf[r] == lone:
				usages[r] = w.Instance(i).Usage
			default:
				w.addShared(slotOf[r], &m.Ranges[i], &shared[slotOf[r]])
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
