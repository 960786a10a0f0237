package compare

// exactWork bounds the steps of counting every draw. It allows about 40 values a side, or 3 against 1,000.
const exactWork = 2e7

// fewDraws reports whether samples of those sizes are small enough to count every draw.
func fewDraws(n1, n2 int) bool {
	all := float64(n1 + n2)
	draws := float64(min(n1, n2))
	return 2*all*all*draws*draws <= exactWork
}

// exactChance is the share of all draws whose sum lies at least that far from the mean.
func (p pool) exactChance(distance int) float64 {
	var extreme, all float64
	for sum, ways := range subsetSums(p.ranks, p.draws) {
		all += ways
		if max(sum-p.meanSum(), p.meanSum()-sum) >= distance {
			extreme += ways
		}
	}
	return extreme / all
}

// subsetSums counts, for each total, the ways to reach it with k of the rising ranks. It takes the ranks one by
// one: a draw either leaves the new rank out, or adds it to a draw that is one smaller.
//
// Take the samples 5, 7 and 7, 9. Their doubled ranks are 2, 5, 5 and 8, since the two 7s share ranks 2 and 3.
// Two of those add up to 7 in two ways, to 10 in two, and to 13 in two. The first sample's sum is 7, which lies 3
// from the mean of 10, and so do four of the six draws: p = 4/6.
func subsetSums(ranks []int, k int) []float64 {
	ways := make([][]float64, k+1)
	for size := range ways {
		ways[size] = make([]float64, size*ranks[len(ranks)-1]+1)
	}
	ways[0][0] = 1
	for used, rank := range ranks {
		for size := min(used+1, k); size > 0; size-- {
			for total, count := range ways[size-1][:(size-1)*rank+1] {
				ways[size][total+rank] += count
			}
		}
	}
	return ways[k]
}
