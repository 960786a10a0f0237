package trace

import (
	"slices"
	"strings"

	"github.com/nsysq/nsysq/internal/base/order"
)

// The positions in a row of either table of overhead.
const (
	overheadStart = iota
	overheadEnd
	overheadThread
	overheadCause
)

var profilerOverheadColumns = []column{
	overheadStart:  {name: "start"},
	overheadEnd:    {name: "end"},
	overheadThread: {name: "globalTid"},
	overheadCause:  {name: "nameId", optional: true},
}

var cudaOverheadColumns = []column{
	overheadStart:  {name: "start"},
	overheadEnd:    {name: "end"},
	overheadThread: {name: "globalTid"},
	overheadCause:  {name: "overheadType"},
}

// The overheadTypes that count as a ModuleLoad.
const (
	overheadJIT          = 2
	overheadModuleLoad   = 6
	overheadFunctionLoad = 7
)

// namedStall is profiler overhead, whose name will tell its kind.
type namedStall struct {
	Stall
	nameID int64
}

// stallFamily is the time that threads lost to the profiler, the CUDA loader and the scheduler.
type stallFamily struct {
	profilerSource   *source
	cudaSource       *source
	schedulingSource *source

	overheads []namedStall
	stalls    []Stall
}

func (*stallFamily) part() Parts { return Stalls }

func (f *stallFamily) plan(l *loader) (err error) {
	f.profilerSource, err = l.plan("PROFILER_OVERHEAD", profilerOverheadColumns)
	if err != nil {
		return err
	}
	f.cudaSource, err = l.plan("CUPTI_ACTIVITY_KIND_OVERHEAD", cudaOverheadColumns)
	if err != nil {
		return err
	}
	f.schedulingSource, err = l.plan("SCHED_EVENTS", schedulingColumns)
	return err
}

func (f *stallFamily) read(l *loader) (err error) {
	f.overheads, err = collect(l, f.profilerSource, stateless(l.decodeProfilerOverhead))
	if err != nil {
		return err
	}
	for _, overhead := range f.overheads {
		l.strings.want(overhead.nameID)
	}
	loads, err := collect(l, f.cudaSource, stateless(l.decodeCUDAOverhead))
	if err != nil {
		return err
	}
	events, err := readScheduling(l, f.schedulingSource)
	if err != nil {
		return err
	}
	l.trace.HasModuleLoads = len(loads) > 0
	l.trace.HasScheduling = len(events) > 0
	f.stalls = append(loads, offCPU(events, len(l.threads.keys))...)
	return nil
}

func (l *loader) overheadStall(r row, kind StallKind) Stall {
	return Stall{
		Start:  r[overheadStart].Int,
		End:    r[overheadEnd].Int,
		Thread: l.threads.id(r[overheadThread].Int),
		Kind:   kind,
	}
}

func (l *loader) decodeProfilerOverhead(r row, overhead *namedStall) bool {
	overhead.Stall = l.overheadStall(r, ProfilerOverhead)
	overhead.nameID = r[overheadCause].IntOr(noString)
	return l.timed(&r[overheadStart], &r[overheadEnd], mayBeEmpty)
}

func (l *loader) decodeCUDAOverhead(r row, stall *Stall) bool {
	*stall = l.overheadStall(r, ModuleLoad)
	switch r[overheadCause].Int {
	case overheadJIT, overheadModuleLoad, overheadFunctionLoad:
		return l.timed(&r[overheadStart], &r[overheadEnd], mayBeEmpty)
	}
	// Another kind of overhead only shows that they were recorded. Being empty, it is removed by finish.
	stall.End = stall.Start
	return true
}

func (f *stallFamily) finish(l *loader, ids *numbering) {
	stalls := f.stalls
	for _, overhead := range f.overheads {
		name := l.strings.textOr(overhead.nameID, "")
		if name == "Unknown" { // these lie in first launches, where the program loads its own code
			continue
		}
		if strings.Contains(name, "Buffer flush") {
			overhead.Kind = BufferFlush
		}
		stalls = append(stalls, overhead.Stall)
	}
	stalls = slices.DeleteFunc(stalls, func(s Stall) bool { return s.End == s.Start })
	for i := range stalls {
		stalls[i].Thread = ids.threads[stalls[i].Thread]
	}
	order.Stable(stalls, func(a, b *Stall) bool { return a.Start < b.Start })
	l.trace.Stalls = stalls
}

func (*stallFamily) check(t *Trace) error { return checkEach("Stalls", len(t.Stalls), t.checkStall) }

func (t *Trace) checkStall(i int) error {
	stall := &t.Stalls[i]
	switch {
	case stall.Kind >= stallKindCount:
		return badKind("Kind", uint8(stall.Kind), "StallKind")
	case outside(stall.Thread, len(t.Threads)):
		return badIndex("Thread", stall.Thread, "Threads", len(t.Threads))
	case i > 0 && stall.Start < t.Stalls[i-1].Start:
		return errOutOfOrder
	}
	return checkSpan(stall.Start, stall.End)
}
