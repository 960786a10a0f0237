package compare

import (
	"cmp"
	"math"
	"slices"

	"github.com/nsysq/nsysq/internal/base/parallel"
)

// Alpha is the chance of any false change in a whole table.
const Alpha = 0.05

// judge tests some pairs of samples as one family.
func judge(all []*Test) {
	parallel.Each(len(all), func(i int) { all[i].measure() })
	family := testable(all)
	level := holm(family)
	parallel.Each(len(family), func(i int) { family[i].bound(level) })
}

// holm corrects the rows' p for their number, and gives each its verdict.
//
// The least of n values is multiplied by n, the next by n-1 and so on, and none may fall below the one before.
// So 0.01, 0.03 and 0.04 become 0.03, 0.06 and 0.06, and only the first is a change.
//
// It returns the level at which it stopped: here 0.05 / 2. Each change has a p below that, and each other row one
// above. So intervals at that level agree with the verdicts.
func holm(family []*Test) (level float64) {
	slices.SortStableFunc(family, func(a, b *Test) int { return cmp.Compare(a.P, b.P) })
	adjusted := 0.0
	unchanged := 0
	for i, r := range family {
		adjusted = min(max(adjusted, r.P*float64(len(family)-i)), 1)
		r.Adjusted = adjusted
		r.Tested = true
		switch {
		case adjusted > Alpha:
			r.Change = NoneShown
			unchanged++
		case r.direction > 0:
			r.Change = Slower
		default:
			r.Change = Faster
		}
	}
	return Alpha / float64(max(unchanged, 1))
}

// testable picks the most rows, the largest samples first, that Holm's method could all find significant.
// The choice rests on sample sizes alone, so it does not bias the test.
//
// With 4 values a side, the least possible p is 0.029. That passes in a family of one, and in none of two.
// Rows of equal sizes go in together or not at all, so two such rows are both untested.
func testable(rows []*Test) []*Test {
	var candidates []*Test
	least := map[*Test]float64{}
	for _, r := range rows {
		if !math.IsNaN(r.P) {
			candidates = append(candidates, r)
			least[r] = leastP(len(r.Base.Values), len(r.New.Values))
		}
	}
	slices.SortStableFunc(candidates, func(a, b *Test) int { return cmp.Compare(least[a], least[b]) })
	size := 0
	allowed := math.Inf(1)
	for i, r := range candidates {
		// Its p will be multiplied by the number of rows from it on.
		allowed = min(allowed, float64(i)+Alpha/least[r])
		if float64(i+1) > allowed {
			break
		}
		if i+1 == len(candidates) || least[candidates[i+1]] != least[r] {
			size = i + 1
		}
	}
	return candidates[:size]
}
