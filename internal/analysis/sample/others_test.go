package sample

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/nsysq/nsysq/internal/testkit"
)

func TestOthersMediansAgreeWithLeavingOneOut(t *testing.T) {
	testkit.Equal(t, []float64{5.5, 5, 1.5}, OthersMedians([]float64{1, 2, 9}))
	random := rand.New(rand.NewPCG(1, 2))
	for size := 2; size < 12; size++ {
		var whole []int64
		var values []float64
		for i := range size {
			whole = append(whole, random.Int64N(6))
			values = append(values, float64(whole[i]))
		}
		for i, got := range OthersMedians(values) {
			testkit.Equal(t, Of(slices.Delete(slices.Clone(whole), i, i+1)).Median(), got)
		}
	}
}

func TestPoolIsAsLargeAsOneRanksSample(t *testing.T) {
	testkit.Equal(t, []int64{2, 5}, Pool([][]int64{{1, 4}, {2, 5}, {3, 6}}))
	testkit.Equal(t, []int64{1, 1, 7}, Pool([][]int64{Of([]int64{7, 1, 1}).Integers()}))
}
