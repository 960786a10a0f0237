package figure

import "testing"

func TestThePathIsAboveItsRanges(t *testing.T) {
	r := resultOf(makeTable("path_ranges", "name gpu_ns copy_ns comm_ns host_ns latency_ns",
		cells{"sync", 0, 1, 30, 2, 0},
		cells{"forward", 10, 0, 0, 3, 4},
		cells{"load", 0, 5, 0, 6, 0}))
	checkEqual(t, must(readPath(r, Options{Top: 2})).rows, []barRow{
		{"Whole path", [][]float64{{10, 6, 30, 11, 4}}},
		{"sync", [][]float64{{0, 1, 30, 2, 0}}},
		{"2 others", [][]float64{{10, 5, 0, 9, 4}}},
	})
}
