package model

import (
	"math"

	"github.com/nsysq/nsysq/internal/base/huge"
	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/trace"
)

// Launches is the ops of one process that have a launch call, selected or not, in the order of those calls.
// An op's position is its index in Ops.
type Launches struct {
	Ops   []int32
	trace *trace.Trace
	// latest has, for each position, the op that ends last of those up to it.
	latest []int32
}

// Launches gives those of the process with that index.
func (f *Facts) Launches(process int32) *Launches { return &launchesOf(f)[process] }

// Op is the op at a position.
func (l *Launches) Op(position int) *trace.Op { return &l.trace.Ops[l.Ops[position]] }

// Call is the call that launched the op at a position.
func (l *Launches) Call(position int) *trace.Call { return &l.trace.Calls[l.Op(position).Launch] }

// Seek is the position of the first op that was launched at or after a time. It is quick when hint is near.
func (l *Launches) Seek(hint int, time int64) int {
	return interval.Gallop(len(l.Ops), hint, func(position int) bool { return l.Call(position).Start >= time })
}

// Drained is when all the ops before a position have ended.
func (l *Launches) Drained(position int) int64 {
	if position == 0 {
		return math.MinInt64
	}
	return l.trace.Ops[l.latest[position-1]].End
}

var launchesOf = PerTrace(orderLaunches)

func orderLaunches(f *Facts) []Launches {
	t := f.Trace
	sizes := make([]int, len(t.Processes))
	for gpu, count := range opCountsOf(f) {
		sizes[t.GPUs[gpu].Process] += count
	}
	all := make([]Launches, len(t.Processes))
	for process, size := range sizes {
		all[process] = Launches{trace: t, Ops: huge.Make[int32](0, size), latest: huge.Make[int32](0, size)}
	}
	for _, op := range byLaunch(t) {
		all[t.GPUs[t.Ops[op].GPU].Process].add(op)
	}
	return all
}

func (l *Launches) add(op int32) {
	latest := op
	if position := len(l.Ops); l.Drained(position) > l.trace.Ops[op].End {
		latest = l.latest[position-1]
	}
	l.Ops = append(l.Ops, op)
	l.latest = append(l.latest, latest)
}

// byLaunch is a counting sort of the ops by their calls, which are in order already.
func byLaunch(t *trace.Trace) []int32 {
	next := huge.Make[int32](len(t.Calls)+1, len(t.Calls)+1) // per call, where its next op goes
	for i := range t.Ops {
		if call := t.Ops[i].Launch; call != None {
			next[call+1]++
		}
	}
	for call := range t.Calls {
		next[call+1] += next[call]
	}
	count := int(next[len(t.Calls)])
	sorted := huge.Make[int32](count, count)
	for i := range t.Ops {
		if call := t.Ops[i].Launch; call != None {
			sorted[next[call]] = int32(i)
			next[call]++
		}
	}
	return sorted
}

// Queue is a stream of one GPU. It runs its ops in order.
type Queue struct {
	GPU    int32
	Stream int64
}

// QueueOf is where an op ran. Without [trace.OpDetails], each GPU has one queue.
func (f *Facts) QueueOf(op *trace.Op) Queue { return Queue{op.GPU, f.Trace.Shapes[op.Shape].Stream} }
