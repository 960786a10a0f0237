package timeline

import (
	"github.com/nsysq/nsysq/internal/analysis/comm"
	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/trace"
)

// callLane is a kind of lane that holds one thread's calls.
type callLane struct {
	section section
	title   string
	class   Class
}

var (
	mpiLane  = callLane{mpiSection, "MPI", MPI}
	cudaLane = callLane{cudaSection, "CUDA calls", CUDA}
	osLane   = callLane{osSection, "OS calls", OS}
)

// drawCalls gives lanes to the threads that make most calls. OS calls are drawn only for a thread that has another
// lane: most threads only sleep.
func (b *builder) drawCalls() {
	t := b.Trace
	b.drawCallsOf(b.busiestCallers(t.MPICalls), t.MPICalls, mpiLane)
	if !b.limits.AllCalls {
		return
	}
	b.drawCallsOf(b.busiestCallers(t.Calls), t.Calls, cudaLane)
	hasLane := make([]bool, len(t.Threads))
	for _, lane := range b.Lanes {
		if lane.key.gpu == model.None {
			hasLane[lane.key.owner] = true
		}
	}
	b.drawCallsOf(hasLane, t.OSCalls, osLane)
}

func (b *builder) busiestCallers(calls []trace.Call) []bool {
	counts := make([]int64, len(b.Trace.Threads))
	for i := range calls {
		if b.reachesIntoSelection(&calls[i]) {
			counts[calls[i].Thread]++
		}
	}
	return busiest(counts, b.limits.Threads)
}

func (b *builder) reachesIntoSelection(call *trace.Call) bool {
	if !b.Narrowed {
		return true
	}
	selected := b.Launching(call.Thread)
	next := selected.Seek(0, call.Start)
	return next < len(selected) && selected[next].Start < call.End
}

func (b *builder) drawCallsOf(shown []bool, calls []trace.Call, kind callLane) {
	laneOf := model.Filled(len(shown), model.None)
	drawnUntil := model.Filled(len(shown), interval.Always.Start)
	for i := range calls {
		call := &calls[i]
		thread := call.Thread
		// A call may have several rows, or make other calls.
		isInsideAnother := call.End <= drawnUntil[thread]
		if !shown[thread] || isInsideAnother || !b.reachesIntoSelection(call) {
			continue
		}
		drawnUntil[thread] = call.End
		if laneOf[thread] == model.None {
			laneOf[thread] = b.lane(b.threadKey(thread, kind.section), kind.title, kind.class)
		}
		b.draw(laneOf[thread], Slice{Span: model.CallSpan(call), Name: b.Classes[call.Name].Name, Index: int32(i)})
	}
}

// mpiExtent leaves out MPI's start and end, which are long and tell little.
func mpiExtent(m *model.Model) interval.Span {
	extent := interval.Nothing
	for process := range int32(len(m.Trace.Processes)) {
		if calls := comm.InMPI(m.Facts, process); len(calls) > 0 {
			for _, span := range calls.Intersect(m.SelectedTime(process)) {
				extent = extent.Hull(span)
			}
		}
	}
	return extent
}
