package compare

import "slices"

// UTest is the two-sided Mann-Whitney test of two sorted samples. The direction is 1 if b tends to be
// larger, -1 if smaller, and else 0.
//
// All values are ranked together, and tied ones share the mean of their ranks. If the two sides do not
// differ, the smaller sample is a draw at random from those ranks, and p is the chance that such a draw
// has a sum at least as far from its mean as the sample's. So p cannot depend on which sample comes first,
// as benchmath's does. The ties and the sizes choose the way to that chance, and the sum has no say:
//
//	no ties                           untied.go  a formula counts the draws
//	ties, small samples               exact.go   every draw is counted
//	ties, a sum that is near normal   normal.go  the normal curve, widened for what the ties do to it
//	any other                         bound.go   exact while that is cheap, and else too high, never too low
//
// Take 1000, 1000 and 2000 against 1,900 times 1000 and 40 times 2000. Any draw of three that holds one
// of the 41 high values is as extreme, so p = 1 - (1902·1901·1900)/(1943·1942·1941) = 0.062. The normal
// curve would say 0.0002: the sum lies 3.8 standard deviations out, but it takes only four values.
func UTest(a, b []int64) (p float64, direction int) {
	if len(a) > len(b) {
		p, direction = UTest(b, a)
		return p, -direction
	}
	pool, sum := rank(a, b)
	distance := max(sum-pool.meanSum(), pool.meanSum()-sum)
	if distance == 0 {
		return 1, 0
	}
	return min(pool.chanceOf(distance), 1), (pool.meanSum() - sum) / distance
}

// pool is the ranks of two samples together. They are doubled, so that the mean ranks of ties are whole.
type pool struct {
	// ranks rise.
	ranks []int
	// draws is the size of the smaller sample.
	draws int
	// distinct is the number of different values, and mostTied how often the commonest occurs.
	distinct, mostTied int
}

// rank pools two sorted samples, of which a is the smaller, and adds up the ranks of a.
func rank(a, b []int64) (p pool, sum int) {
	p = pool{ranks: make([]int, 0, len(a)+len(b)), draws: len(a)}
	for len(a)+len(b) > 0 {
		var least int64
		if len(b) == 0 || len(a) > 0 && a[0] < b[0] {
			least = a[0]
		} else {
			least = b[0]
		}
		inA := leading(a, least)
		inB := leading(b, least)
		shared := 2*len(p.ranks) + 1 + inA + inB
		for range inA + inB {
			p.ranks = append(p.ranks, shared)
		}
		sum += shared * inA
		p.distinct++
		p.mostTied = max(p.mostTied, inA+inB)
		a = a[inA:]
		b = b[inB:]
	}
	return p, sum
}

// leading counts how often a list repeats a value at its start.
func leading[T comparable](list []T, value T) int {
	if n := slices.IndexFunc(list, func(other T) bool { return other != value }); n >= 0 {
		return n
	}
	return len(list)
}

// meanSum is the mean of a draw's sum.
func (p pool) meanSum() int { return p.draws * (len(p.ranks) + 1) }

// chanceOf is the chance that a draw's sum lies at least that far from its mean.
func (p pool) chanceOf(distance int) float64 {
	if p.mostTied == 1 {
		return p.untiedChance(distance)
	}
	if fewDraws(p.draws, len(p.ranks)-p.draws) {
		return p.exactChance(distance)
	}
	// Two values make Fisher's exact test, which is cheap at any size.
	if curve := p.curve(); p.distinct > 2 && p.draws >= leastForNormal && curve.nearNormal() {
		return curve.chanceOf(distance)
	}
	return p.boundedChance(distance)
}
