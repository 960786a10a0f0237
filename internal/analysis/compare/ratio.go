package compare

import (
	"math"
	"sort"
)

// medianRatio is the median of all ratios b/a of two sorted samples. A ratio of medians would jump if a sample has
// two clusters: of 1, 1, 1, 9, 9 and 1, 1, 9, 9, 9 it is 9, though no value changed. Of their 25 ratios, 4 are 1/9,
// 12 are 1 and 9 are 9, so the median is 1.
func medianRatio(a, b []int64) float64 {
	all := ratiosOf(a, b)
	pairs := len(a) * len(b)
	if pairs%2 == 1 {
		return all.at(pairs / 2)
	}
	return (all.at(pairs/2-1) + all.at(pairs/2)) / 2
}

// ratioInterval has the factors on a for which the U test finds no change at a level. It is NaN if the samples are
// too small to have one.
func ratioInterval(a, b []int64, level float64) (low, high float64) {
	tail := criticalU(len(a), len(b), level)
	if tail < 0 {
		return math.NaN(), math.NaN()
	}
	all := ratiosOf(a, b)
	return all.at(tail), all.at(len(a)*len(b) - 1 - tail)
}

// ratioOf takes 0 against 0 for no change. Anything more against 0 is infinite.
func ratioOf(a, b int64) float64 {
	if a == b {
		return 1
	}
	return float64(b) / float64(a)
}

// ratios stands for all those of two samples. It has each distinct value once: a million durations have few.
type ratios struct{ a, b []counted }

type counted struct {
	value int64
	times int
}

func ratiosOf(a, b []int64) ratios { return ratios{countEach(a), countEach(b)} }

func countEach(sorted []int64) []counted {
	var distinct []counted
	for len(sorted) > 0 {
		times := leading(sorted, sorted[0])
		distinct = append(distinct, counted{sorted[0], times})
		sorted = sorted[times:]
	}
	return distinct
}

// at is the ratio at that position, from 0, in rising order. Like [difference], it bisects and stores none.
// Numbers from 0 up are in the order of their bits, so it ends on the ratio itself.
func (r ratios) at(position int) float64 {
	least := math.Float64bits(ratioOf(r.a[len(r.a)-1].value, r.b[0].value))
	most := math.Float64bits(ratioOf(r.a[0].value, r.b[len(r.b)-1].value))
	offset := sort.Search(int(most-least), func(offset int) bool {
		return r.upTo(math.Float64frombits(least+uint64(offset))) > position
	})
	return math.Float64frombits(least + uint64(offset))
}

// upTo counts the ratios that are at most a limit.
func (r ratios) upTo(limit float64) int {
	var pairs, passed, next int
	for _, x := range r.a {
		for ; next < len(r.b) && ratioOf(x.value, r.b[next].value) <= limit; next++ {
			passed += r.b[next].times
		}
		pairs += x.times * passed
	}
	return pairs
}
