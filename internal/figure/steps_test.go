package figure

import (
	"errors"
	"testing"

	"github.com/nsysq/nsysq/internal/table"
)

func stepsResult(summary ...cells) *table.Result {
	return resultOf(
		makeTable("summary", "metric median_ns ci_low_ns ci_high_ns", summary...),
		makeTable("steps", "step name elapsed_ns wall_ns busy_ns outlier",
			cells{2, "train", 4 * ms, 3000, nil, false},
			cells{3, "train", 9 * ms, 5000, nil, true},
			cells{4, "train", 5 * ms, 4000, nil, false}),
		makeTable("skipped", "step name elapsed_ns wall_ns busy_ns", cells{1, "train", 10 * ms, 2000, nil}))
}

var (
	elapsedSummary = cells{"elapsed", 5 * ms, 4 * ms, 6 * ms}
	wallSummary    = cells{"wall", 4000, nil, nil}
)

func TestStepsData(t *testing.T) {
	checkEqual(t, must(readSteps(stepsResult(wallSummary, elapsedSummary), testOptions)), &stepsData{
		rangeName: "train",
		metric:    "ELAPSED",
		scale:     scale{"ms", ms},
		steps: []step{
			{1, 10 * ms, warmUpStep},
			{2, 4 * ms, usualStep},
			{3, 9 * ms, outlierStep},
			{4, 5 * ms, usualStep},
		},
		longest:    10 * ms,
		lastStep:   4,
		lastWarmUp: 1,
		median:     &median{5 * ms, &bounds{4 * ms, 6 * ms}},
	})
}

func TestStepsDrawing(t *testing.T) {
	// The band is 45% of the way from white to sky: 255 - 0.45 × (169, 75, 22).
	checkDrawing(t, must(Steps(stepsResult(wallSummary, elapsedSummary), testOptions)), `
		x "Step (train)" 0.5..4.5
		y "ELAPSED (ms)" 0..10.8
		legend blue "Step"
		legend black "Warm-up, dropped"
		legend vermillion "Outlier, kept"
		legend black "Median"
		legend 178/221/245 "95% interval"
		box paleGrey 0.5,0 1.5,10.8
		box 178/221/245 1.5,4 4.5,6
		ring black 1,10
		disc blue 2,4
		triangle vermillion 3,9
		disc blue 4,5
		line black 1.5,5 4.5,5`)
}

func TestStepsFollowsTheMetric(t *testing.T) {
	d := must(readSteps(stepsResult(wallSummary, elapsedSummary), Options{Metric: "wall"}))
	checkEqual(t, d.scale.label(d.metric), "WALL (µs)")
	checkEqual(t, d.longest, 5000)
	checkEqual(t, d.median, &median{time: 4000})
}

func TestStepsOfSeveralExportsHaveNoMedian(t *testing.T) {
	checkEqual(t, must(readSteps(stepsResult(elapsedSummary, elapsedSummary), testOptions)).median, nil)
}

func TestStepsOfAnUnknownMetricAreNothing(t *testing.T) {
	if _, err := Steps(stepsResult(), Options{Metric: "busy"}); !errors.Is(err, ErrNothing) {
		t.Errorf("got %v", err)
	}
}

func TestStepsThatHideEachOtherAreDrawnOnce(t *testing.T) {
	r := resultOf(makeTable("steps", "step name elapsed_ns outlier",
		cells{1, "train", 10 * ms, false},
		cells{1, "train", 10 * ms, false},
		cells{1, "train", 9 * ms, false}))
	checkDrawing(t, must(Steps(r, testOptions)), `
		x "Step (train)" 0.5..1.5
		y "ELAPSED (ms)" 0..10.8
		legend blue "Step"
		box paleGrey 0.5,0 0.5,10.8
		disc blue 1,10
		disc blue 1,9`)
}

func TestTheLastStepHasNoPeriodToDraw(t *testing.T) {
	const columns = "step name period_ns elapsed_ns outlier"
	two := resultOf(makeTable("steps", columns,
		cells{1, "train", 9 * ms, 4 * ms, false},
		cells{2, "train", nil, 5 * ms, false}))
	checkEqual(t, must(readSteps(two, Options{Metric: "period"})).steps, []step{{1, 9 * ms, usualStep}})
	one := resultOf(makeTable("steps", columns, cells{1, "train", nil, 4 * ms, false}))
	checkEqual(t, must(readSteps(one, Options{Metric: "period"})).metric, "ELAPSED")
}
