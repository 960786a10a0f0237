package sample

import "slices"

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

// Integers lists the values in rising order.
func (s Sample) Integers() []int64 {
	values := make([]int64, 0, s.N)
	for _, r := range s.runs {
		values = append(values, slices.Repeat([]int64{r.value}, int(r.count))...)
	}
	return values
}
