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

// subsetSums counts, for each total, the ways to reach it with k of the rising ranks.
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
