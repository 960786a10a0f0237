package idle

import (
	"sort"

	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/base/order"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/model/waits"
	"github.com/nsysq/nsysq/trace"
)

// CPUWait is a call in which a thread waited.
type CPUWait struct {
	PID, TID int64
	// For a blocked wait, Duration is only the part with an op running.
	Start, Duration int64
	Kind            waits.Kind
	Call            string
	GPUBusy         int64
	// Range is nil outside all ranges.
	Range *trace.Label
	// Op is the last op of the process to start before the wait ended, if it ran during it, or model.None.
	Op int32

	thread int32
}

// Thread is the time that a thread waited, as a union per kind.
type Thread struct {
	PID, TID                     int64
	Name                         string
	Sync, Copy, Blocked, OS, MPI int64
}

// waitFinder lists the waits that last at least some time.
type waitFinder struct {
	model     *model.Model
	least     int64
	processes []processOps
	waits     []CPUWait
}

// processOps is the work that the threads of one process may be waiting for.
type processOps struct {
	byGPU   [][]int32
	running *interval.Cover
	cursor  interval.Cursor
}

func newWaitFinder(m *model.Model, least int64) *waitFinder {
	processes := make([]processOps, len(m.Trace.Processes))
	for process, running := range m.Running() {
		processes[process].running = running
	}
	for gpu, g := range m.Trace.GPUs {
		process := &processes[g.Process]
		process.byGPU = append(process.byGPU, m.OpsOn(int32(gpu)))
	}
	return &waitFinder{model: m, least: least, processes: processes}
}

// findWaits lists the waits from some length on, the longest first, and gives each thread's totals of all.
func findWaits(m *model.Model, least int64, threadLayers []*layers) ([]CPUWait, []Thread) {
	f := newWaitFinder(m, least)
	f.listCUDACalls()
	mpiWaits, osWaits := f.listBetweenLaunches(threadLayers)
	f.findRanges()
	order.Stable(f.waits, func(a, b *CPUWait) bool { return a.Duration > b.Duration })
	return f.waits, threadTotals(m, mpiWaits, osWaits)
}

func (f *waitFinder) listCUDACalls() {
	calls := f.model.Trace.Calls
	kinds := waits.InCalls(f.model.Facts)
	for i := range calls {
		call := &calls[i]
		if call.End-call.Start >= f.least { // most are too short to be worth classifying
			f.list(call, kinds.Kind(i))
		}
	}
}

// findRanges gives each wait its range, and leaves the waits in order of start.
func (f *waitFinder) findRanges() {
	order.Stable(f.waits, func(a, b *CPUWait) bool { return a.Start < b.Start })
	sweep := model.NewSweep(f.model)
	for i := range f.waits {
		w := &f.waits[i]
		w.Range = f.model.Label(sweep.Owner(model.Point{Time: w.Start, Thread: w.thread}))
	}
}

// threadTotals has a row for each thread that waited in the selected time.
func threadTotals(m *model.Model, mpiWaits, osWaits []interval.Set) []Thread {
	cudaWaits := waits.ByThread(m.Facts)
	var threads []Thread
	for i := range int32(len(m.Trace.Threads)) {
		own := &cudaWaits[i]
		selected := m.Launching(i)
		row := Thread{
			Name:    m.Trace.Threads[i].Name,
			Sync:    lengthIn(own.Sync, selected),
			Copy:    lengthIn(own.Copy, selected),
			Blocked: lengthIn(own.Blocked, selected),
			OS:      lengthIn(osWaits[i], selected),
			MPI:     lengthIn(mpiWaits[i], selected),
		}
		row.PID, row.TID = m.IDs(i)
		if row.Sync+row.Copy+row.Blocked+row.OS+row.MPI > 0 {
			threads = append(threads, row)
		}
	}
	return threads
}

func lengthIn(set, selected interval.Set) int64 {
	if len(selected) == 1 && selected[0] == interval.Always {
		return set.Len()
	}
	return selected.Intersect(set).Len()
}

