package compare

import (
	"math"
	"sort"
)

// medianRatio is the median of all ratios b/a of two sorted samples. A ratio of medians would jump if a sample has
// two clusters: of 1, 1, 1, 9, 9 and 1, 1, 9, 9, 9 it is 9, though no value changed. Of their 25 ratios, 4 are 1/9,
// 12 are 1 and 9 are 9, so the median is 1.
func medianRatio(a, b []int64) float64 {
	pairs := len(a) * len(b)
	if pairs%2 == 1 {
		return ratioAt(a, b, pairs/2)
	}
	return (ratioAt(a, b, pairs/2-1) + ratioAt(a, b, pairs/2)) / 2
}

// ratioInterval has the factors on a for which the U test finds no change at a level. It is NaN if the samples are
// too small to have one.
func ratioInterval(a, b []int64, level float64) (low, high float64) {
	tail := criticalU(len(a), len(b), level)
	if tail < 0 {
		return math.NaN(), math.NaN()
	}
	return ratioAt(a, b, tail), ratioAt(a, b, len(a)*len(b)-1-tail)
}

// ratioOf takes 0 against 0 for no change. Anything more against 0 is infinite.
func ratioOf(a, b int64) float64 {
	if a == b {
		return 1
	}
	return float64(b) / float64(a)
}

// ratioAt is the one at that position, from 0, among all ratios in rising order. Like [difference], it bisects and
// stores none. Numbers from 0 up are in the order of their bits, so it ends on the ratio itself.
func ratioAt(a, b []int64, position int) float64 {
	least := math.Float64bits(ratioOf(a[len(a)-1], b[0]))
	most := math.Float64bits(ratioOf(a[0], b[len(b)-1]))
	offset := sort.Search(int(most-least), func(offset int) bool {
		limit := math.Float64frombits(least + uint64(offset))
		var atMost, j int
		for _, x := range a {
			for j < len(b) && ratioOf(x, b[j]) <= limit {
				j++
			}
			atMost += j
		}
		return atMost > position
	})
	return math.Float64frombits(least + uint64(offset))
}
