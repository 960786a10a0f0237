package model

import (
	"slices"

	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/base/parallel"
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

// CPUOnly is the part of Wall in which the thread did not wait and no op ran.
func (u *Usage) CPUOnly() int64 { return u.Wall - u.Running - u.Waiting + u.Both }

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

// Project is only the projections of Instance, which take a fraction of its time.
func (w *Meter) Project(index int) []Projection {
	w.projections = w.projections[:0]
	w.eachRun(index, func(l *lane, first, last int) { w.extend(l, first, last) })
	return w.projections
}

// Owned lists the ops that a range owns, as pairs that bound half-open runs of LaunchOrder.
func (w *Meter) Owned(index int) (runs []int32) {
	w.eachRun(index, func(l *lane, first, last int) { runs = append(runs, l.offset+int32(first), l.offset+int32(last)) })
	return runs
}

// LaunchOrder numbers the ops so that every range owns a few runs of them. One that no range can own has None.
func (w *Meter) LaunchOrder() []int32 {
	numbers := filled(len(w.Trace.Ops), int32(None))
	for _, l := range w.lanes.all {
		for at, op := range l.ops {
			numbers[op] = l.offset + int32(at)
		}
	}
	return numbers
}

func (w *Meter) eachRun(index int, visit func(l *lane, first, last int)) {
	r := &w.Ranges[index]
	for _, id := range w.lanes.admits[r.Thread()] {
		for _, l := range w.lanes.sources[id].lanes {
			first := interval.Seek(l.times, w.laneAt[l.id], r.Start)
			if w.laneAt[l.id] = first; first < len(l.times) && l.times[first] < r.End {
				visit(l, first, interval.Seek(l.times, first, r.End))
			}
		}
	}
}

// extend widens the projection on a lane's GPU to a run of its ops.
func (w *Meter) extend(l *lane, first, last int) *Projection {
	k := 0
	for k < len(w.projections) && w.projections[k].GPU != l.gpu {
		k++
	}
	if k == len(w.projections) {
		w.projections = append(w.projections, Projection{GPU: l.gpu, Span: interval.Nothing})
	}
	p := &w.projections[k]
	p.Span = p.Hull(l.extent(w.Trace.Ops, first, last))
	return p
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
	p := w.extend(l, first, last)
	if s.Empty() {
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
