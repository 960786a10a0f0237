package trace

import (
	"math/bits"

	"github.com/nsysq/nsysq/internal/order"
	"github.com/nsysq/nsysq/internal/parallel"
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
	order.Stable(calls, func(a, b *Call) bool {
		switch {
		case a.Start != b.Start:
			return a.Start < b.Start
		case a.End != b.End:
			return a.End < b.End
		case a.Thread != b.Thread:
			return a.Thread < b.Thread
		}
		return a.Name < b.Name
	})
}

// callIndex finds the earliest call with a correlation id in a process. Unlike a map, it keeps
// nearby ids in nearby memory, and ids are looked up almost in order.
type callIndex struct {
	trace *Trace
	heads [][]int32 // per process and bucket, 1 more than the index of a call
	next  []int32   // per call, the same for the next one in its bucket
}

func (x *callIndex) bucket(process int32, correlation int64) *int32 {
	heads := x.heads[process]
	width := bits.TrailingZeros(uint(len(heads)))
	return &heads[(correlation+correlation>>width+correlation>>(2*width))&int64(len(heads)-1)]
}

func (x *callIndex) find(process int32, correlation int64) int32 {
	at := *x.bucket(process, correlation)
	for at != 0 && x.trace.Calls[at-1].Correlation != correlation {
		at = x.next[at-1]
	}
	return at - 1
}

// link finds each op's launch.
func (l *loader) link(processOf map[int64]int32) *callIndex {
	t := l.trace
	counts := make([]uint, len(t.Processes))
	for i := range t.Calls {
		counts[t.Threads[t.Calls[i].Thread].Process]++
	}
	x := &callIndex{trace: t, next: make([]int32, len(t.Calls))}
	for _, n := range counts {
		x.heads = append(x.heads, make([]int32, 1<<bits.Len(n)))
	}
	var repeats []int32 // calls whose id an earlier call has too
	for i := range t.Calls {
		c := &t.Calls[i]
		process := t.Threads[c.Thread].Process
		if x.find(process, c.Correlation) >= 0 {
			repeats = append(repeats, int32(i))
			continue
		}
		head := x.bucket(process, c.Correlation)
		x.next[i], *head = *head, int32(i)+1
	}
	parallel.Split(len(t.Ops), func(from, to int) {
		for i := from; i < to; i++ {
			op := &t.Ops[i]
			op.Launch = x.find(t.GPUs[op.GPU].Process, op.Correlation)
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
			if call := x.find(process, op.correlation); call >= 0 {
				t.Calls[call].flags |= callMatched
			}
		}
	}
	for _, i := range repeats {
		c := &t.Calls[i]
		c.flags |= t.Calls[x.find(t.Threads[c.Thread].Process, c.Correlation)].flags & callMatched
	}
	return x
}
