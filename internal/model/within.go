package model

import (
	"slices"

	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/trace"
)

// Within keeps only some instances of one name, what is inside them and the ops that they own.
// The instances must be in rising order.
func (m *Model) Within(instances []int32) *Model {
	reach := m.reachOf(instances)
	inside := func(sets []interval.Set) limit {
		return func(i int32, selected interval.Set) interval.Set { return selected.Intersect(sets[i]) }
	}
	keep := func(index int, r *trace.Range) bool {
		span, found := reach.endingAfter(r.Thread(), r.Start)
		if !found || span.Start > r.Start {
			return listed(instances, index) // one of no length has no reach
		}
		around := r.Start == span.Start && r.End > span.End
		r.End = min(r.End, span.End)
		return !around
	}
	n := m.derive(narrowing{threads: inside(reach.threads), gpus: inside(reach.gpus), keep: keep})
	for op := range m.Trace.Ops {
		if m.Launch(op).Thread == None { // no range owns it
			n.opOut[op] = true
		}
	}
	n.window = nil
	return n
}

func listed(instances []int32, index int) bool {
	_, found := slices.BinarySearch(instances, int32(index))
	return found
}

// reach is the time that belongs to some instances.
type reach struct {
	// threads has, for each thread, the time in which they admit its launches.
	threads []interval.Set
	// gpus has, for each GPU of their processes, the time from their start until they and their work have ended.
	gpus []interval.Set

	cursors []int // per thread
}

// endingAfter is the first span of a thread's reach that ends after a time. It is fastest for rising times.
func (r *reach) endingAfter(thread int32, time int64) (span interval.Span, found bool) {
	set := r.threads[thread]
	at := set.Seek(r.cursors[thread], time)
	r.cursors[thread] = at
	if at == len(set) {
		return span, false
	}
	return set[at], true
}

func (m *Model) reachOf(instances []int32) *reach {
	t := m.Trace
	byThread := make([]interval.Set, len(t.Threads))
	byProcess := make([]interval.Set, len(t.Processes))
	for _, i := range instances {
		r := m.Ranges.At(int(i))
		process := m.ProcessOf(r.Thread())
		byThread[r.Thread()] = byThread[r.Thread()].Add(RangeSpan(r))
		byProcess[process] = byProcess[process].Add(RangeSpan(r))
	}

	r := &reach{threads: slices.Clone(byThread), cursors: make([]int, len(t.Threads))}
	for thread := range int32(len(t.Threads)) {
		if m.Scope == Process {
			r.threads[thread] = byProcess[m.ProcessOf(thread)]
		} else if host := m.Lender(thread); host != None {
			r.threads[thread] = interval.Merge(byThread[thread], byThread[host])
		}
	}
	lasting := m.untilWorkEnds(byProcess, r)
	for _, gpu := range t.GPUs {
		r.gpus = append(r.gpus, lasting[gpu.Process])
	}
	return r
}

// untilWorkEnds lengthens each span of each process to the end of the ops that were launched in it, within reach.
func (m *Model) untilWorkEnds(byProcess []interval.Set, within *reach) []interval.Set {
	lasting := make([]interval.Set, len(byProcess))
	for process, set := range byProcess {
		lasting[process] = slices.Clone(set)
	}
	cursors := make([]int, len(byProcess))
	for op := range m.Trace.Ops {
		at := m.Launch(op)
		if at.Thread == None || !m.OpSelected(op) {
			continue
		}
		if span, found := within.endingAfter(at.Thread, at.Time); !found || span.Start > at.Time {
			continue
		}
		process := m.ProcessOf(at.Thread)
		cursors[process] = byProcess[process].Seek(cursors[process], at.Time)
		span := &lasting[process][cursors[process]]
		span.End = max(span.End, m.Trace.Ops[op].End)
	}
	for process, spans := range lasting {
		lasting[process] = interval.Union(spans) // the longer spans may overlap
	}
	return lasting
}
