package replay

import (
	"cmp"
	"slices"
	"strings"

	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/trace"
)

const (
	// mostStreams is how many of a process's streams a barrier or a device-wide wait covers, and mostAwaited how many ops
	// a stream or an event waits for at a time. Those that end last are kept.
	mostStreams, mostAwaited = 128, 128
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
	// streams mostly has one for a key. But nothing promises that two GPUs never use one id.
	streams map[streamKey][]*stream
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
		streams:     map[streamKey][]*stream{},
		recent:      make([][]*stream, len(t.Processes)),
		lastUsed:    make([]*stream, len(t.Threads)),
		events:      map[eventKey][]int32{},
	}
	for _, listed := range t.Streams {
		s := f.named(listed.Process, &trace.StreamUse{Stream: listed.ID})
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

// named is the stream that a call names. Its device counts only if several streams have that id.
func (f *streamFollower) named(process int32, use *trace.StreamUse) *stream {
	key := streamKey{process, use.Stream}
	if f.streams[key] == nil {
		f.streams[key] = []*stream{{gpu: model.None, last: model.None}}
	}
	namesakes := f.streams[key]
	for _, s := range namesakes[1:] {
		if f.Trace.GPUs[s.gpu].Device == use.Device {
			return s
		}
	}
	return namesakes[0]
}

func (f *streamFollower) streamOf(op *trace.Op) *stream {
	key := streamKey{f.Trace.GPUs[op.GPU].Process, f.Trace.Shapes[op.Shape].Stream}
	namesakes := f.streams[key]
	for _, s := range namesakes {
		if s.gpu == op.GPU || s.gpu == model.None {
			s.gpu = op.GPU
			return s
		}
	}
	s := &stream{gpu: op.GPU, last: model.None}
	if len(namesakes) > 0 {
		s.blocks = namesakes[0].blocks
		s.isNull = namesakes[0].isNull
	}
	f.streams[key] = append(namesakes, s)
	return s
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
	s := f.streamOf(op)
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
		if len(recent) == mostStreams {
			done := slices.MinFunc(recent, func(a, b *stream) int { return f.byEndTime(a.last, b.last) })
			recent = slices.DeleteFunc(recent, func(other *stream) bool { return other == done })
		}
		f.recent[process] = append(recent, s)
	}
	return s
}

func latest[T any](items []T, most int) []T { return items[max(len(items)-most, 0):] }

func (f *streamFollower) byEndTime(a, b int32) int {
	return cmp.Or(cmp.Compare(f.Trace.Ops[a].End, f.Trace.Ops[b].End), cmp.Compare(a, b))
}

// bounded keeps the mostAwaited ops that end last.
func (f *streamFollower) bounded(ops []int32) []int32 {
	if len(ops) <= mostAwaited {
		return ops
	}
	return latest(slices.Compact(slices.SortedFunc(slices.Values(ops), f.byEndTime)), mostAwaited)
}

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
	s := f.named(process, use)
	ops := f.bounded(f.withBarriers(process, s, s.pending()))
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
	s := f.named(process, use)
	if ops, found := f.recorded(process, use); found {
		s.awaited = f.bounded(slices.Concat(s.awaited, ops))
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
