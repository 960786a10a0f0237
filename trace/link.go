package trace

import (
	"fmt"
	"sync"

	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/base/order"
	"github.com/nsysq/nsysq/internal/base/parallel"
)

// launchKey is what an op's row says of its launch.
type launchKey struct{ process, correlation int64 }

// callIndex lists each process's calls by correlation id, and equal ids by time. Ids rise almost
// as time does, so it is quicker to build and to search than a map.
type callIndex struct {
	trace     *Trace
	processes [][]int32 // indices in Calls
	// mayRepeat is false if no process has two calls with one id.
	mayRepeat bool
}

// indexCalls needs the calls to be finished.
func indexCalls(t *Trace) *callIndex {
	counts := make([]int, len(t.Processes))
	for i := range t.Calls {
		counts[t.Threads[t.Calls[i].Thread].Process]++
	}
	x := &callIndex{trace: t}
	for _, count := range counts {
		x.processes = append(x.processes, make([]int32, 0, count))
	}

	lastID := make([]int64, len(t.Processes))
	shuffled := make([]bool, len(t.Processes))
	for i := range t.Calls {
		call := &t.Calls[i]
		process := t.Threads[call.Thread].Process
		if call.Correlation <= lastID[process] {
			shuffled[process] = true
		}
		lastID[process] = call.Correlation
		x.processes[process] = append(x.processes[process], int32(i))
	}
	for process, list := range x.processes {
		if shuffled[process] {
			x.mayRepeat = true
			order.Stable(list, func(a, b *int32) bool { return t.Calls[*a].Correlation < t.Calls[*b].Correlation })
		}
	}
	return x
}

// find returns a process's earliest call with that id, or noCall.
func (x *callIndex) find(process int32, correlation int64) int32 {
	cursor := 0
	return x.findNear(process, correlation, &cursor)
}

// nearCalls is how many calls findNear tries one by one. The next op's launch is seldom further.
const nearCalls = 4

// findNear is find for ids that are close to each other. It searches outwards from the cursor, and moves it.
func (x *callIndex) findNear(process int32, correlation int64, cursor *int) int32 {
	list := x.processes[process]
	calls := x.trace.Calls
	// The cursor stands at the first call with some id, so the first match from there on is the earliest.
	for at := *cursor; at < min(*cursor+nearCalls, len(list)); at++ {
		if calls[list[at]].Correlation == correlation {
			*cursor = at
			return list[at]
		}
	}
	at := interval.Gallop(len(list), *cursor, func(i int) bool { return calls[list[i]].Correlation >= correlation })
	*cursor = at
	if at == len(list) || calls[list[at]].Correlation != correlation {
		return noCall
	}
	return list[at]
}

// link gives each op its launch, and marks the calls.
//
// An op and the call that launched it have the same correlation id. But an id means something only in its process,
// two calls can share one, and ops that nothing launched have id 0. So the launch is the process's earliest call with
// the op's id, if that is above 0. In one process:
//
//	call                   id   rows with that id           Launched   Recorded
//	0 cudaLaunchKernel      7   a kernel                    yes        yes
//	1 cuLaunchKernel        7   the same kernel             no         yes
//	2 cudaMemsetAsync       8   an empty memset, dropped    no         yes
//	3 cudaLaunchKernel      9   none                        no         no
//
// The kernel's Launch is 0. Only call 3 has lost its op, and Recorded is what tells it from calls 1 and 2.
func (x *callIndex) link(dropped []launchKey, ids *numbering) {
	x.findLaunches()
	for _, key := range dropped {
		if process, known := ids.processes[key.process]; known {
			x.markRecorded(process, key.correlation)
		}
	}
	if x.mayRepeat {
		x.markRepeats()
	}
}

// findLaunches shares the ops out to the cores. Each marks a launch as it finds it, while the call is in its cache.
// But ops of two parts can have the same launch. So a part marks only the calls that start in its own time, from its
// first op to the next part's, and leaves the others for afterwards. Those are few: what was queued as it began.
func (x *callIndex) findLaunches() {
	t := x.trace
	var lock sync.Mutex
	var unmarked []*Op
	parallel.Split(len(t.Ops), func(from, to int) {
		left := x.findLaunchesOfPart(from, to)
		lock.Lock()
		defer lock.Unlock()
		unmarked = append(unmarked, left...)
	})
	for _, op := range unmarked {
		markLaunch(op, &t.Calls[op.Launch])
	}
}

// findLaunchesOfPart is for the ops with indices [from, to). It returns those whose launch it may not mark.
func (x *callIndex) findLaunchesOfPart(from, to int) (unmarked []*Op) {
	t := x.trace
	own := interval.Span{Start: t.Ops[from].Start, End: interval.Always.End}
	if to < len(t.Ops) {
		own.End = t.Ops[to].Start
	}
	cursors := make([]int, len(t.GPUs)) // a GPU runs its ops nearly in the order of their ids
	for i := from; i < to; i++ {
		op := &t.Ops[i]
		op.Launch = x.findNear(t.GPUs[op.GPU].Process, op.Correlation, &cursors[op.GPU])
		if op.Launch == noCall {
			continue
		}
		if call := &t.Calls[op.Launch]; own.Start <= call.Start && call.Start < own.End {
			markLaunch(op, call)
		} else {
			unmarked = append(unmarked, op)
		}
	}
	return unmarked
}

// markLaunch is for an op and the earliest call with its id.
func markLaunch(op *Op, call *Call) {
	if op.Correlation > 0 {
		call.flags |= callLaunched | callRecorded
	} else {
		call.flags |= callRecorded
		op.Launch = noCall
	}
}

func (x *callIndex) markRecorded(process int32, correlation int64) {
	if call := x.find(process, correlation); call != noCall {
		x.trace.Calls[call].flags |= callRecorded
	}
}

// markRepeats passes Recorded on from the earliest call with an id to the later ones.
func (x *callIndex) markRepeats() {
	calls := x.trace.Calls
	for _, list := range x.processes {
		for i := 1; i < len(list); i++ {
			earlier := &calls[list[i-1]]
			call := &calls[list[i]]
			if call.Correlation == earlier.Correlation {
				call.flags |= earlier.flags & callRecorded
			}
		}
	}
}

func (t *Trace) checkLaunch(op *Op) error {
	if op.Launch == noCall {
		return nil
	}
	if outside(op.Launch, len(t.Calls)) {
		return fmt.Errorf("%w, or -1", badIndex("Launch", op.Launch, "Calls", len(t.Calls)))
	}
	call := &t.Calls[op.Launch]
	if !call.Launched() {
		return fmt.Errorf("has Launch %d, a call that is not marked as Launched; "+
			"use a Call that was loaded as a launch, or set Launch to -1", op.Launch)
	}
	if t.Threads[call.Thread].Process != t.GPUs[op.GPU].Process {
		return fmt.Errorf("has Launch %d, a call of another process than its GPU's; "+
			"give each process an entry of its own in GPUs", op.Launch)
	}
	return nil
}
