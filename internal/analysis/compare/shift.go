package compare

import (
	"math"
	"sort"
)

// Shift is the Hodges-Lehmann estimate of b - a for sorted samples: the median of all differences.
// Its 95% interval inverts the U test without ties, and is NaN where the samples are too small to have one.
// With ties it covers at least as often, since its ends belong to it.
func Shift(a, b []int64) (shift, low, high float64) {
	pairs := len(a) * len(b)
	shift = difference(a, b, pairs/2)
	if pairs%2 == 0 {
		shift = (shift + difference(a, b, pairs/2-1)) / 2
	}
	tail := criticalU(len(a), len(b), Alpha)
	if tail < 0 {
		return shift, math.NaN(), math.NaN()
	}
	return shift, difference(a, b, tail), difference(a, b, pairs-1-tail)
}

// difference is the one at that position, from 0, among all differences b - a in rising order.
// They are never stored: two samples of a million have too many.
func difference(a, b []int64, position int) float64 {
	least := b[0] - a[len(a)-1]
	most := b[len(b)-1] - a[0]
	offset := sort.Search(int(most-least), func(offset int) bool {
		var atMost, j int
		for _, x := range a {
			for j < len(b) && b[j]-x <= least+int64(offset) {
				j++
			}
			atMost += j
		}
		return atMost > position
	})
	return float64(least + int64(offset))
}
