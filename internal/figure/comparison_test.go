package figure

import (
	"testing"

	"github.com/nsysq/nsysq/internal/table"
)

func comparisonOf(rows ...cells) *table.Result {
	const columns = "new name base_median_ns shift_ns shift_low_ns shift_high_ns change incomplete"
	return resultOf(makeTable("compare", columns, rows...))
}

func threeOutcomes() *table.Result {
	return comparisonOf(
		cells{"b", "slow", 200, 40, 20, 60, "slower", false},
		cells{"b", "gone", 100, nil, nil, nil, "only in base", false},
		cells{"b", "same", 1000, 10, -50, 40, "~", true},
		cells{"b", "free", 0, 5, nil, nil, "untested", false},
		cells{"b", "rare", 50, -10, nil, nil, "untested", false})
}

func TestComparisonData(t *testing.T) {
	checkEqual(t, must(readComparison(threeOutcomes(), testOptions)).shifts, []shift{
		{label: "slow", percent: 20, interval: &bounds{10, 30}, outcome: significant},
		{label: "same *", percent: 1, interval: &bounds{-5, 4}, outcome: noChangeShown, incomplete: true},
		{label: "rare", percent: -20, outcome: untested},
	})
}

func TestComparisonDrawing(t *testing.T) {
	// The data takes -20% to 30%, and each end gets 6% of that.
	checkDrawing(t, must(Comparison(threeOutcomes(), testOptions)), `
		x "Shift per instance (%), 95% interval" -23..33
		y "" -2.6..0.6
		tick 0 "slow"
		tick -1 "same *"
		tick -2 "rare"
		legend blue "Significant"
		legend black "No change shown"
		legend vermillion "Untested"
		legend none "* Some launches left no record"
		line grey 0,-2.6 0,0.6
		line black 10,0 30,0
		line black 10,-0.25 10,0.25
		line black 30,-0.25 30,0.25
		disc blue 20,0
		line black -5,-1 4,-1
		line black -5,-1.25 -5,-0.75
		line black 4,-1.25 4,-0.75
		ring black 1,-1
		slash vermillion -20,-2
		slash vermillion -20,-2`)
}

func TestComparisonNamesTheMetricAndSeveralNewSides(t *testing.T) {
	r := comparisonOf(
		cells{"b", "step", 100, -10, nil, nil, "faster", false},
		cells{"c", "step", 100, 5, nil, nil, "untested", false},
		cells{"c", "past the top", 100, 5, nil, nil, "untested", false})
	checkEqual(t, must(readComparison(r, Options{Top: 2, Metric: "busy"})), &comparisonData{
		axis: "Shift in busy time (%), 95% interval",
		shifts: []shift{
			{label: "step, b", percent: -10, outcome: significant},
			{label: "step, c", percent: 5, outcome: untested},
		},
	})
}
