package replay

import (
	"strings"

	"github.com/nsysq/nsysq/internal/base/huge"
	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/model/waits"
	"github.com/nsysq/nsysq/trace"
)

// stopKind says what a thread does at a stop.
type stopKind uint8

const (
	launching stopKind = iota
	// synchronising, copying and polling are waits that the program asked for.
	synchronising
	copying
	polling
	// freeing waits for the whole device, and blocked is any other call that seems to have waited for an op.
	freeing
	blocked
	inMPI
	// sleeping is an OS call that waits for another thread.
	sleeping
	// finishing is the end of a range on a thread that launches nothing, for which another may be waiting.
	finishing
)

// stop is a call at which a thread starts something, or waits for something. What lies between stops is just its work.
type stop struct {
	interval.Span
	thread int32
	// leave is the point at its end. Enter is the one at its start, or model.None where nothing hangs on that.
	enter, leave pointID
	// culprit is the op that it seems to have waited for, or for sleeping the point, or model.None.
	culprit int32
	kind    stopKind
}

// first is the point that its thread's work leads to.
func (s *stop) first() pointID {
	if s.enter != model.None {
		return s.enter
	}
	return s.leave
}

func (b *partBuilder) addStop(kind stopKind, thread int32, span interval.Span) *stop {
	s := stop{Span: span, thread: thread, enter: model.None, culprit: model.None, kind: kind}
	if kind == copying || kind == inMPI || kind == sleeping {
		s.enter = b.addPoint(point{time: span.Start + b.shift, of: thread, part: b.index})
	}
	s.leave = b.addPoint(point{time: span.End + b.shift, of: thread, part: b.index})
	if kind == synchronising || kind == copying || kind == polling {
		b.waits = append(b.waits, s.leave)
	}
	b.hasStops[thread] = true
	b.stops = append(b.stops, s)
	return &b.stops[len(b.stops)-1]
}

// stopFinder goes through the calls by start.
type stopFinder struct {
	*partBuilder
	calls *waits.Calls
	// These have an entry per name of a call.
	frees, polls []bool
	// These have one per thread. A thread counts if it launches or communicates.
	counts   []bool
	lastStop []int32
	lastCall []*trace.Call
	// launches counts each process's ops so far.
	launches []int
}

func (b *partBuilder) findStops() {
	t := b.Trace
	b.hasStops = make([]bool, len(t.Threads))
	b.stops = huge.Make[stop](0, len(b.ops)+len(b.ops)/8)
	f := &stopFinder{
		partBuilder: b,
		calls:       waits.InCalls(b.Facts),
		counts:      make([]bool, len(t.Threads)),
		lastStop:    model.Filled(len(t.Threads), int32(model.None)),
		lastCall:    make([]*trace.Call, len(t.Threads)),
		launches:    make([]int, len(t.Processes)),
	}
	for _, class := range b.Classes {
		f.frees = append(f.frees, strings.Contains(class.Name, "Free") && !strings.Contains(class.Name, "Async"))
		f.polls = append(f.polls, strings.HasSuffix(class.Name, "EventQuery") || strings.Contains(class.Name, "StreamQuery"))
	}
	for _, op := range b.ops {
		if _, found := b.inWindow(t.Ops[op].Launch); found {
			f.counts[t.Calls[t.Ops[op].Launch].Thread] = true
		} else {
			f.launches[t.GPUs[t.Ops[op].GPU].Process]++
		}
	}
	mpi := b.job.mpiCallsOf(b.part)
	for _, e := range mpi {
		f.counts[t.MPICalls[e.Index].Thread] = true
	}
	for position := range b.stopOf {
		for ; len(mpi) > 0 && mpi[0].Start <= t.Calls[b.firstCall+position].Start; mpi = mpi[1:] {
			f.addMPI(mpi[0])
		}
		f.addCall(position)
	}
	for _, e := range mpi {
		f.addMPI(e)
	}
}

// holder is the thread's stop that is still going on at a time, or model.None.
func (f *stopFinder) holder(thread int32, time int64) int32 {
	if last := f.lastStop[thread]; last != model.None && time < f.stops[last].End {
		return last
	}
	return model.None
}

func (f *stopFinder) add(kind stopKind, thread int32, span interval.Span) *stop {
	f.lastStop[thread] = int32(len(f.stops))
	return f.addStop(kind, thread, span)
}

