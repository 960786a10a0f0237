package compare

import (
	"math"
	"sort"
)

// Without ties, the test depends only on the samples' sizes and on U, the number of pairs in which the
// first sample's value is the larger. The p, the least p and the interval all read untiedTail, so they agree.

// mostCounted is the largest U whose chance is counted exactly, which takes a number for each U up to it.
const mostCounted = 250_000

// untiedChance is the chance that a draw's sum lies at least that far from its mean, were there no ties.
func (p pool) untiedChance(distance int) float64 {
	others := len(p.ranks) - p.draws
	u := (p.draws*others - distance) / 2
	return 2 * untiedTail(p.draws, others, u)(u)
}

// boundByUntied is at least the chance that a draw's sum lies that far from its mean, and close to it
// where ties are few. Breaking the ties at random gives a draw without any, whose sum is nearly as far out.
func (p pool) boundByUntied(distance int) float64 {
	if p.draws >= leastForNormal { // there the untied chance is no bound itself
		return 1
	}
	// Each rank moves by less than the size of its group, with a variance below a third of that size squared.
	pull := p.draws * (p.mostTied - 1)
	certainty := 1.0
	// By Chernoff's bound, the moves add up to √8 of their deviations with a chance of at most e^-4.
	if likely := int(math.Ceil(float64(p.mostTied) * math.Sqrt(8*float64(p.draws)/3))); likely < pull {
		pull = likely
		certainty = 1 - math.Exp(-4)
	}
	if distance <= pull {
		return 1
	}
	return min(p.untiedChance(distance-pull)/certainty, 1)
}

// untiedTail gives the chance that U is at most u, for any u up to most, with k values against m >= k.
func untiedTail(k, m, most int) func(u int) float64 {
	if k >= leastForNormal && !fewDraws(k, m) {
		pairs := float64(k) * float64(m)
		deviation := math.Sqrt(pairs * float64(k+m+1) / 12)
		return func(u int) float64 { return normalTail((pairs/2 - float64(u) - 0.5) / deviation) }
	}
	counted := countedTails(k, m, min(most, mostCounted))
	return func(u int) float64 {
		if u < len(counted) {
			return counted[u]
		}
		// By the product in countedTails, U plus uniform numbers up to 1, 2, … k is distributed as the sum of
		// uniform numbers up to m+1, … m+k. Taking the former at their largest, and the latter as only
		// up to m+1, can only raise the chance: by under 2% where it is near Alpha, as m is so large here.
		return uniformSumTail(k, float64(u+k*(k+1)/2)/float64(m+1))
	}
}

// countedTails is the exact chance that U is at most u, for each u up to most. The number of draws
// with U = u is the coefficient of q^u in the product of (1 - q^(m+i)) / (1 - q^i) over i from 1 to k.
// For 2 against 2 that is 1 + q + 2q² + q³ + q⁴, so the chances are 1/6, 2/6, 4/6, 5/6 and 1.
func countedTails(k, m, most int) []float64 {
	ways := make([]float64, most+1)
	ways[0] = 1
	all := 1.0
	for i := 1; i <= k; i++ {
		for u := most; u >= m+i; u-- {
			ways[u] -= ways[u-m-i]
		}
		for u := i; u <= most; u++ {
			ways[u] += ways[u-i]
		}
		all = all * float64(m+i) / float64(i)
	}
	var atMost float64
	for u := range ways {
		atMost += ways[u]
		ways[u] = atMost / all
	}
	return ways
}

// uniformSumTail is the chance that k uniform numbers from 0 to 1 add up to at most x (Irwin-Hall).
func uniformSumTail(k int, x float64) float64 {
	var chance float64
	factor := 1 / math.Gamma(float64(k+1))
	for j := 0; float64(j) < x; j++ {
		chance += factor * math.Pow(x-float64(j), float64(k))
		factor *= -float64(k-j) / float64(j+1)
	}
	return chance
}

// leastP is the p of two samples of those sizes that have no ties and do not overlap at all.
func leastP(n1, n2 int) float64 {
	return 2 * untiedTail(min(n1, n2), max(n1, n2), 0)(0)
}

// criticalU is the largest U whose p is at most a level without ties, or -1.
func criticalU(n1, n2 int, level float64) int {
	middle := n1 * n2 / 2
	tail := untiedTail(min(n1, n2), max(n1, n2), middle)
	return sort.Search(middle, func(u int) bool { return 2*tail(u) > level }) - 1
}
