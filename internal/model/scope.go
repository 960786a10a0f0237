package model

import (
	"slices"

	"github.com/nsysq/nsysq/trace"
)

// Scope says from which threads a range admits launches.
type Scope uint8

// The scopes.
const (
	// Auto admits a range's own thread and, for a range of the host thread, the helpers.
	Auto Scope = iota
	// Thread admits only its own thread.
	Thread
	// Process admits every thread of its process.
	Process
)

// Scopes lists them all.
var Scopes = []Scope{Auto, Thread, Process}

func (s Scope) String() string {
	return [...]string{Auto: "auto", Thread: "thread", Process: "process"}[s]
}

// Lender is the host thread whose ranges admit this thread's launches and waits too, or None.
func (f *Facts) Lender(thread int32) int32 { return f.lenders[thread] }

func findLenders(f *Facts) []int32 {
	lenders := Filled(len(f.Trace.Threads), int32(None))
	for thread := range int32(len(lenders)) {
		if f.Helpers[thread] && f.Scope != Thread {
			lenders[thread] = f.Host(f.ProcessOf(thread))
		}
	}
	return lenders
}

// Host is a process's main thread, or None: of those that are no helpers, the one that launched most code.
func (f *Facts) Host(process int32) int32 { return hostsOf(f)[process] }

var hostsOf = PerTrace(findHosts)

func findHosts(f *Facts) []int32 {
	t := f.Trace
	launches := launchCountsOf(f)
	hosts := Filled(len(t.Processes), int32(None))
	consider := func(thread int32) {
		host := &hosts[f.ProcessOf(thread)]
		if !f.Helpers[thread] && (*host == None || launches[thread] > launches[*host]) {
			*host = thread
		}
	}
	for thread := range int32(len(t.Threads)) {
		if launches[thread] > 0 {
			consider(thread)
		}
	}

	// Where helpers made every launch, any thread with an event will do. Only then is a pass over all events needed.
	var helpedProcesses []int32
	for thread := range int32(len(t.Threads)) {
		if f.Helpers[thread] {
			helpedProcesses = append(helpedProcesses, f.ProcessOf(thread))
		}
	}
	if slices.ContainsFunc(helpedProcesses, func(process int32) bool { return hosts[process] == None }) {
		for thread, active := range activeThreads(t) {
			if active {
				consider(int32(thread))
			}
		}
	}
	return hosts
}

// Launchers marks the threads that launch a kernel or graph.
func (f *Facts) Launchers() []bool {
	launchers := make([]bool, len(f.Trace.Threads))
	for thread, count := range launchCountsOf(f) {
		launchers[thread] = count > 0
	}
	return launchers
}

// IsMain reports whether a thread is the one that its process began with. Only Linux shows that, by its id.
func (f *Facts) IsMain(thread int32) bool {
	pid, tid := f.IDs(thread)
	return pid == tid
}

var launchCountsOf = PerTrace(countLaunches)

// countLaunches counts each thread's kernels and graphs.
func countLaunches(f *Facts) []int {
	t := f.Trace
	launches := make([]int, len(t.Threads))
	for i := range t.Ops {
		op := &t.Ops[i]
		if op.Launch != None && Computes(op) {
			launches[t.Calls[op.Launch].Thread]++
		}
	}
	return launches
}

// activeThreads marks those with a CUDA call or a range.
func activeThreads(t *trace.Trace) []bool {
	active := make([]bool, len(t.Threads))
	for i := range t.Calls {
		active[t.Calls[i].Thread] = true
	}
	ranges := t.RangeList()
	for i := range ranges.Len() {
		active[ranges.At(i).Thread()] = true
	}
	return active
}