func (f *stopFinder) addMPI(e *exchange) {
	thread := f.Trace.MPICalls[e.Index].Thread
	if f.holder(thread, e.Start) == model.None {
		s := f.add(inMPI, thread, e.Span)
		f.job.place(e, s.enter, s.leave)
	}
}

func (f *stopFinder) addCall(position int) {
	index := f.firstCall + position
	call := &f.Trace.Calls[index]
	if !f.counts[call.Thread] && !f.Classes[call.Name].Sync {
		return
	}
	previous := f.lastCall[call.Thread]
	f.lastCall[call.Thread] = call
	for op := f.firstOp[position]; op != model.None; op = f.nextOp[op] {
		f.launches[f.ProcessOf(call.Thread)]++
	}
	if holder := f.holder(call.Thread, call.Start); holder != model.None {
		f.stopOf[position] = holder
		return
	}
	span := model.CallSpan(call)
	switch op := f.firstOp[position]; {
	case op != model.None && f.blocksOn(index, &f.Trace.Ops[op]):
		f.add(copying, call.Thread, span).culprit = op
	case op != model.None:
		f.add(launching, call.Thread, span).culprit = f.blocker(call)
	case f.Classes[call.Name].Sync:
		f.add(synchronising, call.Thread, span)
	case f.frees[call.Name]:
		f.add(freeing, call.Thread, span)
	case f.polls[call.Name]:
		f.addPoll(call, previous)
	default:
		culprit := f.blocker(call)
		if culprit == model.None {
			return
		}
		f.add(blocked, call.Thread, span).culprit = culprit
	}
	f.stopOf[position] = f.lastStop[call.Thread]
}

// blocksOn reports whether a call returned only once its copy was under way. A small upload of pageable memory goes
// through a buffer, and the call returns at once.
func (f *stopFinder) blocksOn(index int, op *trace.Op) bool {
	const buffered = 64 << 10
	call := &f.Trace.Calls[index]
	if f.calls.Kind(index) != waits.Copy || op.Start >= call.End {
		return false
	}
	shape := &f.Trace.Shapes[op.Shape]
	isBuffered := shape.Source == trace.Pageable && shape.Bytes <= buffered
	return !isBuffered || call.End-call.Start >= f.BlockedAfter
}

// blocker is the op whose end seems to have let a call return, or model.None. That is so for a long call that ends just
// after an op. It need not be as long if many ops are queued: a launch then waits for room in the queue.
func (f *stopFinder) blocker(call *trace.Call) int32 {
	const manyQueued = 16
	length := call.End - call.Start
	if length < longCall {
		return model.None
	}
	process := f.ProcessOf(call.Thread)
	op := f.lastToEnd(f.gpusOf[process], call.End, func(op *trace.Op) bool { return f.launched(op) < call.Start })
	if op == model.None {
		return model.None
	}
	end := f.Trace.Ops[op].End
	queueIsLong := f.launches[process]-f.endedBy(f.gpusOf[process], call.Start) > manyQueued
	endsWithIt := end > call.Start && call.End-end <= longestLatency
	if endsWithIt && (queueIsLong || length >= f.BlockedAfter) {
		return op
	}
	return model.None
}

// addPoll makes one stop of the polls that follow each other closely.
func (f *stopFinder) addPoll(call, previous *trace.Call) {
	// A longer pause is a sleep only if the poll before it found the work unfinished.
	const shortPause, longestSleep = 1_000_000, 200_000_000
	last := f.lastStop[call.Thread]
	goesOn := last != model.None && f.stops[last].kind == polling && f.polls[previous.Name]
	if goesOn {
		pause := call.Start - previous.End
		goesOn = pause <= shortPause || previous.Failed() && pause <= longestSleep
	}
	if !goesOn {
		f.add(polling, call.Thread, model.CallSpan(call))
		return
	}
	s := &f.stops[last]
	s.End = call.End
	f.points[s.leave].time = call.End + f.shift
	// The thread went on because this poll succeeded where the one before had not.
	process := f.ProcessOf(call.Thread)
	op := f.lastToEnd(f.gpusOf[process], call.End, func(op *trace.Op) bool { return f.launched(op) < s.Start })
	if op != model.None && f.Trace.Ops[op].End > max(previous.Start-longCall, s.Start) {
		s.culprit = op
	}
}
