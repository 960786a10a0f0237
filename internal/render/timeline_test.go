package render

import (
	"strings"
	"testing"

	"github.com/nsysq/nsysq/internal/table"
)

func slicesTable(rows ...cells) *table.Table {
	var columns []table.Column
	for _, name := range strings.Fields("lane group title class name start_ns end_ns filled_pct") {
		columns = append(columns, table.Column{Name: name})
	}
	return makeTable(columns, rows...)
}

func TestTimeline(t *testing.T) {
	// The window is 320 ns in 32 cells, so a cell is 10 ns.
	rows := slicesTable(
		cells{0, "main", "ranges", "range", "step", 1000, 1320, 100.0},
		cells{1, "main", "ranges", "range", "forward", 1000, 1060, 100.0},
		cells{1, "main", "ranges", "range", "short", 1100, 1120, 100.0},
		cells{2, "GPU 0", "kernels", "kernel", "gemm", 1020, 1055, 100.0},
		cells{2, "GPU 0", "kernels", "kernel", nil, 1100, 1110, 10.0},
		cells{2, "GPU 0", "kernels", "kernel", nil, 1110, 1120, 70.0},
		cells{3, "GPU 0", "idle", "gap", "host", 1060, 1083, 100.0},
		cells{3, "GPU 0", "idle", "gap", "launch", 1083, 1100, 100.0},
		cells{3, "GPU 0", "idle", "gap", "os", 1120, 1122, 100.0})
	checkText(t, Timeline(rows, 1000, 44, false), `
            |0 ns               |200 ns
main
  ranges    [step──────────────────────────]
            [forw]    ██
GPU 0
  kernels     ███▒    ░▓
  idle            hhll  ·

A column is 10 ns. ░▒▓█ is how much of it is
filled. Mostly idle, by cause: h host, l
launch; · is partly idle.
`)
}

func TestTimelineOfNothingIsEmpty(t *testing.T) {
	checkText(t, Timeline(slicesTable(), 0, 80, false), "")
}

func TestRulerMarksRoundTimesInsideTheWindow(t *testing.T) {
	// From 1.25 ms to 2.85 ms at 25 µs a cell, the ticks fall in cells 10, 30 and 50.
	want := spaces(10) + "|1.5 ms" + spaces(13) + "|2.0 ms" + spaces(13) + "|2.5 ms"
	checkText(t, ruler(1_250_000, 1_600_000, 64), want)
}

func TestLabelsDoNotOverwriteEachOther(t *testing.T) {
	lane := newTextLane(timeSlice{class: "range"}, 10)
	lane.add(0, 5, 1, "漢字")
	lane.add(4, 10, 1, "second")
	checkText(t, lane.String(), "[漢─]█████")
}