// list adds the selected part of a call, if it is a wait and long enough.
func (f *waitFinder) list(call *trace.Call, kind waits.Kind) {
	if kind == waits.None || call.End-call.Start < f.least {
		return
	}
	m := f.model
	process := &f.processes[m.ProcessOf(call.Thread)]
	w := CPUWait{Start: call.Start, Kind: kind, Call: m.Classes[call.Name].Name, thread: call.Thread}
	whole := interval.Set{}.Add(model.CallSpan(call))
	for _, part := range whole.Intersect(m.Launching(call.Thread)) {
		if w.Duration == 0 {
			w.Start = part.Start
		}
		w.Duration += part.Len()
		w.GPUBusy += process.running.Within(part, &process.cursor)
	}
	if kind == waits.Blocked {
		w.Duration = w.GPUBusy
	}
	if w.Duration >= max(f.least, 1) {
		w.PID, w.TID = m.IDs(call.Thread)
		w.Op = process.lastOp(m.Trace.Ops, model.CallSpan(call))
		f.waits = append(f.waits, w)
	}
}

// lastOp takes each GPU's last op to start before a wait ended, and gives the latest that ran in it, or model.None.
func (p *processOps) lastOp(all []trace.Op, wait interval.Span) int32 {
	last := int32(model.None)
	for _, ops := range p.byGPU {
		begun := sort.Search(len(ops), func(i int) bool { return all[ops[i]].Start >= wait.End })
		if begun > 0 && all[ops[begun-1]].End > wait.Start {
			last = max(last, ops[begun-1])
		}
	}
	return last
}

// listBetweenLaunches lists the MPI and OS calls that start between their thread's first and last launch,
// and returns their unions per thread. The others are start-up or shut-down, and hold up no work.
func (f *waitFinder) listBetweenLaunches(threadLayers []*layers) (mpiWaits, osWaits []interval.Set) {
	t := f.model.Trace
	mpiWaits = make([]interval.Set, len(t.Threads))
	osWaits = make([]interval.Set, len(t.Threads))
	if len(t.MPICalls)+len(t.OSCalls) == 0 {
		return mpiWaits, osWaits
	}
	between := betweenLaunches(t)
	for i := range t.MPICalls {
		if call := &t.MPICalls[i]; between(call) {
			mpiWaits[call.Thread] = mpiWaits[call.Thread].Add(model.CallSpan(call))
			f.list(call, waits.MPI)
		}
	}
	cursors := make([][CauseCount]int, len(t.Threads))
	for i := range t.OSCalls {
		call := &t.OSCalls[i]
		if between(call) && !threadLayers[call.Thread].inLibraryCall(call, &cursors[call.Thread]) {
			osWaits[call.Thread] = osWaits[call.Thread].Add(model.CallSpan(call))
			f.list(call, waits.OS)
		}
	}
	return mpiWaits, osWaits
}

// betweenLaunches tells whether a call starts from its thread's first launch on, and before its last.
func betweenLaunches(t *trace.Trace) func(call *trace.Call) bool {
	spans := model.Filled(len(t.Threads), interval.Nothing)
	for i := range t.Calls {
		if call := &t.Calls[i]; call.Launched() {
			spans[call.Thread] = spans[call.Thread].Hull(interval.Span{Start: call.Start, End: call.Start})
		}
	}
	return func(call *trace.Call) bool {
		return spans[call.Thread].Start <= call.Start && call.Start < spans[call.Thread].End
	}
}

// libraryCauses are those of being in a CUDA or MPI call, which make OS calls of their own.
var libraryCauses = append([]Cause{MPI}, cudaCauses...)

// inLibraryCall reports whether an OS call overlaps a CUDA or MPI call.
func (l *layers) inLibraryCall(call *trace.Call, cursors *[CauseCount]int) bool {
	for _, cause := range libraryCauses {
		layer := l.fits[cause]
		cursors[cause] = layer.Seek(cursors[cause], call.Start)
		if at := cursors[cause]; at < len(layer) && layer[at].Start < call.End {
			return true
		}
	}
	return false
}
