package sample

import (
	"math"
	"slices"
)

// Pool makes one sample of those of some ranks. It has the spread of all their values, but only as many values as
// one rank has, since ranks that keep step are no further measurements. Of {1, 3, 5} and {2, 4, 6}, it is {2, 4, 6}.
func Pool(ranks [][]int64) []int64 {
	all := slices.Concat(ranks...)
	if len(all) == 0 {
		return nil
	}
	slices.Sort(all)
	pooled := make([]int64, max((len(all)+len(ranks)/2)/len(ranks), 1))
	for i := range pooled {
		pooled[i] = all[(2*i+1)*len(all)/(2*len(pooled))] // the middle of its share
	}
	return pooled
}

// LinedUp takes each rank's values in the order of its steps, and gives those of each step. Ranks may have dropped
// different numbers of first steps, so they are lined up from the last, and the steps are as many as most ranks have.
// Of {1, 2, 3}, {4, 5} and {6, 7}, it is {2, 4, 6} and {3, 5, 7}.
func LinedUp(ranks [][]int64) [][]int64 {
	var lengths []int64
	for _, values := range ranks {
		lengths = append(lengths, int64(len(values)))
	}
	steps := make([][]int64, int(Of(lengths).Median()))
	for i := range steps {
		for _, values := range ranks {
			if own := len(values) - len(steps) + i; own >= 0 {
				steps[i] = append(steps[i], values[own])
			}
		}
	}
	return steps
}

// Medians has the rounded one of each group. None may be empty.
func Medians(groups [][]int64) []int64 {
	var medians []int64
	for _, values := range groups {
		medians = append(medians, int64(math.Round(Of(values).Median())))
	}
	return medians
}

// Integers lists the values in rising order.
func (s Sample) Integers() []int64 {
	values := make([]int64, 0, s.N)
	for _, r := range s.distinct() {
		values = append(values, slices.Repeat([]int64{r.value}, int(r.count))...)
	}
	return values
}
