package meter

import (
	"slices"
	"unsafe"

	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/base/parallel"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/trace"
)

// Meter measures ranges, fastest in their own order. Each goroutine needs its own.
// What its methods return is valid until its next use.
type Meter struct {
	model   *model.Model
	layout  *layout
	ops     []trace.Op // the trace's
	threads []threadState
	busy    []*interval.Cover // per GPU

	// The cursors remember where the last search ended, since the next range is mostly near.
	laneAt       []int // per lane
	lostAt       []int // per source
	allThreadsAt []int // per launchSums
	gpuAt        []interval.Cursor

	// These are for the instance being measured.
	instance    Instance
	projections []Projection
	overlapping []interval.Stream // per GPU

	// These are for rows of several instances.
	wallClaims   claims // per thread
	launchClaims claims // per source
	reachClaims  claims // per process
	unions       grid[unions]
}

// threadState is all that measuring a range needs of its thread, so that it takes one look-up.
type threadState struct {
	ledger
	process int32
	// admits and allThreads are the layout's entries for the thread and its process.
	admits     []*source
	allThreads []*launchSums
	// otherThreads is the part of allThreads that it does not admit, if knowsOthers.
	otherThreads []*launchSums
	knowsOthers  bool

	runningAt, waitingAt, inMPIAt interval.Cursor
	bothAt                        interval.OverlapCursor
	outlook                       outlook
}

// New returns a meter. The first of a model takes long, and later ones share its work.
func New(m *model.Model) *Meter {
	t := m.Trace
	w := &Meter{model: m, ops: t.Ops}
	var ledgers []ledger
	parallel.Do(
		func() { w.layout = layoutOf(m) },
		func() { ledgers = ledgersOf(m.Facts) },
	)
	w.threads = padded[threadState](len(t.Threads))
	for i, thread := range t.Threads {
		own := &w.threads[i]
		*own = threadState{
			ledger:     ledgers[i],
			process:    thread.Process,
			admits:     w.layout.admits[i],
			allThreads: w.layout.allThreads[thread.Process],
		}
		own.otherThreads, own.knowsOthers = notAdmitted(own.allThreads, own.admits)
	}
	for gpu := range int32(len(t.GPUs)) {
		w.busy = append(w.busy, m.Busy(gpu))
	}
	w.laneAt = padded[int](len(w.layout.lanes))
	w.lostAt = padded[int](len(w.layout.sources))
	w.allThreadsAt = padded[int](w.layout.summed)
	w.gpuAt = padded[interval.Cursor](len(t.GPUs))
	w.projections = padded[Projection](len(t.GPUs))[:0]
	w.overlapping = make([]interval.Stream, len(t.GPUs))
	return w
}

// padded makes a slice with room after it, which keeps two meters' cursors off one cache line.
func padded[T any](n int) []T {
	const cacheLine = 128
	var item T
	return make([]T, n, n+cacheLine/int(unsafe.Sizeof(item))+1)
}

// Instance measures the range with that index.
func (w *Meter) Instance(index int) *Instance {
	w.instance = Instance{Extent: interval.Nothing}
	in := &w.instance
	w.add(lone, w.model.Ranges.At(index), &in.Usage)
	for i := range w.projections {
		p := &w.projections[i]
		w.overlapping[p.GPU].Drain(interval.Always.End, func(span interval.Span) {
			in.Busy += span.Len()
			p.busy += span.Len()
		})
		in.addProjection(p.Span)
		if p.ops > 1 {
			in.SpanBusy -= w.idleIn(p.GPU, p.Span)
		}
		in.Extent = in.Extent.Hull(p.Span)
		in.MostBusy = max(in.MostBusy, p.busy)
	}
	in.Projections = w.projections
	return in
}

// Project gives only the projections of Instance, which take a fraction of its time.
func (w *Meter) Project(index int) []Projection {
	w.projections = w.projections[:0]
	w.eachRun(index, func(r run) { w.extendProjection(r) })
	return w.projections
}

// Ops lists the ops that a range owns, lane by lane. The result is the caller's to keep.
func (w *Meter) Ops(index int) []int32 {
	return slices.Concat(w.Runs(index, nil)...)
}

// Runs appends the same ops without copying them: a slice per lane, in launch order, which must not be changed.
func (w *Meter) Runs(index int, runs [][]int32) [][]int32 {
	w.eachRun(index, func(r run) { runs = append(runs, r.lane.ops[r.from:r.to]) })
	return runs
}

// Waited is how much of a span a thread waited in CUDA calls, as its ranges count that.
func (w *Meter) Waited(thread int32, span interval.Span) int64 {
	own := &w.threads[thread]
	return own.waiting.Within(span, &own.waitingAt)
}

// Owned lists the ops that a range owns, as pairs that bound half-open runs of LaunchOrder.
func (w *Meter) Owned(index int) []int32 {
	var bounds []int32
	w.eachRun(index, func(r run) {
		bounds = append(bounds, r.lane.offset+int32(r.from), r.lane.offset+int32(r.to))
	})
	return bounds
}

// LaunchOrder numbers the ops so that every range owns a few runs of them. One that no range can own has None.
func (w *Meter) LaunchOrder() []int32 {
	numbers := model.Filled(len(w.model.Trace.Ops), int32(model.None))
	for _, lane := range w.layout.lanes {
		lane.number(numbers)
	}
	return numbers
}

// run is the ops of a lane at positions [from, to).
type run struct {
	lane     *lane
	from, to int
}

// eachRun visits the runs that a range owns, but for the empty ones.
func (w *Meter) eachRun(index int, visit func(run)) {
	r := w.model.Ranges.At(index)
	for _, source := range w.threads[r.Thread()].admits {
		for _, lane := range source.lanes {
			from := interval.Seek(lane.times, w.laneAt[lane.id], r.Start)
			w.laneAt[lane.id] = from
			if from < len(lane.times) && lane.times[from] < r.End {
				visit(run{lane, from, interval.Seek(lane.times, from, r.End)})
			}
		}
	}
}

// extendProjection widens the instance's projection on a run's GPU to hold that run.
func (w *Meter) extendProjection(r run) *Projection {
	p := w.projectionOn(r.lane.gpu)
	p.Span = p.Hull(r.lane.extent(w.ops, r.from, r.to))
	p.ops += r.to - r.from
	return p
}

// projectionOn finds the instance's projection on a GPU, or adds an empty one.
func (w *Meter) projectionOn(gpu int32) *Projection {
	for k := range w.projections {
		if p := &w.projections[k]; p.GPU == gpu {
			return p
		}
	}
	// There is room for every GPU. A literal would be built and then copied, which stalls the processor.
	w.projections = w.projections[:len(w.projections)+1]
	p := &w.projections[len(w.projections)-1]
	p.GPU = gpu
	p.Span = interval.Nothing
	p.ops = 0
	p.busy = 0
	return p
}

// idleIn is how much of a span a GPU ran nothing.
func (w *Meter) idleIn(gpu int32, span interval.Span) int64 {
	return span.Len() - w.busy[gpu].Within(span, &w.gpuAt[gpu])
}
