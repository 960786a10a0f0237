package figure

import (
	"testing"

	"github.com/nsysq/nsysq/internal/table"
)

func rangesTable(rows ...cells) *table.Table {
	const columns = "name lost wall_ns cpu_only_ns overlap_ns gpu_only_ns stalled_ns busy_ns span_other_ns span_idle_ns"
	return makeTable("ranges", columns, rows...)
}

var (
	forwardRange = cells{"forward", 0, 10 * ms, 1 * ms, 2 * ms, 3 * ms, 4 * ms, 5 * ms, 6 * ms, 9 * ms}
	loadRange    = cells{"load", 2, 7 * ms, 7 * ms, 0, 0, 0, 1 * ms, 0, 0}
	cpuRange     = cells{"parse", nil, 4000, nil, nil, nil, nil, nil, nil, nil}
)

func TestRangesData(t *testing.T) {
	d := must(readRanges(resultOf(rangesTable(forwardRange, loadRange)), testOptions))
	checkEqual(t, d.scale, scale{"ms", ms})
	checkEqual(t, d.longest, 20*ms) // forward's span: 5 + 6 + 9
	checkEqual(t, d.rows, []barRow{
		{"forward", [][]float64{{1 * ms, 2 * ms, 3 * ms, 4 * ms}, {5 * ms, 6 * ms, 9 * ms}}},
		{"load (too low)", [][]float64{{7 * ms, 0, 0, 0}, {1 * ms, 0, 0}}},
	})
}

func TestRangesDrawing(t *testing.T) {
	checkDrawing(t, must(Ranges(resultOf(rangesTable(forwardRange, loadRange)), testOptions)), `
		x "Wall above, GPU span below (ms)" 0..20.4
		y "" -1.6..0.6
		tick 0 "forward"
		tick -1 "load (too low)"
		legend yellow "CPU only"
		legend 247/241/160 "Overlap"
		legend sky "Waiting for GPU"
		legend 187/225/246 "Stalled"
		legend blue "GPU busy"
		legend 178/206/225 "Other work"
		legend white "Span idle"
		box yellow 0,0 1,0.36
		box 247/241/160 1,0 3,0.36
		box sky 3,0 6,0.36
		box 187/225/246 6,0 10,0.36
		box blue 0,-0.36 5,0
		box 178/206/225 5,-0.36 11,0
		box white 11,-0.36 20,0
		box yellow 0,-1 7,-0.64
		box blue 0,-1.36 1,-1`)
}

func TestRangesKeepsToTopAndUnit(t *testing.T) {
	o := Options{Width: SingleColumn, Top: 1, Unit: "us"}
	checkDrawing(t, must(Ranges(resultOf(rangesTable(loadRange, forwardRange)), o)), `
		x "Wall above, GPU span below (µs)" 0..7140
		y "" -0.6..0.6
		tick 0 "load (too low)"
		legend yellow "CPU only"
		legend blue "GPU busy"
		box yellow 0,0 7000,0.36
		box blue 0,-0.36 1000,0`)
}

func TestRangesShowsOnlyWallTimeIfAnExportHasNoGPUData(t *testing.T) {
	both := table.Stack([]string{"a", "b"}, []*table.Table{rangesTable(forwardRange), rangesTable(cpuRange)})
	checkDrawing(t, must(Ranges(resultOf(both), testOptions)), `
		x "Wall time; GPU time is unknown (ms)" 0..10.2
		y "" -1.6..0.6
		tick 0 "a: forward"
		tick -1 "b: parse"
		box paleGrey 0,-0.36 10,0.36
		box paleGrey 0,-1.36 0.004,-0.64`)
}
