package figure

import (
	"testing"

	"gonum.org/v1/plot"

	"github.com/nsysq/nsysq/internal/table"
)

func sweepOf(rows ...cells) *table.Result {
	t := makeTable("sweep", "param value median_ns ci_low_ns ci_high_ns throughput busy_pct", rows...)
	t.Columns[t.Index("throughput")].Title = "batch/s"
	return resultOf(t)
}

func batchSweep() *table.Result {
	return sweepOf(
		cells{"batch", 2, 4 * ms, nil, nil, 500.0, 40.0},
		cells{"batch", 4, nil, nil, nil, nil, nil},
		cells{"batch", 12, 8 * ms, 7 * ms, 10 * ms, 1500.0, 80.0})
}

func TestSweepData(t *testing.T) {
	checkEqual(t, must(readSweep(batchSweep(), Options{Width: testOptions.Width, Metric: "period"})), &sweepData{
		axis:     "batch",
		settings: []setting{{"2", 2}, {"12", 12}},
		measures: []measure{
			{
				axis:     "Time per step (ms)",
				scale:    scale{"ms", ms},
				top:      10 * ms,
				readings: []reading{{4 * ms, nil}, {8 * ms, &bounds{7 * ms, 10 * ms}}},
			},
			{axis: "batch per second", scale: unscaled, top: 1500, readings: []reading{{500, nil}, {1500, nil}}},
			{axis: "GPU busy (%)", scale: unscaled, top: 100, readings: []reading{{40, nil}, {80, nil}}},
		},
	})
}

func TestSweepDrawing(t *testing.T) {
	checkDrawing(t, must(Sweep(batchSweep(), Options{Width: testOptions.Width, Metric: "period"})), `
		x "batch" 1.5..12.5
		tick 2 "2"
		tick 12 "12"
		y "Time per step (ms)" 0..10.8
		line black 12,7 12,10
		line blue 2,4 12,8
		disc blue 2,4
		disc blue 12,8
		x "batch" 1.5..12.5
		tick 2 "2"
		tick 12 "12"
		y "batch per second" 0..1620
		line blue 2,500 12,1500
		disc blue 2,500
		disc blue 12,1500
		x "batch" 1.5..12.5
		tick 2 "2"
		tick 12 "12"
		y "GPU busy (%)" 0..108
		line blue 2,40 12,80
		disc blue 2,40
		disc blue 12,80`)
}

func TestWideSweepIsLogarithmicAndLeavesOutUnknownMeasures(t *testing.T) {
	r := sweepOf(
		cells{"n", 0.5, 3000, nil, nil, nil, 10.0},
		cells{"n", 8, 5000, nil, nil, nil, nil})
	checkDrawing(t, must(Sweep(r, Options{Width: SingleColumn, Metric: "wall"})), `
		x "n (log scale)" -1.2..3.2
		tick -1 "0.5"
		tick 3 "8"
		y "wall/step (µs)" 0..5.4
		line blue -1,3 3,5
		disc blue -1,3
		disc blue 3,5`)
}

func TestSweepLabelsOnlyValuesWithRoom(t *testing.T) {
	d := &sweepData{settings: []setting{{"0", 0}, {"1", 1}, {"50", 50}}}
	// A unit takes 2 points, which is less than a digit.
	checkEqual(t, d.ticks(50, 100), plot.ConstantTicks{{Value: 0, Label: "0"}, {Value: 50, Label: "50"}})
}
