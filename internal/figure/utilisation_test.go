package figure

import (
	"fmt"
	"testing"

	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/table"
)

// windowsOf makes a result whose clock starts at 1 ms.
func windowsOf(rows ...cells) *table.Result {
	const columns = "pid device start_ns end_ns busy_pct kernel_pct copy_pct graph_pct graph_busy_ns"
	t := makeTable("windows", columns, rows...)
	t.Origin = 1 * ms
	return resultOf(t)
}

func twoGPUs() *table.Result {
	return windowsOf(
		cells{7, 0, 1 * ms, 3 * ms, 90.0, 60.0, 30.0, 0.0, 0},
		cells{7, 0, 3 * ms, 5 * ms, nil, nil, nil, nil, 0},
		cells{7, 1, 2 * ms, 7 * ms, 50.0, 10.0, 20.0, 40.0, 2 * ms})
}

func TestUtilisationData(t *testing.T) {
	checkEqual(t, must(readUtilisation(twoGPUs(), testOptions)), &utilisationData{
		gpus: []gpuWindows{
			{gpuID{"", table.Int(7), 0}, []window{
				{Span: interval.Span{Start: 0, End: 2 * ms}, busy: 90, kernels: 60, copies: 30},
				{Span: interval.Span{Start: 2 * ms, End: 4 * ms}},
			}},
			{gpuID{"", table.Int(7), 1}, []window{
				{Span: interval.Span{Start: 1 * ms, End: 6 * ms}, busy: 50, kernels: 10, copies: 20, graphs: 40},
			}},
		},
		extent:    interval.Span{Start: 0, End: 6 * ms},
		scale:     scale{"ms", ms},
		hasGraphs: true,
	})
}

func TestUtilisationDrawing(t *testing.T) {
	checkDrawing(t, must(Utilisation(twoGPUs(), testOptions)), `
		x "Time (ms), GPU 0 of pid 7" 0..6
		y "Share of time (%)" 0..103
		legend paleGrey "Any op"
		legend blue "Kernels"
		legend orange "Copies"
		legend blue "Whole graphs"
		polygon paleGrey 0,90 2,90 2,0 4,0 4,0 0,0
		line blue 0,60 2,60 2,0 4,0
		line orange 0,30 2,30 2,0 4,0
		line blue 0,0 2,0 2,0 4,0
		x "Time (ms), GPU 1 of pid 7" 0..6
		y "Share of time (%)" 0..103
		box paleGrey 1,50 6,0
		line blue 1,10 6,10
		line orange 1,20 6,20
		line blue 1,40 6,40`)
}

func TestUtilisationOfOneGPUWithoutGraphs(t *testing.T) {
	r := windowsOf(cells{7, 0, 1 * ms, 3 * ms, 90.0, 60.0, 30.0, 0.0, 0})
	checkDrawing(t, must(Utilisation(r, testOptions)), `
		x "Time (ms)" 0..2
		y "Share of time (%)" 0..103
		legend paleGrey "Any op"
		legend blue "Kernels"
		legend orange "Copies"
		box paleGrey 0,90 2,0
		line blue 0,60 2,60
		line orange 0,30 2,30`)
}

func TestUtilisationRefusesNineGPUs(t *testing.T) {
	var rows []cells
	for pid := range 9 {
		rows = append(rows, cells{pid, 0, 1 * ms, 3 * ms, 0.0, 0.0, 0.0, 0.0, 0})
	}
	checkEqual(t, len(must(Utilisation(windowsOf(rows[:8]...), testOptions)).charts), 8)
	_, err := Utilisation(windowsOf(rows...), testOptions)
	checkEqual(t, fmt.Sprint(err), "9 GPUs do not fit one figure; choose up to 8 with --pid or --device")
}
