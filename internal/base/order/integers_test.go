package order

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// randomIntegers have that many bits, one of which is the sign.
func randomIntegers(count, bits int) []int64 {
	random := rand.New(rand.NewPCG(uint64(count), uint64(bits)))
	values := make([]int64, count)
	for i := range values {
		values[i] = int64(random.Uint64()) >> (64 - bits)
	}
	return values
}

func TestIntegersAgreesWithTheStandardSort(t *testing.T) {
	for _, count := range []int{0, leastForDigits - 1, leastForDigits, 5000} {
		for _, bits := range []int{1, 11, 12, 22, 23, 40, 64} {
			got := randomIntegers(count, bits)
			want := slices.Sorted(slices.Values(got))
			Integers(got)
			if !slices.Equal(want, got) {
				t.Errorf("%d values of %d bits are not sorted", count, bits)
			}
		}
	}
}

// BenchmarkIntegers sorts the durations of a kernel that ran 100,000 times, for up to 16 ms.
func BenchmarkIntegers(b *testing.B) {
	values := randomIntegers(100_000, 24)
	for name, sort := range map[string]func([]int64){"standard": slices.Sort[[]int64], "by digits": Integers} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				sort(slices.Clone(values))
			}
		})
	}
}
