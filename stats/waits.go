package stats

import (
	"sort"

	"github.com/nsysq/nsysq/internal/interval"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/order"
	"github.com/nsysq/nsysq/trace"
)

// CPUWait is a call in which a thread waited.
type CPUWait struct {
	PID, TID int64
	// For kind "blocked", Duration is only the part with an op running.
	Start, Duration int64
	// Kind is "sync", "copy", "blocked" or "os".
	Kind, Call string
	GPUBusy    int64
	// Range is nil outside all ranges.
	Range *trace.Label
	// Op is the index of the last op of the process to start before the wait ended, if it ran during it, or -1.
	Op int32

	thread int32
}

// Thread is the time that a thread waited, as a union per kind. OS is known only if its cause is recorded.
type Thread struct {
	PID, TID                int64
	Name                    string
	Sync, Copy, Blocked, OS int64
}

type waitFinder struct {
	*model.Model
	least   int64
	cursors []interval.Cursor // per process
	gpus    [][]int32
	waits   []CPUWait
}

func findWaits(m *model.Model, least int64, threadLayers []*layers) ([]CPUWait, []Thread) {
	t := m.Trace
	f := &waitFinder{Model: m, least: least, cursors: make([]interval.Cursor, len(t.Processes)), gpus: make([][]int32, len(t.Processes))}
	for gpu, g := range t.GPUs {
		f.gpus[g.Process] = append(f.gpus[g.Process], int32(gpu))
	}
	for i := range t.Calls {
		if c := &t.Calls[i]; c.End-c.Start >= least {
			f.list(c, m.WaitKind(i))
		}
	}
	osWaits := f.listOS(threadLayers)
	order.Stable(f.waits, func(a, b *CPUWait) bool { return a.Start < b.Start })
	sweep := m.NewSweep()
	for i := range f.waits {
		w := &f.waits[i]
		w.Range = m.Label(sweep.Owner(model.Point{Time: w.Start, Thread: w.thread}))
	}
	order.Stable(f.waits, func(a, b *CPUWait) bool { return a.Duration > b.Duration })

	var threads []Thread
	for i := range int32(len(t.Threads)) {
		waits, selected := m.Waits(i), m.Launching(i)
		row := Thread{Name: t.Threads[i].Name, Sync: lengthIn(waits.Sync, selected), Copy: lengthIn(waits.Copy, selected),
			Blocked: lengthIn(waits.Blocked, selected), OS: lengthIn(osWaits[i], selected)}
		if row.PID, row.TID = m.IDs(i); row.Sync+row.Copy+row.Blocked+row.OS > 0 {
			threads = append(threads, row)
		}
	}
	return f.waits, threads
}

func lengthIn(set, selected interval.Set) int64 {
	if len(selected) == 1 && selected[0] == interval.Always {
		return set.Len()
	}
	return selected.Intersect(set).Len()
}

// list adds the selected part of a call, if it is a wait and long enough.
func (f *waitFinder) list(c *trace.Call, kind model.WaitKind) {
	if kind == model.NoWait {
		return
	}
	process := f.ProcessOf(c.Thread)
	w := CPUWait{Start: c.Start, Kind: kind.String(), Call: f.Classes[c.Name].Name, thread: c.Thread}
	for _, part := range (interval.Set{}).Add(model.CallSpan(c)).Intersect(f.Launching(c.Thread)) {
		if w.Duration == 0 {
			w.Start = part.Start
		}
		w.Duration, w.GPUBusy = w.Duration+part.Len(), w.GPUBusy+f.Running(process).Within(part, &f.cursors[process])
	}
	if kind == model.BlockedWait {
		w.Duration = w.GPUBusy
	}
	if w.Duration >= max(f.least, 1) {
		w.PID, w.TID = f.IDs(c.Thread)
		w.Op = f.lastOp(process, model.CallSpan(c))
		f.waits = append(f.waits, w)
	}
}

func (f *waitFinder) lastOp(process int32, wait interval.Span) int32 {
	all, last := f.Trace.Ops, int32(model.None)
	for _, gpu := range f.gpus[process] {
		ops := f.OpsOn(gpu)
		if i := sort.Search(len(ops), func(i int) bool { return all[ops[i]].Start >= wait.End }) - 1; i >= 0 && all[ops[i]].End > wait.Start {
			last = max(last, ops[i])
		}
	}
	return last
}

// listOS lists the OS calls between a thread's first and last launch and outside its CUDA calls,
// and returns their union per thread.
func (f *waitFinder) listOS(threadLayers []*layers) []interval.Set {
	t := f.Trace
	unions := make([]interval.Set, len(t.Threads))
	if len(t.OSCalls) == 0 {
		return unions
	}
	launches, seen := make([]interval.Span, len(t.Threads)), make([]bool, len(t.Threads))
	for i := range t.Calls {
		if c := &t.Calls[i]; c.Launched() {
			if launches[c.Thread].End = c.Start; !seen[c.Thread] {
				launches[c.Thread].Start, seen[c.Thread] = c.Start, true
			}
		}
	}
	cursors := make([][causeCount]int, len(t.Threads))
	inCall := func(c *trace.Call) bool {
		for cause := Wait; cause <= API; cause++ {
			set, at := threadLayers[c.Thread][cause], &cursors[c.Thread][cause]
			if *at = set.Seek(*at, c.Start); *at < len(set) && set[*at].Start < c.End {
				return true
			}
		}
		return false
	}
	for i := range t.OSCalls {
		if c := &t.OSCalls[i]; c.Start >= launches[c.Thread].Start && c.Start < launches[c.Thread].End && !inCall(c) {
			if unions[c.Thread] = unions[c.Thread].Add(model.CallSpan(c)); c.End-c.Start >= f.least {
				f.list(c, model.OSWait)
			}
		}
	}
	return unions
}
