package compare

import "slices"

// hypergeometric is the distribution of how many of some draws fall on the marked items of a pool.
type hypergeometric struct{ all, marked, draws int }

// rise is the chance of hits+1 over that of hits.
func (h hypergeometric) rise(hits int) float64 {
	unmarkedLeft := h.all - h.marked - (h.draws - hits)
	return float64(h.marked-hits) * float64(h.draws-hits) / (float64(hits+1) * float64(unmarkedLeft+1))
}

// likely gives the chances of first, first+1, … hits. It leaves out each tail whose chance is below
// negligible; leftOut is at least the chance of those tails, and no chance is too low.
func (h hypergeometric) likely(negligible float64) (first int, chances []float64, leftOut float64) {
	fewest := max(h.draws-(h.all-h.marked), 0)
	most := min(h.draws, h.marked)
	mode := (h.draws + 1) * (h.marked + 1) / (h.all + 2)
	// Chances are taken relative to the mode's, from which they fall to both sides. So a tail's
	// chance is at most that of its first count times its length.
	chances = []float64{1}
	for first = mode; first > fewest; first-- {
		next := chances[len(chances)-1] / h.rise(first-1)
		if tail := next * float64(first-fewest); tail < negligible {
			leftOut += tail
			break
		}
		chances = append(chances, next)
	}
	slices.Reverse(chances)
	for last := mode; last < most; last++ {
		next := chances[len(chances)-1] * h.rise(last)
		if tail := next * float64(most-last); tail < negligible {
			leftOut += tail
			break
		}
		chances = append(chances, next)
	}
	var total float64
	for _, chance := range chances {
		total += chance
	}
	for i := range chances {
		chances[i] /= total
	}
	return first, chances, leftOut / total
}
