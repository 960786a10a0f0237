package figure

import (
	"testing"

	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/table"
)

// slicesOf makes a result whose clock starts at 10 ms.
func slicesOf(rows ...cells) *table.Result {
	t := makeTable("slices", "lane group title class name start_ns end_ns filled_pct", rows...)
	t.Origin = 10 * ms
	return resultOf(t)
}

func fourLanes() *table.Result {
	return slicesOf(
		cells{0, "main", "ranges", "range", "step", 11 * ms, 21 * ms, 100.0},
		cells{1, "main", "ranges", "range", "tiny", 12 * ms, 12*ms + 1000, 100.0},
		cells{2, "GPU 0", "kernels", "kernel", "gemm", 13 * ms, 15 * ms, 100.0},
		cells{2, "GPU 0", "kernels", "kernel", nil, 18 * ms, 19 * ms, 25.0},
		cells{3, "GPU 0", "idle", "gap", "launch", 15 * ms, 18 * ms, 10.0},
		cells{3, "GPU 0", "idle", "gap", "host", 19 * ms, 20 * ms, 100.0})
}

func TestTimelineData(t *testing.T) {
	span := func(start, end int64) interval.Span { return interval.Span{Start: start, End: end} }
	checkEqual(t, must(readTimeline(fourLanes(), testOptions)), &timelineData{
		lanes: []string{"main ranges", "", "GPU 0 kernels", "GPU 0 idle"},
		slices: []timeSlice{
			{Span: span(1*ms, 11*ms), lane: 0, class: rangeClass, name: "step", filled: 100},
			{Span: span(2*ms, 2*ms+1000), lane: 1, class: rangeClass, name: "tiny", filled: 100},
			{Span: span(3*ms, 5*ms), lane: 2, class: kernelClass, name: "gemm", filled: 100},
			{Span: span(8*ms, 9*ms), lane: 2, class: kernelClass, filled: 25},
			{Span: span(5*ms, 8*ms), lane: 3, class: gapClass, name: "launch", filled: 10},
			{Span: span(9*ms, 10*ms), lane: 3, class: gapClass, name: "host", filled: 100},
		},
		causes: []string{"host", "launch"}, // 1 ms, and a tenth of 3 ms
		extent: span(1*ms, 11*ms),
		scale:  scale{"ms", ms},
	})
}

func TestTimelineDrawing(t *testing.T) {
	// A lane is 0.84 high, so the bin that is a quarter full is 0.21.
	checkDrawing(t, must(Timeline(fourLanes(), testOptions)), `
		x "Time (ms)" 1..11
		y "" -3.6..0.6
		tick 0 "main ranges"
		tick -2 "GPU 0 kernels"
		tick -3 "GPU 0 idle"
		legend yellow "Idle: host"
		legend vermillion "Idle: launch"
		box paleGrey 1,-0.42 11,0.42
		text "step"
		box grey 2,-1.42 2.001,-0.58
		box blue 3,-2.42 5,-1.58
		box blue 8,-2.42 9,-2.21
		box vermillion 5,-3.42 8,-2.58
		box yellow 9,-3.42 10,-2.58`)
}

func TestTimelineGivesEachCauseItsFill(t *testing.T) {
	var rows []cells
	for i, cause := range []string{"host", "os", "mpi", "wait", "load"} {
		rows = append(rows, cells{0, "GPU", "idle", "gap", cause, (10 + i) * ms, (11 + i) * ms, 100.0})
	}
	checkDrawing(t, must(Timeline(slicesOf(rows...), testOptions)), `
		x "Time (ms)" 0..5
		y "" -0.6..0.6
		tick 0 "GPU idle"
		legend yellow "Idle: host"
		legend green "Idle: os"
		legend 232/194/215 "Idle: mpi"
		legend sky "Idle: wait"
		legend 242/206/178 "Idle: load"
		box yellow 0,-0.42 1,0.42
		box green 1,-0.42 2,0.42
		box 232/194/215 2,-0.42 3,0.42
		box sky 3,-0.42 4,0.42
		box 242/206/178 4,-0.42 5,0.42`)
}
