package replay

import (
	"slices"
	"strings"

	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/trace"
)

const (
	// mostStreams is how many of a process's streams, the most recently used, a barrier or a device-wide wait covers.
	mostStreams = 64
	// mostAwaited bounds the ops that one stream or event waits for at a time. The latest are kept.
	mostAwaited = 32
)

// stream is what has been put into one so far.
type stream struct {
	// gpu is model.None, as is last, until it has an op.
	gpu, last int32
	// awaited are the ops of the events that it was told to wait for since.
	awaited []int32
	// guesses are those that it may have been told to wait for, where the event's record is missing.
	guesses []int32
	// blocks is set if it takes part in the null stream's barriers.
	blocks, isNull bool
}

// pending lists the ops that whatever comes next in the stream must wait for.
func (s *stream) pending() []int32 {
	if s.last == model.None {
		return s.awaited
	}
	return append(slices.Clip(s.awaited), s.last)
}

type streamKey struct {
	process int32
	id      int64
}

type eventKey struct {
	process          int32
	event, recording int64
}

// streamFollower goes through the calls by start, and keeps what the driver would.
type streamFollower struct {
	*partBuilder
	streams map[streamKey]*stream
	// recent has each process's streams with an op, the last used last.
	recent [][]*stream
	// lastUsed has each thread's stream of its last launch.
	lastUsed []*stream
	events   map[eventKey][]int32
}

func (b *partBuilder) followStreams() {
	t := b.Trace
	f := &streamFollower{
		partBuilder: b,
		streams:     map[streamKey]*stream{},
		recent:      make([][]*stream, len(t.Processes)),
		lastUsed:    make([]*stream, len(t.Threads)),
		events:      map[eventKey][]int32{},
	}
	for _, listed := range t.Streams {
		s := f.stream(listed.Process, listed.ID)
		s.blocks = true
		s.isNull = listed.IsNull
	}
	for _, op := range b.ops {
		if launch := t.Ops[op].Launch; launch != model.None && int(launch) < b.firstCall {
			f.enqueue(op)
		}
	}
	syncs := t.Syncs
	records := t.EventRecords
	for position := range b.stopOf {
		call := int32(b.firstCall + position)
		f.follow(position, takeUse(&syncs, call), takeUse(&records, call))
	}
}

// takeUse drops the uses of earlier calls from a list, and gives that of this call, or nil.
func takeUse(uses *[]trace.StreamUse, call int32) *trace.StreamUse {
	for len(*uses) > 0 && (*uses)[0].Call < call {
		*uses = (*uses)[1:]
	}
	if len(*uses) == 0 || (*uses)[0].Call != call {
		return nil
	}
	return &(*uses)[0]
}

func (f *streamFollower) stream(process int32, id int64) *stream {
	key := streamKey{process, id}
	if f.streams[key] == nil {
		f.streams[key] = &stream{gpu: model.None, last: model.None}
	}
	return f.streams[key]
}

func (f *streamFollower) follow(position int, sync, record *trace.StreamUse) {
	call := &f.Trace.Calls[f.firstCall+position]
	process := f.ProcessOf(call.Thread)
	var at *stop
	if index := f.stopOf[position]; index != model.None {
		at = &f.stops[index]
	}
	for op := f.firstOp[position]; op != model.None; op = f.nextOp[op] {
		if at == nil || !at.holdsWhole(&f.Trace.Ops[op]) {
			f.lastUsed[call.Thread] = f.enqueue(op)
		}
	}
	if record != nil {
		f.record(process, record)
	}
	if sync != nil && strings.Contains(f.Classes[call.Name].Name, "WaitEvent") {
		f.waitForEvent(process, sync)
	}
	if at != nil && at.kind != inMPI && at.End == call.End {
		f.linkWait(at, call, sync)
	}
}

// enqueue links an op to the events and barriers before it. Its own stream's last op is left to linkOps.
func (f *streamFollower) enqueue(index int32) *stream {
	op := &f.Trace.Ops[index]
	process := f.Trace.GPUs[op.GPU].Process
	id := f.Trace.Shapes[op.Shape].Stream
	s := f.stream(process, id)
	s.gpu = op.GPU
	for _, awaited := range f.withBarriers(process, s, s.awaited) {
		if f.Trace.Ops[awaited].End <= op.Start+slack {
			f.link(edge{from: f.endOf(awaited), to: f.starts[index], kind: afterEvent})
		}
	}
	if guess := f.likeliest(s.guesses, op.Start); guess != model.None {
		f.link(edge{from: f.endOf(guess), to: f.starts[index], kind: afterEvent, doubt: inferred})
	}
	s.last = index
	s.awaited = nil
	s.guesses = nil
	if recent := f.recent[process]; len(recent) == 0 || recent[len(recent)-1] != s {
		recent = slices.DeleteFunc(recent, func(other *stream) bool { return other == s })
		f.recent[process] = latest(append(recent, s), mostStreams)
	}
	return s
}

func latest[T any](items []T, most int) []T { return items[max(len(items)-most, 0):] }

// withBarriers adds to some ops those that a stream waits for because it, or theirs, is the null stream.
func (f *streamFollower) withBarriers(process int32, s *stream, ops []int32) []int32 {
	if !s.blocks {
		return ops
	}
	for _, other := range f.recent[process] {
		onSameGPU := other.gpu == s.gpu || s.gpu == model.None
		if other != s && other.blocks && (s.isNull || other.isNull) && onSameGPU {
			ops = append(slices.Clip(ops), other.last)
		}
	}
	return ops
}

