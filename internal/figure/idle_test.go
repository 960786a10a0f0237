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
	checkEqual(t, must(readIdle(r, o)).rows, []barRow{
		{"HOST", [][]float64{{6000, 0}}},
		{"LAUNCH", [][]float64{{0, 3000}}},
	})
	checkDrawing(t, must(Idle(r, o)), `
		x "GPU idle time (µs)" 0..6.12
		y "" -1.6..0.6
		tick 0 "HOST"
		tick -1 "LAUNCH"
		box yellow 0,-0.36 6,0.36
		box vermillion 0,-1.36 3,-0.64`)
}

func TestIdleOfSeveralExportsHasABarForEach(t *testing.T) {
	gpus, causes := idleTables()
	others := makeTable("causes", "cause idle_ns", cells{"launch", 500})
	causes = table.Stack([]string{"a", "b"}, []*table.Table{causes, others})
	checkEqual(t, must(readIdle(resultOf(gpus, causes), testOptions)).rows, []barRow{
		{"a", [][]float64{{6000, 3000}}},
		{"b", [][]float64{{0, 500}}},
	})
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
		legend yellow "HOST"
		legend vermillion "LAUNCH"
		box yellow 0,-0.36 4,0.36
		box vermillion 4,-0.36 5,0.36
		box vermillion 0,-1.36 2,-0.64`)
}
