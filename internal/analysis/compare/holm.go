package compare

import (
	"cmp"
	"math"
	"slices"
)

// Alpha is the chance of any false change in a whole table.
const Alpha = 0.05

// holm corrects the rows' p for their number, and gives each its verdict.
//
// The least of n values is multiplied by n, the next by n-1 and so on, and none may fall below the one before.
// So 0.01, 0.03 and 0.04 become 0.03, 0.06 and 0.06, and only the first is a change.
func holm(family []*Row) {
	slices.SortStableFunc(family, func(a, b *Row) int { return cmp.Compare(a.P, b.P) })
	adjusted := 0.0
	for i, r := range family {
		adjusted = min(max(adjusted, r.P*float64(len(family)-i)), 1)
		r.Adjusted = adjusted
		r.Tested = true
		switch {
		case adjusted > Alpha:
			r.Change = NoneShown
		case r.direction > 0:
			r.Change = Slower
		default:
			r.Change = Faster
		}
	}
}

// testable picks the most rows, the largest samples first, that Holm's method could all find significant.
// The choice rests on sample sizes alone, so it does not bias the test.
//
// With 4 values a side, the least possible p is 0.029. That passes in a family of one, and in none of two.
// Rows of equal sizes go in together or not at all, so two such rows are both untested.
func testable(rows []Row) []*Row {
	var candidates []*Row
	least := map[*Row]float64{}
	for i := range rows {
		if r := &rows[i]; !math.IsNaN(r.P) {
			candidates = append(candidates, r)
			least[r] = leastP(len(r.Base.Values), len(r.New.Values))
		}
	}
	slices.SortStableFunc(candidates, func(a, b *Row) int { return cmp.Compare(least[a], least[b]) })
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