func (f *streamFollower) record(process int32, use *trace.StreamUse) {
	s := f.stream(process, use.Stream)
	ops := latest(f.withBarriers(process, s, s.pending()), mostAwaited)
	f.events[eventKey{process, use.Event, use.Recording}] = ops
	f.events[eventKey{process, use.Event, model.None}] = ops
}

// recorded gives the ops before the record of an event that a call waits for, unless that record is missing.
func (f *streamFollower) recorded(process int32, use *trace.StreamUse) (ops []int32, found bool) {
	if ops, found = f.events[eventKey{process, use.Event, use.Recording}]; found {
		return ops, true
	}
	ops, found = f.events[eventKey{process, use.Event, model.None}]
	return ops, found
}

func (f *streamFollower) waitForEvent(process int32, use *trace.StreamUse) {
	s := f.stream(process, use.Stream)
	if ops, found := f.recorded(process, use); found {
		s.awaited = latest(slices.Concat(s.awaited, ops), mostAwaited)
		return
	}
	s.guesses = nil
	for _, other := range f.recent[process] {
		if other != s {
			s.guesses = append(s.guesses, other.last)
		}
	}
}

// likeliest is the op that an unrecorded event most likely followed: of some ops and those before them in their
// streams, the last that had ended when the waiting one started.
func (f *streamFollower) likeliest(lasts []int32, start int64) int32 {
	const furthest = 256
	ops := f.Trace.Ops
	best := int32(model.None)
	for _, op := range lasts {
		for steps := 0; op != model.None && ops[op].End > start+slack; steps++ {
			op = f.before[op]
			if steps == furthest {
				op = model.None
			}
		}
		if op != model.None && (best == model.None || ops[op].End > ops[best].End) {
			best = op
		}
	}
	return best
}

// linkWait joins the end of a stop to the ops that it waited for.
func (f *streamFollower) linkWait(s *stop, call *trace.Call, use *trace.StreamUse) {
	waitFor := func(op int32, kind edgeKind, doubt doubt) {
		f.link(edge{from: f.endOf(op), to: s.leave, kind: kind, doubt: doubt})
	}
	switch {
	case s.kind == copying:
		waitFor(s.culprit, returns, 0)
	case s.kind == polling && s.culprit != model.None:
		waitFor(s.culprit, returns, inferred)
	case s.kind == launching && s.culprit != model.None:
		waitFor(s.culprit, unblocks, 0)
	case s.kind == blocked:
		waitFor(s.culprit, unblocks, inferred)
	case s.kind == synchronising || s.kind == freeing:
		kind := returns
		if s.kind == freeing {
			kind = unblocks
		}
		ops, doubt := f.awaitedBy(call, use)
		for _, op := range ops {
			// An op that ends well after the call was not waited for, whatever the call's name says.
			if f.Trace.Ops[op].End <= s.End+max(slack, s.Len()/10) {
				waitFor(op, kind, doubt)
			}
		}
		if op := f.unnamedCause(s); op != model.None {
			waitFor(op, kind, inferred)
		}
	}
}

// awaitedBy lists the ops that a call waits for, by its name and by the export's row on it, which may be nil.
func (f *streamFollower) awaitedBy(call *trace.Call, use *trace.StreamUse) ([]int32, doubt) {
	process := f.ProcessOf(call.Thread)
	switch name := f.Classes[call.Name].Name; {
	case strings.Contains(name, "EventSync"):
		if use == nil {
			return nil, 0
		}
		ops, _ := f.recorded(process, use)
		return ops, 0
	case strings.Contains(name, "StreamSync"):
		if use != nil && use.Stream >= 0 {
			s := f.stream(process, use.Stream)
			return f.withBarriers(process, s, s.pending()), 0
		}
		s := f.lastUsed[call.Thread]
		switch {
		case s == nil:
			return nil, 0
		case len(f.recent[process]) == 1:
			return s.pending(), 0
		}
		return s.pending(), inferred
	}
	var ops []int32
	hasSeveral := len(f.gpusOf[process]) > 1
	for _, s := range f.recent[process] {
		if !hasSeveral || f.isCurrent(s.gpu, call.Thread, use) {
			ops = append(ops, s.pending()...)
		}
	}
	return ops, 0
}

// isCurrent reports whether a GPU is the one that a call on the whole device was about.
func (f *streamFollower) isCurrent(gpu, thread int32, use *trace.StreamUse) bool {
	if use != nil && use.Device >= 0 {
		return f.Trace.GPUs[gpu].Device == use.Device
	}
	return f.lastUsed[thread] != nil && f.lastUsed[thread].gpu == gpu
}

// unnamedCause is the last op to end during a long wait that no known edge explains, or model.None.
func (f *streamFollower) unnamedCause(s *stop) int32 {
	if s.Len() < longCall || f.explainedUntil(s.leave) > s.Start {
		return model.None
	}
	gpus := f.gpusOf[f.ProcessOf(s.thread)]
	op := f.lastToEnd(gpus, s.End+slack, func(op *trace.Op) bool { return op.Start < s.End && f.launched(op) < s.End })
	if op == model.None || f.Trace.Ops[op].End <= s.Start {
		return model.None
	}
	return op
}
