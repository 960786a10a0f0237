package compare

import (
	"math"
	"sort"
)

// exactWork bounds the steps of an exact test; past it the normal approximation is good.
const exactWork = 2e7

func exactIsAffordable(n1, n2 int) bool {
	n, k := float64(n1+n2), float64(min(n1, n2))
	return 2*n*n*k*k <= exactWork
}

// UTest is the two-sided Mann-Whitney test of two sorted samples. Its p is the chance of a rank sum at
// least as far from its mean, given the ties, so it cannot depend on which sample comes first as
// benchmath's does. The direction is 1 if b tends to be larger, -1 if smaller, and else 0.
func UTest(a, b []int64) (p float64, direction int) {
	if len(a) > len(b) {
		p, direction = UTest(b, a)
		return p, -direction
	}
	// Ranks are doubled, so that the mid-ranks of ties are whole.
	n := len(a) + len(b)
	exact := exactIsAffordable(len(a), len(b))
	var ranks []int
	var sum int
	var ties float64
	for i, j := 0, 0; i+j < n; {
		value, fromA, before := int64(math.MaxInt64), i, i+j
		if i < len(a) {
			value = a[i]
		}
		if j < len(b) {
			value = min(value, b[j])
		}
		for ; i < len(a) && a[i] == value; i++ {
		}
		for ; j < len(b) && b[j] == value; j++ {
		}
		rank, tied := before+1+i+j, float64(i+j-before)
		sum, ties = sum+rank*(i-fromA), ties+tied*tied*tied-tied
		for k := before; exact && k < i+j; k++ {
			ranks = append(ranks, rank)
		}
	}
	mean := len(a) * (n + 1)
	distance := max(sum-mean, mean-sum)
	if distance == 0 {
		return 1, 0
	}
	direction = (mean - sum) / distance
	if exact {
		var extreme, all float64
		for total, ways := range subsetSums(ranks, len(a)) {
			if all += ways; max(total-mean, mean-total) >= distance {
				extreme += ways
			}
		}
		return extreme / all, direction
	}
	size := float64(n)
	variance := float64(len(a)) * float64(len(b)) / 12 * (size + 1 - ties/(size*(size-1)))
	return math.Erfc(float64(distance-1) / 2 / math.Sqrt(2*variance)), direction
}

// subsetSums counts, for each total, the ways to reach it with k of the rising ranks.
func subsetSums(ranks []int, k int) []float64 {
	ways := make([][]float64, k+1)
	for size := range ways {
		ways[size] = make([]float64, size*ranks[len(ranks)-1]+1)
	}
	ways[0][0] = 1
	for used, rank := range ranks {
		for size := min(used+1, k); size > 0; size-- {
			for total, count := range ways[size-1][:(size-1)*rank+1] {
				ways[size][total+rank] += count
			}
		}
	}
	return ways[k]
}

// leastP is the p of two samples of those sizes that do not overlap at all.
func leastP(n1, n2 int) float64 {
	if !exactIsAffordable(n1, n2) {
		pairs := float64(n1) * float64(n2)
		return math.Erfc((pairs - 1) / 2 / math.Sqrt(pairs*float64(n1+n2+1)/6))
	}
	p := 2.0
	for i := 1; i <= min(n1, n2); i++ {
		p *= float64(i) / float64(max(n1, n2)+i)
	}
	return p
}

// Shift is the Hodges-Lehmann estimate of b - a for sorted samples: the median of all differences.
// Its 95% interval inverts the U test, and is NaN where the samples are too small to have one.
func Shift(a, b []int64) (shift, low, high float64) {
	pairs := len(a) * len(b)
	// The differences are never stored: two samples of a million have too many.
	difference := func(rank int) float64 {
		least, most := b[0]-a[len(a)-1], b[len(b)-1]-a[0]
		return float64(least + int64(sort.Search(int(most-least), func(offset int) bool {
			atMost, j := 0, 0
			for _, x := range a {
				for ; j < len(b) && b[j]-x <= least+int64(offset); j++ {
				}
				atMost += j
			}
			return atMost > rank
		})))
	}
	if shift = difference(pairs / 2); pairs%2 == 0 {
		shift = (shift + difference(pairs/2-1)) / 2
	}
	tail := criticalU(len(a), len(b))
	if tail < 0 {
		return shift, math.NaN(), math.NaN()
	}
	return shift, difference(tail), difference(pairs - 1 - tail)
}

// criticalU is the largest u whose lower tail is at most Alpha/2 without ties, or -1.
func criticalU(n1, n2 int) int {
	if !exactIsAffordable(n1, n2) {
		pairs := float64(n1) * float64(n2)
		return int(math.Floor(pairs/2 - 0.5 - math.Sqrt2*math.Erfcinv(Alpha)*math.Sqrt(pairs*float64(n1+n2+1)/12)))
	}
	ranks, k := make([]int, n1+n2), min(n1, n2)
	for i := range ranks {
		ranks[i] = i + 1
	}
	ways := subsetSums(ranks, k)[k*(k+1)/2:]
	var all, tail float64
	for _, count := range ways {
		all += count
	}
	u := -1
	for tail = ways[0]; tail <= Alpha/2*all; tail += ways[u+1] {
		u++
	}
	return u
}
