package parallel

import (
	"slices"
	"testing"
)

func TestEveryIndexIsVisitedOnce(t *testing.T) {
	for _, n := range []int{0, 1, 1 << 16, 1<<17 + 1} {
		visits := make([]int, n)
		Each(n, func(i int) { visits[i]++ })
		Split(n, func(from, to int) {
			for i := from; i < to; i++ {
				visits[i] += 10
			}
		})
		if i := slices.IndexFunc(visits, func(v int) bool { return v != 11 }); i >= 0 {
			t.Errorf("index %d of %d has %d, want 1 from Each and 10 from Split", i, n, visits[i])
		}
	}
}
