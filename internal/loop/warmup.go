package loop

import "github.com/nsysq/nsysq/internal/analysis/sample"

// Skip says how many of each track's first steps are warm-up.
type Skip struct {
	N int
	// Auto goes by [AutoRule] instead.
	Auto bool
	// Given is set if the user chose, even if that was to skip none.
	Given bool
}

// AutoRule states [Track.WarmUp] for users.
const AutoRule = "the leading steps, at most half, whose period exceeds the median of the later half " +
	"by more than 5% and by more than 3.5 scaled MADs"

// leastForWarmUp is the fewest periods that tell anything of warm-up.
const leastForWarmUp = 3

// WarmUp is how many of the first steps are warm-up by AutoRule.
func (t *Track) WarmUp() int { return countWarmUp(periods(t.Steps)) }

func countWarmUp(periods []int64) int {
	if len(periods) < leastForWarmUp {
		return 0
	}
	half := len(periods) / 2
	usual := sample.FenceOf(periods[half:])
	n := 0
	for n < half && float64(periods[n]) > usual.Median+usual.Distance {
		n++
	}
	return n
}
