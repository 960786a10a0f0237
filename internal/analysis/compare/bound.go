package compare

import (
	"maps"
	"math"
	"math/bits"
	"slices"
	"sort"
)

// This file bounds the chance that a draw's sum is at most some limit, for any sizes and ties.
//
// The pool is taken apart block by block, from both ends towards its largest group of ties. How many of the
// draws that are left fall into a block is hypergeometric. A state is the draws left and the sum so far,
// with its chance. It is settled as soon as the ranks that remain must keep it within the limit, or cannot.
//
// Take 2 draws from the ranks 1 2 4 4 4, and the limit 5:
//
//	block   state (left, sum)   hits     becomes
//	1       (2, 0) 1            1: 2/5   (1, 1) 2/5, which must stay within 5: counted
//	                            0: 3/5   (2, 0) 3/5, which needs at least 2+4: dropped
//
// So the chance is 2/5, and the other blocks are never looked at. With a block for each value, that is exact.
// Three short cuts limit the work. Each can only count more draws as within the limit, so the result is
// never too low:
//
//   - A block may hold neighbouring ranks that differ, and its hits are then taken to be its lowest.
//   - States with nearly the same sum are merged, and take the lower sum.
//   - What has a negligible chance is counted without being followed.
//
// The walk is repeated twice as finely until it is exact or the work is spent.

const (
	// No finer walk begins after this many steps; one takes several times those before it. Most rows of a
	// table are far from significant or far past it, and a closer bound would not change their verdict.
	usualWork     = 30_000
	closeCallWork = 400_000
	// A p between these is a close call, for a table of any length.
	leastClose = 1e-7
	mostClose  = 2 * Alpha
	// moveWork is what preparing a move costs, in steps.
	moveWork = 16
	// The resolution is about the number of blocks.
	coarsest = 4
	finest   = 1 << 20
	// sumsPerBlock times the resolution is how many sums are told apart, for each number of draws left.
	sumsPerBlock = 8
	// negligibleShare of the bound so far is not worth following, and exactShare of it is no error.
	negligibleShare = 1e-9
	exactShare      = 1e-6
)

// boundedChance is at least the chance that a draw's sum lies that far from its mean, or further.
func (p pool) boundedChance(distance int) float64 {
	// A high sum is a low sum of the ranks counted from the top.
	mirrored := make([]int, len(p.ranks))
	for i, rank := range p.ranks {
		mirrored[len(p.ranks)-1-i] = 2*(len(p.ranks)+1) - rank
	}
	limit := p.meanSum() - distance
	tails := []*lowerTail{newLowerTail(p.ranks, p.draws, limit), newLowerTail(mirrored, p.draws, limit)}
	bound := p.boundByUntied(distance)
	guess := p.curve().chanceOf(distance)
	work := 0
	for resolution := coarsest; resolution <= finest && work < allowedWork(bound, guess); resolution *= 2 {
		var counted, unfollowed float64
		rounded := false
		for _, tail := range tails {
			w := walk{lowerTail: tail, resolution: resolution, negligible: bound * negligibleShare}
			w.run()
			counted += w.counted
			unfollowed += w.unfollowed
			rounded = rounded || w.rounded
			work += w.work
		}
		bound = min(bound, counted+unfollowed)
		if !rounded && unfollowed <= counted*exactShare {
			break
		}
	}
	return bound
}

// allowedWork takes the normal curve's guess too, because a coarse bound can hide a close call.
func allowedWork(bound, guess float64) int {
	if leastClose < bound && min(bound, guess) < mostClose {
		return closeCallWork
	}
	return usualWork
}

// span is the positions from start up to end, in the rising ranks.
type span struct{ start, end int }

func (s span) size() int { return s.end - s.start }

// lowerTail is the question: how likely do that many draws from the ranks add up to at most the limit?
type lowerTail struct {
	ranks        []int
	draws, limit int
	// before holds the sum of the ranks before each position.
	before []int
	// usable counts the ranks that are low enough for a draw within the limit.
	usable int
	// core is their largest group of ties. Left to the end, it needs no step: its sum is known.
	core span
}

func newLowerTail(ranks []int, draws, limit int) *lowerTail {
	t := &lowerTail{ranks: ranks, draws: draws, limit: limit, before: make([]int, len(ranks)+1)}
	for i, rank := range ranks {
		t.before[i+1] = t.before[i] + rank
	}
	t.usable = sort.SearchInts(ranks, limit-t.before[draws-1]+1)
	for start := 0; start < t.usable; {
		group := span{start, start + leading(ranks[start:], ranks[start])}
		if group.size() > t.core.size() {
			t.core = group
		}
		start = group.end
	}
	return t
}

// lowest and highest are the extreme sums of n ranks of a span.
func (t *lowerTail) lowest(s span, n int) int  { return t.before[s.start+n] - t.before[s.start] }
func (t *lowerTail) highest(s span, n int) int { return t.before[s.end] - t.before[s.end-n] }

