package trace

import (
	"maps"
	"slices"

	"github.com/nsysq/nsysq/internal/base/order"
)

const (
	schedulingTime = iota
	schedulingThread
	schedulingIn
)

var schedulingColumns = []column{
	schedulingTime:   {name: "start"},
	schedulingThread: {name: "globalTid"},
	schedulingIn:     {name: "isSchedIn"},
}

// schedulingEvent is the instant at which a thread got a CPU, or lost it.
type schedulingEvent struct {
	time   int64
	thread int32
	in     bool
}

type schedulingDecoder struct{ threads *cache[int64] }

func (d *schedulingDecoder) decode(r row, event *schedulingEvent) bool {
	globalTID := r[schedulingThread].Int
	*event = schedulingEvent{
		time:   r[schedulingTime].Int,
		thread: d.threads.id(globalTID, globalTID),
		in:     r[schedulingIn].Int != 0,
	}
	return sane(event.time)
}

// readScheduling keeps, of the events outside a window, only each thread's nearest on either side.
func readScheduling(l *loader, s *source) ([]schedulingEvent, error) {
	type place struct{ thread, side int32 }
	var nearest shares[map[place]schedulingEvent]
	newDecoder := func() decoder[schedulingEvent] { return &schedulingDecoder{threads: newCache(&l.threads)} }
	events, err := gather(l, s, newDecoder, func() func(*schedulingEvent) bool {
		own := *nearest.add(map[place]schedulingEvent{})
		return func(event *schedulingEvent) bool {
			at := place{event.thread, l.window.sideOf(event.time, event.time)}
			if at.side == inside {
				return true
			}
			known, found := own[at]
			if !found || scheduledEarlier(&known, event) == (at.side == before) {
				own[at] = *event
			}
			return false
		}
	})
	for _, own := range nearest.all {
		events = slices.AppendSeq(events, maps.Values(*own))
	}
	return events, err
}

// scheduledEarlier puts out before in at one instant, as for a thread that moves to another CPU.
func scheduledEarlier(a, b *schedulingEvent) bool {
	if a.time != b.time {
		return a.time < b.time
	}
	return !a.in && b.in
}

// offCPU pairs each scheduling-out with the thread's next event.
func offCPU(events []schedulingEvent, threads int) (stalls []Stall) {
	order.Stable(events, scheduledEarlier)
	latest := make([]*schedulingEvent, threads)
	for i := range events {
		event := &events[i]
		if before := latest[event.thread]; before != nil && !before.in {
			stalls = append(stalls, Stall{Start: before.time, End: event.time, Thread: event.thread, Kind: OffCPU})
		}
		latest[event.thread] = event
	}
	return stalls
}
