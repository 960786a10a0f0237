package model

import (
	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/trace"
)

// AllKinds are the kinds of op, in the order of their values.
var AllKinds = [...]trace.OpKind{trace.Kernel, trace.Memcpy, trace.Memset, trace.Graph}

// ByKind is nanoseconds for each kind of op.
type ByKind [len(AllKinds)]int64

// Sum is the time of all kinds.
func (b *ByKind) Sum() int64 {
	var sum int64
	for _, ns := range b {
		sum += ns
	}
	return sum
}

// Point is a time on a thread.
type Point struct {
	Time   int64
	Thread int32
}

// OpSpan is the time in which an op ran.
func OpSpan(op *trace.Op) interval.Span { return interval.Span{Start: op.Start, End: op.End} }

// Computes reports whether an op runs code: it is a kernel or a whole graph.
func Computes(op *trace.Op) bool { return op.Kind == trace.Kernel || op.Kind == trace.Graph }

// CallSpan is the time of a call.
func CallSpan(c *trace.Call) interval.Span { return interval.Span{Start: c.Start, End: c.End} }

// RangeSpan is the time in which a range was open.
func RangeSpan(r trace.Range) interval.Span { return interval.Span{Start: r.Start, End: r.End} }

// ProcessOf is the index of a thread's process.
func (f *Facts) ProcessOf(thread int32) int32 { return f.Trace.Threads[thread].Process }

// ThreadsOf lists those of a process, in rising order.
func (f *Facts) ThreadsOf(process int32) []int32 { return threadsByProcess(f).lists[process] }

// processThreads has each process's threads, and each thread's place among those of its process.
type processThreads struct {
	lists  [][]int32
	places []int32
}

var threadsByProcess = PerTrace(func(f *Facts) *processThreads {
	all := &processThreads{lists: make([][]int32, len(f.Trace.Processes))}
	for thread := range int32(len(f.Trace.Threads)) {
		own := &all.lists[f.ProcessOf(thread)]
		all.places = append(all.places, int32(len(*own)))
		*own = append(*own, thread)
	}
	return all
})

// PID is the operating system's id of the process with that index.
func (f *Facts) PID(process int32) int64 { return f.Trace.Processes[process].PID }

// IDs are the operating system's ids of the thread with that index.
func (f *Facts) IDs(thread int32) (pid, tid int64) {
	return f.PID(f.ProcessOf(thread)), f.Trace.Threads[thread].TID
}

// HasOps is false for an export in which all that depends on ops is unknown.
func (f *Facts) HasOps() bool { return len(f.Trace.Ops) > 0 }

// Launch is where an op counts as launched. Its thread is None if that is unknown.
func (f *Facts) Launch(op int) Point {
	if f.Moved(op) {
		return f.moved[op]
	}
	call := f.Trace.Ops[op].Launch
	if call == None {
		return Point{Thread: None}
	}
	return Point{f.Trace.Calls[call].Start, f.Trace.Calls[call].Thread}
}

// Moved reports whether [Hints] put the op with that index elsewhere than at its launch call.
func (f *Facts) Moved(op int) bool { return f.moved != nil && f.moved[op].Thread != None }
