package figure

import (
	"errors"
	"testing"

	"gonum.org/v1/plot"

	"github.com/nsysq/nsysq/internal/table"
)

// ranksOf makes a result of two ranks, from a row for each step and rank.
func ranksOf(rows ...cells) *table.Result {
	return resultOf(
		makeTable("ranks", "rank", cells{2}, cells{5}),
		makeTable("rank_steps", "step elapsed_ns late_ns", rows...))
}

func twoSteps() *table.Result {
	return ranksOf(
		cells{3, 10 * ms, 0},
		cells{3, 10 * ms, 4 * ms},
		cells{4, 10 * ms, 2 * ms},
		cells{4, 10 * ms, 0})
}

func TestRanksData(t *testing.T) {
	checkEqual(t, must(readRanks(twoSteps(), testOptions)), &ranksData{
		ranks:          2,
		steps:          2,
		numbers:        []int64{2, 5},
		firstStep:      3,
		stepsPerColumn: 1,
		waits:          [][]float64{{0, 4 * ms}, {2 * ms, 0}},
		darkest:        4 * ms,
	})
}

func TestRanksDrawing(t *testing.T) {
	// The shades are 4%, 52% and all of the way from white to plum, which is 255 less (255, 205, 145).
	checkDrawing(t, must(Ranks(twoSteps(), testOptions)), `
		x "Step" 2.5..4.5
		y "Rank" -0.5..1.5
		legend 249/245/247 "Others waited 0"
		legend 179/135/161 "2.0 ms"
		legend plum "4.0 ms"
		box 249/245/247 2.5,1.5 4.5,-0.5
		box plum 2.5,1.5 3.5,0.5
		box 179/135/161 3.5,0.5 4.5,-0.5`)
}

func TestRanksKeepsNoisePale(t *testing.T) {
	r := ranksOf(cells{1, 8 * ms, 1000}, cells{1, 12 * ms, 0})
	checkEqual(t, must(readRanks(r, testOptions)).darkest, 1*ms)
}

func TestRanksAveragesManySteps(t *testing.T) {
	var rows []cells
	for step := 1; step <= 201; step++ {
		rows = append(rows, cells{step, 0, 10 * step}, cells{step, 0, 0})
	}
	d := must(readRanks(ranksOf(rows...), testOptions))
	checkEqual(t, len(d.waits), 101)
	checkEqual(t, d.waits[0], []float64{15, 0})     // steps 1 and 2
	checkEqual(t, d.waits[100], []float64{2010, 0}) // step 201 alone
}

func TestRanksWithoutCollectivesAreNothing(t *testing.T) {
	if _, err := Ranks(ranksOf(cells{1, 5, nil}, cells{1, 5, nil}), testOptions); !errors.Is(err, ErrNothing) {
		t.Errorf("got %v", err)
	}
}

func TestRanksKeepTheirNumbers(t *testing.T) {
	ticks := must(readRanks(twoSteps(), testOptions)).rankTicks(-halfRank, 2-halfRank)
	checkEqual(t, ticks, []plot.Tick{{Value: 0, Label: "2"}, {Value: 1, Label: "5"}})
}
