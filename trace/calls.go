package trace

import (
	"github.com/nsysq/nsysq/internal/base/huge"
	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/base/order"
	"github.com/nsysq/nsysq/internal/base/parallel"
)

const (
	wrapperClass = 67
	osCallClass  = 27
)

func (l *loader) planCalls() func() error {
	declarations := "start end globalTid nameId correlationId returnValue? eventClass?"
	backtraces := l.Parts&Backtraces != 0
	if backtraces {
		declarations += " callchainId?"
	}
	s := l.plan("CUPTI_ACTIVITY_KIND_RUNTIME", declarations)
	return func() (err error) {
		l.trace.Calls, err = collect(l, s, func() decoder[Call] {
			threads, names := newCache(&l.threads), newCache(&l.callNames)
			return func(r row, call *Call) bool {
				if backtraces && !isNull(&r[7]) {
					l.lock.Lock()
					l.wrappers = append(l.wrappers, wrapper{r[0].Int, r[1].Int, r[4].Int, r[7].Int, threads.id(r[2].Int, r[2].Int)})
					l.lock.Unlock()
				}
				if r[6].Int == wrapperClass || !l.timed(r, 0) {
					return false
				}
				*call = Call{Start: r[0].Int, End: r[1].Int, Correlation: r[4].Int,
					Thread: threads.id(r[2].Int, r[2].Int), Name: uint16(names.id(r[3].Int, r[3].Int))}
				if r[5].Int != 0 {
					call.flags = callFailed
				}
				return true
			}
		})
		return err
	}
}

func (l *loader) planOSCalls() func() error {
	if l.Parts&OSCalls == 0 {
		return skip
	}
	s := l.plan("OSRT_API", "start end globalTid nameId eventClass?")
	return func() (err error) {
		l.trace.OSCalls, err = collect(l, s, func() decoder[Call] {
			threads, names := newCache(&l.threads), newCache(&l.callNames)
			return func(r row, call *Call) bool {
				marker := r[2].Int&(1<<idBits-1) == 0 || intOr(&r[4], osCallClass) != osCallClass
				if marker || !l.timed(r, 0) {
					return false
				}
				*call = Call{Start: r[0].Int, End: r[1].Int, Thread: threads.id(r[2].Int, r[2].Int), Name: uint16(names.id(r[3].Int, r[3].Int))}
				return true
			}
		})
		return err
	}
}

func finishCalls(calls []Call, threadOf, nameOf []int32) {
	for i := range calls {
		c := &calls[i]
		c.Thread, c.Name = threadOf[c.Thread], uint16(nameOf[c.Name])
	}
	sortCalls(calls)
}

func sortCalls(calls []Call) {
	order.Stable(calls, func(a, b *Call) bool {
		switch {
		case a.Start != b.Start:
			return a.Start < b.Start
		case a.End != b.End:
			return a.End < b.End
		case a.Thread != b.Thread:
			return a.Thread < b.Thread
		}
		return a.Correlation < b.Correlation || a.Correlation == b.Correlation && a.Name < b.Name
	})
}

// callIndex lists each process's calls by correlation id, and equal ids by time. Ids rise almost
// as time does, so it is quicker to build and to search than a map.
type callIndex struct {
	trace     *Trace
	processes [][]int32
	mayRepeat bool
}

// find returns the earliest call with that id, or -1. The cursor makes nearby ids quick.
func (x *callIndex) find(process int32, correlation int64, cursor *int) int32 {
	list, calls := x.processes[process], x.trace.Calls
	*cursor = interval.Gallop(len(list), *cursor, func(i int) bool { return calls[list[i]].Correlation >= correlation })
	if *cursor == len(list) || calls[list[*cursor]].Correlation != correlation {
		return -1
	}
	return list[*cursor]
}

func indexCalls(t *Trace) *callIndex {
	counts := make([]int, len(t.Processes))
	for i := range t.Calls {
		counts[t.Threads[t.Calls[i].Thread].Process]++
	}
	x := &callIndex{trace: t}
	for _, n := range counts {
		x.processes = append(x.processes, huge.Make[int32](0, n))
	}
	last, shuffled := make([]int64, len(counts)), make([]bool, len(counts))
	for i := range t.Calls {
		c := &t.Calls[i]
		process := t.Threads[c.Thread].Process
		if c.Correlation <= last[process] {
			shuffled[process], x.mayRepeat = true, true
		}
		x.processes[process], last[process] = append(x.processes[process], int32(i)), c.Correlation
	}
	for process, list := range x.processes {
		if shuffled[process] {
			order.Stable(list, func(a, b *int32) bool { return t.Calls[*a].Correlation < t.Calls[*b].Correlation })
		}
	}
	return x
}

// link finds each op's launch.
func (l *loader) link(x *callIndex, processOf map[int64]int32) {
	t := l.trace
	parallel.Split(len(t.Ops), func(from, to int) {
		cursors := make([]int, len(t.GPUs))
		for i := from; i < to; i++ {
			op := &t.Ops[i]
			op.Launch = x.find(t.GPUs[op.GPU].Process, op.Correlation, &cursors[op.GPU])
		}
	})
	for i := range t.Ops {
		switch op := &t.Ops[i]; {
		case op.Launch < 0:
		case op.Correlation > 0:
			t.Calls[op.Launch].flags |= callLaunched | callMatched
		default:
			t.Calls[op.Launch].flags |= callMatched
			op.Launch = -1
		}
	}
	for _, op := range l.droppedOps {
		if process, ok := processOf[op.process]; ok {
			if call := x.find(process, op.correlation, new(int)); call >= 0 {
				t.Calls[call].flags |= callMatched
			}
		}
	}
	for _, list := range x.processes {
		for k := 1; x.mayRepeat && k < len(list); k++ {
			if before, c := &t.Calls[list[k-1]], &t.Calls[list[k]]; c.Correlation == before.Correlation {
				c.flags |= before.flags & callMatched
			}
		}
	}
}
