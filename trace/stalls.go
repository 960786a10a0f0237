package trace

import (
	"slices"
	"strings"

	"github.com/nsysq/nsysq/internal/base/order"
)

type namedStall struct {
	Stall
	nameID int64
}

type schedulingEvent struct {
	time   int64
	thread int32
	in     bool
}

func (l *loader) planStalls() func() error {
	if l.Parts&Stalls == 0 {
		return skip
	}
	profiler := l.plan("PROFILER_OVERHEAD", "start end globalTid nameId?")
	modules := l.plan("CUPTI_ACTIVITY_KIND_OVERHEAD", "start end globalTid overheadType")
	scheduling := l.plan("SCHED_EVENTS", "start globalTid isSchedIn")
	return func() (err error) {
		l.overheads, err = collect(l, profiler, stateless(func(r row, s *namedStall) bool {
			*s = namedStall{Stall{r[0].Int, r[1].Int, l.threads.id(r[2].Int), ProfilerOverhead}, intOr(&r[3], noString)}
			return l.timed(r, 0)
		}))
		if err != nil {
			return err
		}
		for _, s := range l.overheads {
			l.wanted = append(l.wanted, s.nameID)
		}
		loads, err := collect(l, modules, stateless(func(r row, s *Stall) bool {
			if *s = (Stall{r[0].Int, r[1].Int, l.threads.id(r[2].Int), ModuleLoad}); !slices.Contains([]int64{2, 6, 7}, r[3].Int) {
				s.End = s.Start // another kind of overhead: it only shows that they were recorded
				return true
			}
			return l.timed(r, 0)
		}))
		if err != nil {
			return err
		}
		events, err := collect(l, scheduling, func() decoder[schedulingEvent] {
			threads := newCache(&l.threads)
			return func(r row, e *schedulingEvent) bool {
				*e = schedulingEvent{r[0].Int, threads.id(r[1].Int, r[1].Int), r[2].Int != 0}
				return sane(e.time)
			}
		})
		l.trace.HasModuleLoads, l.trace.HasScheduling = len(loads) > 0, len(events) > 0
		l.trace.Stalls = append(loads, offCPU(events, len(l.threads.keys))...)
		return err
	}
}

// offCPU pairs each scheduling-out with the thread's next event.
func offCPU(events []schedulingEvent, threads int) (stalls []Stall) {
	order.Stable(events, func(a, b *schedulingEvent) bool { return a.time < b.time || a.time == b.time && !a.in && b.in })
	last := make([]*schedulingEvent, threads)
	for i := range events {
		e := &events[i]
		if before := last[e.thread]; before != nil && !before.in {
			stalls = append(stalls, Stall{before.time, e.time, e.thread, OffCPU})
		}
		last[e.thread] = e
	}
	return stalls
}

func (l *loader) finishStalls(threadOf []int32) {
	stalls := l.trace.Stalls
	for _, s := range l.overheads {
		name := l.strings[s.nameID]
		if name == "Unknown" { // these lie in first launches, where the program loads its own code
			continue
		}
		if strings.Contains(name, "Buffer flush") {
			s.Kind = BufferFlush
		}
		stalls = append(stalls, s.Stall)
	}
	stalls = slices.DeleteFunc(stalls, func(s Stall) bool { return s.End == s.Start })
	for i := range stalls {
		stalls[i].Thread = threadOf[stalls[i].Thread]
	}
	order.Stable(stalls, func(a, b *Stall) bool { return a.Start < b.Start })
	l.trace.Stalls = stalls
}
