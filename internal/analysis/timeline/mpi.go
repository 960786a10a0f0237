package timeline

import (
	"math"

	"github.com/nsysq/nsysq/internal/analysis/comm"
	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/model"
)

// belowRanges is the depth of a thread's MPI calls.
const belowRanges = math.MaxInt32 - 1

// drawMPI gives a lane to the calls of each of the threads that have most.
func (b *builder) drawMPI() {
	t := b.Trace
	counts := make([]int64, len(t.Threads))
	for i := range t.MPICalls {
		counts[t.MPICalls[i].Thread]++
	}
	shown := busiest(counts, b.limits.Threads)
	freeFrom := model.Filled(len(t.Threads), interval.Always.Start)
	for i := range t.MPICalls {
		call := &t.MPICalls[i]
		thread := call.Thread
		selected := b.Launching(thread)
		next := selected.Seek(0, call.Start)
		isSelected := next < len(selected) && selected[next].Start < call.End
		if !shown[thread] || !isSelected || call.Start < freeFrom[thread] { // a call may have several rows
			continue
		}
		freeFrom[thread] = call.End
		key := laneKey{process: b.ProcessOf(thread), gpu: model.None, thread: thread, depth: belowRanges}
		b.draw(b.lane(key, "MPI", MPI), Slice{Span: model.CallSpan(call), Name: t.CallNames[call.Name], Index: int32(i)})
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
