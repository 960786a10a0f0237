package idle

import (
	"github.com/nsysq/nsysq/internal/base/huge"
	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/model/waits"
	"github.com/nsysq/nsysq/trace"
)

// layers is what one thread was doing: for each cause, the time in which it fits.
type layers struct {
	fits [CauseCount]interval.Set
	// calls says in which call the thread was, for the causes that Evidence names a call for.
	calls [CauseCount]namedSpans
}

// namedSpans are stretches in order, which may touch but do not overlap, each with the name of a call.
type namedSpans struct {
	spans interval.Set
	names []uint16
}

// add takes calls in order of start. Of nested ones, the outer keeps the time.
func (n *namedSpans) add(call *trace.Call) {
	span := model.CallSpan(call)
	if len(n.spans) > 0 {
		span.Start = max(span.Start, n.spans[len(n.spans)-1].End)
	}
	if !span.Empty() {
		n.spans = append(n.spans, span)
		n.names = append(n.names, call.Name)
	}
}

// tally adds to each name's time what its stretches have in common with a set.
func (n *namedSpans) tally(set interval.Set, cursor *int, byName []int64) {
	for _, span := range set {
		*cursor = n.spans.Seek(*cursor, span.Start)
		for i := *cursor; i < len(n.spans) && n.spans[i].Start < span.End; i++ {
			byName[n.names[i]] += span.Clip(n.spans[i]).Len()
		}
	}
}

// cudaCauses are those of being in a CUDA call. Every call has one of them.
var cudaCauses = []Cause{Wait, Launch, Alloc, API}

var stallCauses = [...]Cause{
	trace.ProfilerOverhead: Profiler,
	trace.BufferFlush:      Profiler,
	trace.ModuleLoad:       Load,
	trace.OffCPU:           OffCPU,
}

func callCause(m *model.Model, calls *waits.Calls, index int) Cause {
	call := &m.Trace.Calls[index]
	wait := calls.Kind(index)
	switch {
	case wait == waits.Sync || wait == waits.Copy:
		return Wait
	case call.Launched():
		return Launch
	case m.Classes[call.Name].Alloc:
		return Alloc
	}
	return API
}

// findLayers returns the layers of each thread that launched an op; the others' are nil.
func findLayers(m *model.Model, withNames bool) []*layers {
	t := m.Trace
	calls := waits.InCalls(m.Facts)
	all := emptyLayers(m, calls)
	addCall := func(call *trace.Call, cause Cause) {
		l := all[call.Thread]
		if l == nil {
			return
		}
		l.fits[cause] = l.fits[cause].Add(model.CallSpan(call))
		// Launches are most of the calls, and a gap's is known from the op that ends it.
		if withNames && cause != Launch {
			l.calls[cause].add(call)
		}
	}
	for i := range t.Calls {
		addCall(&t.Calls[i], callCause(m, calls, i))
	}
	for i := range t.MPICalls {
		addCall(&t.MPICalls[i], MPI)
	}
	for i := range t.OSCalls {
		addCall(&t.OSCalls[i], OS)
	}
	addStalls(m, all)
	return all
}

// emptyLayers sizes the layers of CUDA calls at once: growing them would take most of the time.
func emptyLayers(m *model.Model, calls *waits.Calls) []*layers {
	t := m.Trace
	sizes := make([][CauseCount]int, len(t.Threads))
	launches := make([]bool, len(t.Threads))
	for i := range t.Calls {
		call := &t.Calls[i]
		sizes[call.Thread][callCause(m, calls, i)]++
		launches[call.Thread] = launches[call.Thread] || call.Launched()
	}
	all := make([]*layers, len(t.Threads))
	for thread := range all {
		if !launches[thread] {
			continue
		}
		all[thread] = new(layers)
		for _, cause := range cudaCauses {
			all[thread].fits[cause] = huge.Make[interval.Span](0, sizes[thread][cause])
		}
	}
	return all
}

// addStalls fills the layers of the causes that are no calls. Those of the CUDA calls must be complete.
func addStalls(m *model.Model, all []*layers) {
	t := m.Trace
	flushes := make([]interval.Set, len(t.Processes))
	for _, stall := range t.Stalls {
		span := interval.Span{Start: stall.Start, End: stall.End}
		if l := all[stall.Thread]; l != nil {
			cause := stallCauses[stall.Kind]
			l.fits[cause] = l.fits[cause].Add(span)
		}
		if stall.Kind == trace.BufferFlush {
			process := m.ProcessOf(stall.Thread)
			flushes[process] = flushes[process].Add(span)
		}
	}
	for thread, l := range all {
		if l != nil {
			l.addFlushes(flushes[t.Threads[thread].Process])
		}
	}
}

// addFlushes blames the profiler for the CUDA calls that were under way while any thread of the process flushed.
func (l *layers) addFlushes(flushes interval.Set) {
	if len(flushes) == 0 {
		return
	}
	heldUp := []interval.Set{l.fits[Profiler]}
	for _, cause := range cudaCauses {
		heldUp = append(heldUp, flushes.Intersect(l.fits[cause]))
	}
	l.fits[Profiler] = interval.Merge(heldUp...)
}
