package figure

import (
	"errors"
	"slices"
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
			{1, 10 * ms, warmUpStep, 0},
			{2, 4 * ms, usualStep, 0},
			{3, 9 * ms, outlierStep, 0},
			{4, 5 * ms, usualStep, 0},
		},
		runs:       []string{""},
		longest:    9 * ms,
		lastStep:   4,
		lastWarmUp: 1,
		medians:    []median{{5 * ms, &bounds{4 * ms, 6 * ms}}},
	})
}

func TestStepsDrawing(t *testing.T) {
	checkDrawing(t, must(Steps(stepsResult(wallSummary, elapsedSummary), testOptions)), `
		x "Step (train)" 0.5..4.5
		y "ELAPSED (ms)" 0..10.8
		legend black "Step"
		legend fadedGrey "Warm-up, dropped"
		legend black "Outlier, kept"
		legend black "Median"
		legend bandGrey "95% interval"
		box shadeGrey 0.5,0 1.5,10.8
		box bandGrey 1.5,4 4.5,6
		disc fadedGrey 1,10
		disc black 2,4
		disc black 3,9
		ring black 3,9
		disc black 4,5
		line black 1.5,5 4.5,5`)
}

func TestALongWarmUpDoesNotSetTheAxis(t *testing.T) {
	r := resultOf(
		makeTable("steps", "step name elapsed_ns outlier", cells{3, "train", 10 * ms, false}),
		makeTable("skipped", "step name elapsed_ns", cells{1, "train", 900 * ms}, cells{2, "train", 12 * ms}))
	d := must(readSteps(r, testOptions))
	checkEqual(t, d.top(), 12*ms)
	checkEqual(t, d.legend(SingleColumn)[2].label, "Warm-up, off the scale")
}

func TestEachVariantHasAMarkOfItsOwn(t *testing.T) {
	r := resultOf(makeTable("steps", "source step name elapsed_ns outlier",
		cells{"a0", 1, "train", 10 * ms, false},
		cells{"a1", 1, "train", 9 * ms, false},
		cells{"b", 1, "train", 5 * ms, false}))
	o := testOptions
	o.Variants = map[string]string{"a0": "a", "a1": "a"}
	d := must(readSteps(r, o))
	checkEqual(t, d.runs, []string{"a", "b"})
	checkEqual(t, d.steps, []step{{1, 10 * ms, usualStep, 0}, {1, 9 * ms, usualStep, 0}, {1, 5 * ms, usualStep, 1}})
	for i, mark := range runGlyphs {
		checkEqual(t, slices.Index(runGlyphs, mark), i)
	}
}

func TestStepsFollowsTheMetric(t *testing.T) {
	d := must(readSteps(stepsResult(wallSummary, elapsedSummary), Options{Metric: "wall"}))
	checkEqual(t, d.scale.label(d.metric), "WALL (µs)")
	checkEqual(t, d.longest, 5000)
	checkEqual(t, d.medians, []median{{time: 4000}})
}

func TestStepsOfSeveralExportsHaveNoMedian(t *testing.T) {
	checkEqual(t, must(readSteps(stepsResult(elapsedSummary, elapsedSummary), testOptions)).medians, nil)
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
		legend black "Step"
		box shadeGrey 0.5,0 0.5,10.8
		disc black 1,10
		disc black 1,9`)
}

func TestTheLastStepHasNoPeriodToDraw(t *testing.T) {
	const columns = "step name period_ns elapsed_ns outlier"
	two := resultOf(makeTable("steps", columns,
		cells{1, "train", 9 * ms, 4 * ms, false},
		cells{2, "train", nil, 5 * ms, false}))
	checkEqual(t, must(readSteps(two, Options{Metric: "period"})).steps, []step{{1, 9 * ms, usualStep, 0}})
	one := resultOf(makeTable("steps", columns, cells{1, "train", nil, 4 * ms, false}))
	checkEqual(t, must(readSteps(one, Options{Metric: "period"})).metric, "ELAPSED")
}
