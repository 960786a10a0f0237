package sample

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/nsysq/nsysq/internal/testkit"
)

func TestStatistics(t *testing.T) {
	s := Of([]int64{9, 2, 4, 4, 11})
	testkit.Equal(t, 5, s.N)
	testkit.Equal(t, 30, s.Sum)
	testkit.Equal(t, []float64{2, 4, 4, 9, 11}, s.Values())
	testkit.Equal(t, 6, s.Mean())
	testkit.Equal(t, 4, s.Median())
	// The squares about the mean are 16 + 4 + 4 + 9 + 25, over n - 1 = 4.
	testkit.Equal(t, math.Sqrt(58.0/4), s.StdDev())
	// Quantile q has rank 4q: 0.625 lies halfway from 4 to 9, and 0.9375 three quarters of the way from 9 to 11.
	for q, want := range map[float64]float64{0: 2, 0.125: 3, 0.625: 6.5, 0.9375: 10.5, 1: 11} {
		testkit.Equal(t, want, s.Quantile(q))
	}
	testkit.Equal(t, 2.5, Of([]int64{1, 4}).Median())
}

func TestTooFewValuesGiveNaN(t *testing.T) {
	var empty Sample
	one := Of([]int64{7})
	for name, value := range map[string]float64{
		"mean of none":      empty.Mean(),
		"median of none":    empty.Median(),
		"deviation of none": empty.StdDev(),
		"deviation of one":  one.StdDev(),
	} {
		if !math.IsNaN(value) {
			t.Errorf("%s is %v", name, value)
		}
	}
	testkit.Equal(t, 7, one.Quantile(0.9))
	testkit.Equal(t, []float64{7}, one.Values())
}

func TestMergingIsTheSampleOfAllValues(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	draw := func() []int64 {
		values := make([]int64, random.IntN(8))
		for i := range values {
			values[i] = random.Int64N(10) - 3
		}
		return values
	}
	for range 200 {
		a := draw()
		b := draw()
		want := Of(slices.Concat(a, b))
		got := Of(a).Merge(Of(b))
		if got.N != want.N || got.Sum != want.Sum || !slices.Equal(got.runs, want.runs) {
			t.Fatalf("%v and %v gave %+v", a, b, got)
		}
	}
}

func TestGroupsKeepTheOrderOfFirstUse(t *testing.T) {
	var g Groups[string]
	testkit.Equal(t, []int{0, 1, 2, 0}, []int{g.Add("z", 1), g.Index("empty"), g.Add("a", 2), g.Add("z", 3)})
	testkit.Equal(t, []string{"z", "empty", "a"}, g.Keys)
	testkit.Equal(t, [][]int64{{1, 3}, nil, {2}}, g.Values)
}

func TestFence(t *testing.T) {
	spread := FenceOf([]int64{90, 100, 100, 110, 300})
	testkit.Near(t, 100, spread.Median)
	testkit.Near(t, 51.891, spread.Distance) // 3.5 × 1.4826 × 10
	testkit.Near(t, 50, FenceOf([]int64{1000, 1000, 1001}).Distance)
}

// BenchmarkMedianOfOne reads the samples in another order than it makes them in, as a sorted table does.
func BenchmarkMedianOfOne(b *testing.B) {
	samples := make([]Sample, 1<<22)
	places := rand.New(rand.NewPCG(1, 2)).Perm(len(samples))
	for b.Loop() {
		for _, i := range places {
			samples[i] = Of([]int64{int64(i)})
		}
		for i := range samples {
			samples[i].Median()
		}
	}
}
