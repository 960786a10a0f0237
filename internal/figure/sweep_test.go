package figure

import (
	"strings"
	"testing"

	"gonum.org/v1/plot"

	"github.com/nsysq/nsysq/internal/table"
)

func sweepOf(rows ...cells) *table.Result {
	return resultOf(makeTable("sweep", "param value median_ns ci_low_ns ci_high_ns throughput busy_pct", rows...))
}

var batchOptions = Options{Width: DoubleColumn, Metric: "period", HasItems: true}

func batchSweep() *table.Result {
	return sweepOf(
		cells{"batch", 2, 4 * ms, nil, nil, 500.0, 40.0},
		cells{"batch", 4, nil, nil, nil, nil, nil},
		cells{"batch", 12, 8 * ms, 7 * ms, 10 * ms, 1500.0, 80.0})
}

func TestSweepData(t *testing.T) {
	checkEqual(t, must(readSweep(batchSweep(), batchOptions)), &sweepData{
		axis:     "batch",
		settings: []setting{{"2", 2}, {"12", 12}},
		measures: []measure{
			{
				axis:     "Time per step (ms)",
				scale:    scale{"ms", ms},
				bottom:   4 * ms,
				top:      10 * ms,
				readings: []reading{{4 * ms, nil}, {8 * ms, &bounds{7 * ms, 10 * ms}}},
			},
			{axis: "Items/s", scale: unscaled, bottom: 500, top: 1500,
				readings: []reading{{500, nil}, {1500, nil}}},
			{axis: "GPU busy (%)", scale: unscaled, bottom: 40, top: 100, readings: []reading{{40, nil}, {80, nil}}},
		},
	})
}

func TestSweepDrawing(t *testing.T) {
	checkDrawing(t, must(Sweep(batchSweep(), batchOptions)), `
		x "" 1.5..12.5
		tick 2 "2"
		tick 12 "12"
		y "Time per step (ms)" 0..10.8
		line black 12,7 12,10
		line black 2,4 12,8
		disc black 2,4
		disc black 12,8
		x "" 1.5..12.5
		tick 2 "2"
		tick 12 "12"
		y "Items/s" 0..1620
		line black 2,500 12,1500
		disc black 2,500
		disc black 12,1500
		x "batch" 1.5..12.5
		tick 2 "2"
		tick 12 "12"
		y "GPU busy (%)" 0..108
		line black 2,40 12,80
		disc black 2,40
		disc black 12,80`)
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
		line black -1,3 3,5
		disc black -1,3
		disc black 3,5`)
}

func TestSweepLabelsOnlyValuesWithRoom(t *testing.T) {
	d := &sweepData{settings: []setting{{"0", 0}, {"1", 1}, {"50", 50}}}
	// A unit takes 2 points, which is less than a digit.
	checkEqual(t, d.ticks(50, 100), plot.ConstantTicks{{Value: 0, Label: "0"}, {Value: 50, Label: "50"}})
}

func TestASweepWithoutItemsHasNoThroughput(t *testing.T) {
	d := must(readSweep(batchSweep(), Options{Metric: "period"}))
	checkEqual(t, []string{d.measures[0].axis, d.measures[1].axis}, []string{"Time per step (ms)", "GPU busy (%)"})
}

func TestAChosenPanelOnLogarithmicAxes(t *testing.T) {
	r := resultOf(makeTable("sweep", "param value median_ns steps_per_s",
		cells{"ranks", 1, 10 * ms, 100.0},
		cells{"ranks", 8, 1 * ms, 1000.0}))
	// The speed-ups are 1 and 10. The axis goes on by a factor of 1.2, whose logarithm is 0.079.
	checkDrawing(t, must(Sweep(r, Options{Width: SingleColumn, Panels: []Panel{SpeedupPanel}, Log: LogBoth})), `
		x "ranks (log scale)" -0.15..3.15
		tick 0 "1"
		tick 3 "8"
		y "Speed-up, log" -0.079..1.079
		line black 0,0 3,1
		disc black 0,0
		disc black 3,1`)
}

func TestASweepRefusesWhatItCannotDraw(t *testing.T) {
	r := sweepOf(cells{"n", 0, 3000, nil, nil, nil, nil})
	for want, o := range map[string]Options{
		"cannot show n = 0":     {Log: LogX},
		"panel busy is unknown": {Panels: []Panel{TimePanel, BusyPanel}},
	} {
		if _, err := Sweep(r, o); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
