package figure

import (
	"testing"

	"github.com/nsysq/nsysq/internal/table"
)

func comparisonOf(rows ...cells) *table.Result {
	const columns = "new name ratio ratio_low ratio_high change incomplete"
	return resultOf(makeTable("compare", columns, rows...))
}

func threeOutcomes() *table.Result {
	return comparisonOf(
		cells{"b", "slow", 1.25, 1.125, 1.5, "slower", false},
		cells{"b", "gone", nil, nil, nil, "only in base", false},
		cells{"b", "same", 1.0, 0.875, 1.125, "~", true},
		cells{"b", "free", nil, nil, nil, "untested", false},
		cells{"b", "rare", 0.5, nil, nil, "untested", false})
}

func TestComparisonData(t *testing.T) {
	checkEqual(t, must(readComparison(threeOutcomes(), testOptions)).shifts, []shift{
		{label: "slow", percent: 25, interval: &bounds{12.5, 50}, outcome: significant},
		{label: "same *", percent: 0, interval: &bounds{-12.5, 12.5}, outcome: noChangeShown, incomplete: true},
		{label: "rare", percent: -50, outcome: untested},
	})
}

func TestComparisonDrawing(t *testing.T) {
	// The data takes -50% to 50%, and each end gets 6% of that.
	checkDrawing(t, must(Comparison(threeOutcomes(), testOptions)), `
		x "Change per instance (%), 95% interval" -56..56
		y "" -2.6..0.6
		tick 0 "slow"
		tick -1 "same *"
		tick -2 "rare"
		legend black "Significant"
		legend black "No change shown"
		legend black "Untested"
		legend none "* Some launches left no record"
		line grey 0,-2.6 0,0.6
		line black 12.5,0 50,0
		line black 12.5,-0.25 12.5,0.25
		line black 50,-0.25 50,0.25
		disc black 25,0
		line black -12.5,-1 12.5,-1
		line black -12.5,-1.25 -12.5,-0.75
		line black 12.5,-1.25 12.5,-0.75
		ring black 0,-1
		slash black -50,-2
		slash black -50,-2`)
}

func TestComparisonNamesTheMetricAndSeveralNewSides(t *testing.T) {
	r := comparisonOf(
		cells{"b", "step", 0.75, nil, nil, "faster", false},
		cells{"c", "step", 1.5, nil, nil, "untested", false},
		cells{"c", "past the top", 1.5, nil, nil, "untested", false})
	checkEqual(t, must(readComparison(r, Options{Top: 2, Metric: "busy"})), &comparisonData{
		axis: "Change in busy time (%), 95% interval",
		shifts: []shift{
			{label: "step, b", percent: -25, outcome: significant},
			{label: "step, c", percent: 50, outcome: untested},
		},
	})
}
