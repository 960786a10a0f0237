package figure

import (
	"testing"

	"github.com/nsysq/nsysq/internal/table"
)

func idleTables() (gpus, causes *table.Table) {
	gpus = makeTable("gpus", "launch_ns host_ns")
	causes = makeTable("causes", "cause idle_ns", cells{"host", 6000}, cells{"launch", 3000})
	return gpus, causes
}

func TestIdleByCauseShowsEveryCause(t *testing.T) {
	r := resultOf(idleTables())
	o := Options{Width: SingleColumn, Top: 1}
	checkEqual(t, must(readIdle(r, o)).rows, []barRow{{"HOST", [][]float64{{6000}}}, {"LAUNCH", [][]float64{{3000}}}})
	checkDrawing(t, must(Idle(r, o)), `
		x "GPU idle time (µs)" 0..6.12
		y "" -1.6..0.6
		tick 0 "HOST"
		tick -1 "LAUNCH"
		box blue 0,-0.36 6,0.36
		box blue 0,-1.36 3,-0.64`)
}

func TestIdleByCauseNamesTheExports(t *testing.T) {
	gpus, causes := idleTables()
	causes = table.Stack([]string{"a", "b"}, []*table.Table{causes, causes})
	var labels []string
	for _, row := range must(readIdle(resultOf(gpus, causes), testOptions)).rows {
		labels = append(labels, row.label)
	}
	checkEqual(t, labels, []string{"a: HOST", "a: LAUNCH", "b: HOST", "b: LAUNCH"})
}

func TestIdleByRangeStacksEachCauseOnce(t *testing.T) {
	gpus, causes := idleTables()
	causes = table.Stack([]string{"a", "b"}, []*table.Table{causes, causes})
	ranges := makeTable("idle_ranges", "name launch_ns host_ns",
		cells{"step", 1000, 4000},
		cells{nil, 2000, nil},
		cells{"past the top", 0, 1000})
	r := resultOf(gpus, causes, ranges)
	o := Options{Width: SingleColumn, Top: 2}
	checkEqual(t, must(readIdle(r, o)).rows, []barRow{
		{"step", [][]float64{{4000, 1000}}},
		{"(no range)", [][]float64{{0, 2000}}},
	})
	checkDrawing(t, must(Idle(r, o)), `
		x "GPU idle time (µs)" 0..5.1
		y "" -1.6..0.6
		tick 0 "step"
		tick -1 "(no range)"
		legend blue "HOST"
		legend orange "LAUNCH"
		box blue 0,-0.36 4,0.36
		box orange 4,-0.36 5,0.36
		box orange 0,-1.36 2,-0.64`)
}