// blocks cuts a span into blocks whose ranks differ by at most width. It splits no group of ties.
func (t *lowerTail) blocks(s span, width int) (blocks []span) {
	for s.size() > 0 {
		size := sort.SearchInts(t.ranks[s.start:s.end], t.ranks[s.start]+width+1)
		blocks = append(blocks, span{s.start, s.start + size})
		s.start += size
	}
	return blocks
}

// state is a sum so far, and its chance.
type state struct {
	sum    int
	chance float64
}

// row is the states that have the same number of draws left, by rising sum.
type row struct {
	left   int
	states []state
}

// move takes a row past a block, with some number of hits in it.
type move struct {
	states []state
	added  int
	chance float64
}

// walk is one pass over the blocks.
type walk struct {
	*lowerTail
	resolution int
	negligible float64

	// rest is the ranks that are not yet passed.
	rest span
	rows []row
	// cells is all zero between its uses.
	cells []state

	// counted and unfollowed add up to the bound.
	counted, unfollowed float64
	// rounded is set once a sum was taken as lower than it is.
	rounded bool
	work    int
}

func (w *walk) run() {
	if w.before[w.draws] > w.limit {
		return
	}
	w.rest = span{0, len(w.ranks)}
	w.rows = []row{{w.draws, []state{{0, 1}}}}
	// One hit on a rank that is not usable breaks the limit, so they can be one block without any loss.
	w.pass(span{w.usable, len(w.ranks)})
	width := 2 * (w.usable - w.core.size()) / w.resolution
	below := w.blocks(span{0, w.core.start}, width)
	above := w.blocks(span{w.core.end, w.usable}, width)
	slices.Reverse(above)
	for _, block := range slices.Concat(below, above) {
		w.rounded = w.rounded || w.ranks[block.start] != w.ranks[block.end-1]
		w.pass(block)
	}
}

// pass takes every state past a block at either end of the rest.
func (w *walk) pass(block span) {
	if len(w.rows) == 0 {
		return
	}
	moves := map[int][]move{} // by the draws left afterwards
	for _, r := range w.rows {
		var rowChance float64
		for _, s := range r.states {
			rowChance += s.chance
		}
		hits := hypergeometric{all: w.rest.size(), marked: block.size(), draws: r.left}
		first, chances, leftOut := hits.likely(w.negligible / rowChance)
		w.unfollowed += leftOut * rowChance
		for i, chance := range chances {
			left := r.left - (first + i)
			moves[left] = append(moves[left], move{r.states, w.lowest(block, first+i), chance})
		}
		w.work += moveWork * len(chances)
	}
	if block.start == w.rest.start {
		w.rest.start = block.end
	} else {
		w.rest.end = block.start
	}
	w.rows = nil
	for _, left := range slices.Sorted(maps.Keys(moves)) {
		if states := w.gather(left, moves[left]); len(states) > 0 {
			w.rows = append(w.rows, row{left, states})
		}
	}
}

// gather makes the moves that end with that many draws left, and returns the states that are not settled.
func (w *walk) gather(left int, moves []move) []state {
	certain := w.limit - w.highest(w.rest, left)
	possible := w.limit - w.lowest(w.rest, left)
	low := math.MaxInt
	high := 0
	for _, m := range moves {
		low = min(low, m.states[0].sum+m.added)
		high = max(high, m.states[len(m.states)-1].sum+m.added)
	}
	low = max(low, certain)
	high = max(min(high, possible), low)
	// A cell spans a power of two, so that a state which stays in its cell is not rounded again and again.
	shift := bits.Len(uint((high - low) / (sumsPerBlock * w.resolution)))
	firstCell := low >> shift
	count := high>>shift - firstCell + 1
	w.cells = slices.Grow(w.cells[:0], count)[:count]
	for _, m := range moves {
		for _, s := range m.states {
			sum := s.sum + m.added
			if sum > possible {
				break
			}
			w.work++
			if sum <= certain {
				w.counted += s.chance * m.chance
			} else {
				w.merge(&w.cells[sum>>shift-firstCell], state{sum, s.chance * m.chance})
			}
		}
	}
	return w.emptyCells()
}

func (w *walk) merge(cell *state, s state) {
	if cell.chance == 0 {
		*cell = s
		return
	}
	w.rounded = w.rounded || s.sum != cell.sum
	cell.sum = min(cell.sum, s.sum)
	cell.chance += s.chance
}

// emptyCells returns the states that are worth following.
func (w *walk) emptyCells() []state {
	kept := w.cells[:0]
	for _, cell := range w.cells {
		if cell.chance > w.negligible {
			kept = append(kept, cell)
		} else {
			w.unfollowed += cell.chance
		}
	}
	states := slices.Clone(kept)
	clear(w.cells)
	w.work += len(w.cells)
	return states
}
