package idle

import (
	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/model/quality"
)

// threadCauses describe what the launching thread was doing: all but Unknown and Queued, which come before them,
// and Host, which takes what none of them fits.
var threadCauses = BlameOrder[2 : CauseCount-1]

// blamer divides idle time among causes. Each goroutine needs its own.
//
// It takes a gap's two ends off first, and then subtracts the launching thread's layers from what is
// left, in blame order. For a gap from 10 to 100:
//
//	time      10   20        50   60        80   90  100
//	mpi            [--------------]
//	os                       [----------]                 (until 70)
//	launch                                  [----]
//	blamed    host [     mpi      ][ os ]host[laun]queued
//
// The OS call lasts 20, but gets 10: the MPI call comes earlier in the order, and has taken the rest.
type blamer struct {
	model  *model.Model
	losses *quality.TraceLosses
	layers []*layers
	// cursors has only the threads that were met, since each of thousands of GPUs may have a blamer.
	cursors map[int32]*threadCursors
	// rest is the time that has no cause yet, and spare the memory for its next value.
	rest, spare interval.Set
	// sampler, unless it is nil, is shown the time that goes to Host.
	sampler *sampler
}

// threadCursors remembers positions in one thread's layers.
type threadCursors struct {
	at, namedAt [CauseCount]int
	// quiet is the stretch around the position in which a layer is empty. Most gaps lie in one.
	quiet [CauseCount]interval.Span
}

func newBlamer(m *model.Model, threadLayers []*layers) blamer {
	return blamer{
		model:   m,
		losses:  quality.AllLosses(m.Facts),
		layers:  threadLayers,
		cursors: map[int32]*threadCursors{},
	}
}

// blame adds the causes of a part of a gap. Launch is the index of the call whose op ended the gap, or
// model.None. Unless byCall is nil, the time is also added to the calls in which it was spent.
func (b *blamer) blame(part interval.Span, launch int32, into *Causes, byCall *callTimes) {
	if launch == model.None {
		into[Unknown] += part.Len()
		return
	}
	if lostAt, lost := b.losses.FirstBefore(launch); lost {
		into[Unknown] += cutFrom(&part, lostAt)
	}
	call := &b.model.Trace.Calls[launch]
	into[Queued] += cutFrom(&part, call.End)
	if !part.Empty() {
		b.blameThread(part, call.Thread, into, byCall)
	}
}

// cutFrom ends a span at a time, and returns how much it lost.
func cutFrom(span *interval.Span, time int64) int64 {
	before := span.Len()
	span.End = min(span.End, time)
	return before - span.Len()
}

func (b *blamer) blameThread(part interval.Span, thread int32, into *Causes, byCall *callTimes) {
	cursors := b.cursors[thread]
	if cursors == nil {
		cursors = new(threadCursors)
		b.cursors[thread] = cursors
	}
	l := b.layers[thread]
	left := part.Len()
	b.rest = append(b.rest[:0], part)
	for _, cause := range threadCauses {
		layer := l.fits[cause]
		quiet := &cursors.quiet[cause]
		if len(layer) == 0 || quiet.Holds(part) {
			continue
		}
		if byCall != nil {
			l.calls[cause].tally(b.rest, &cursors.namedAt[cause], byCall[cause])
		}
		rest, removed := b.rest.Subtract(layer, &cursors.at[cause], b.spare[:0])
		b.spare = b.rest
		b.rest = rest
		*quiet = emptyBefore(layer, cursors.at[cause])
		into[cause] += removed
		left -= removed
		if left == 0 {
			return
		}
	}
	into[Host] += left
	if b.sampler != nil {
		b.sampler.add(thread, b.rest)
	}
}

// emptyBefore is the stretch between the span at that index and the one before it.
func emptyBefore(set interval.Set, index int) interval.Span {
	empty := interval.Always
	if index > 0 {
		empty.Start = set[index-1].End
	}
	if index < len(set) {
		empty.End = set[index].Start
	}
	return empty
}
