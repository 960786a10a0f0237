package order

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestStableAgreesWithTheStandardSort(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for _, shape := range [][2]int{{0, 1}, {20, 5}, {1000, 1}, {1000, 30}, {5000, 100_000}, {parallelLimit + 99, 40}} {
		items := make([][2]int, shape[0])
		for i := range items {
			items[i] = [2]int{i/3 + r.IntN(shape[1]), i}
		}
		want := slices.SortedStableFunc(slices.Values(items), func(a, b [2]int) int { return a[0] - b[0] })
		if Stable(items, func(a, b *[2]int) bool { return a[0] < b[0] }); !slices.Equal(items, want) {
			t.Errorf("%d items, up to %d out of place", shape[0], shape[1])
		}
	}
}
