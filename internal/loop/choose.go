package loop

import (
	"cmp"
	"slices"
	"sort"

	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/framework"
	"github.com/nsysq/nsysq/internal/model/waits"
)

const (
	// leastMainShare of the work makes a series the program's loop, and leastOtherShare makes it worth a mention.
	leastMainShare  = 0.4
	leastOtherShare = 0.2
	// Rounds from this share of the longest are as long: they are parts of one step, marked at different places.
	asLong = 0.75
	// Of candidates that are otherwise equal, those that hold less than this share of the best one's work lose.
	asMuch = 0.8
	// leastForVariants is the fewest kernels in a round that is not of constant length by chance.
	leastForVariants = 10
	// Kernels that only log have under mostLogging of a loop's work, and leastWaiting of its rounds have a wait.
	mostLogging  = 0.005
	leastWaiting = 0.9
)

// choose takes the outermost of the candidates that hold a share of the work. It is nil if none does.
//
// The outermost is the one with the longest round. In a model of 32 layers, a layer's kernel comes round after
// 57 kernels, and the embedding after 1,832: that is the step. Many series have that same round, and of those it takes
// the one that a reader would: the program's own range, around the others, and first in the step.
func (s *scout) choose(all []*candidate, leastShare float64) *candidate {
	left := only(all, func(c *candidate) bool { return s.share(c) >= leastShare })
	if len(left) == 0 {
		return nil
	}
	left = withoutPairs(left)
	left = withoutOccasional(left)
	left = withoutVariants(left)
	left = s.withoutLogging(left)

	longest := slices.MaxFunc(left, byRound).round
	left = only(left, func(c *candidate) bool { return c.round >= asLong*longest })
	left = prefer(left, func(c *candidate) bool { return c.Kind == OfRange })
	left = prefer(left, func(c *candidate) bool { return !s.liesInAny(c, left) })
	left = prefer(left, func(c *candidate) bool { return c.thread == s.model.Host(s.process) })
	most := slices.MaxFunc(left, func(a, b *candidate) int { return cmp.Compare(a.held, b.held) }).held
	left = only(left, func(c *candidate) bool { return float64(c.held) >= asMuch*float64(most) })
	return slices.MinFunc(left, s.byFirstStart)
}

func aboutAsLong(a, b float64) bool { return min(a, b) >= asLong*max(a, b) }

func byRound(a, b *candidate) int { return cmp.Compare(a.round, b.round) }

func (s *scout) byFirstStart(a, b *candidate) int {
	return cmp.Or(
		cmp.Compare(a.time(s.model, a.starts[0]), b.time(s.model, b.starts[0])),
		cmp.Compare(a.starts[0].index, b.starts[0].index),
	)
}

// only is the candidates that pass a test, and prefer is all of them if none does.
func only[T any](all []T, passes func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(all), func(one T) bool { return !passes(one) })
}

func prefer[T any](all []T, passes func(T) bool) []T {
	if passed := only(all, passes); len(passed) > 0 {
		return passed
	}
	return all
}

// withoutPairs drops the ranges that start only twice, and so have one period, if another range has more.
func withoutPairs(all []*candidate) []*candidate {
	hasMore := func(c *candidate) bool { return len(c.starts) >= leastStarts }
	if !slices.ContainsFunc(all, func(c *candidate) bool { return c.Kind == OfRange && hasMore(c) }) {
		return all
	}
	return only(all, hasMore)
}

// withoutOccasional drops what comes once in several steps, such as a checkpoint. By its rhythm alone that is
// an outer loop, like the loss after several layers. So this needs a range whose name says that it is the step.
// A range around the steps stays.
func withoutOccasional(all []*candidate) []*candidate {
	named := only(all, func(c *candidate) bool { return c.Kind == OfRange && framework.NamesStep(c.Label) })
	if len(named) == 0 {
		return all
	}
	step := slices.MaxFunc(named, byRound)
	return only(all, func(c *candidate) bool { return asLong*c.round <= step.round || c.encloses() })
}

// withoutVariants drops the kernels that come in every second or third step, in place of others. A solver that sweeps
// along x in even steps and along y in odd ones has those. Unlike an outer loop, they add nothing to a round:
//
//	variants   A b c X  A b c Y  A b c X  A b c Y     every round of A has 4 kernels, so A is the step
//	outer      X  A b c  A b c  X  A b c  A b c       rounds of A have 3 or 4, so X is the step
func withoutVariants(all []*candidate) []*candidate {
	type lane struct{ thread, gpu int32 }
	constant := map[lane]*candidate{} // the one with most starts
	for _, c := range all {
		if c.Kind == OfRange {
			continue
		}
		kernels, regular := c.rhythm()
		other := constant[lane{c.thread, c.gpu}]
		if regular == 1 && kernels >= leastForVariants && (other == nil || len(c.starts) > len(other.starts)) {
			constant[lane{c.thread, c.gpu}] = c
		}
	}
	return only(all, func(c *candidate) bool {
		step := constant[lane{c.thread, c.gpu}]
		return c.Kind == OfRange || step == nil || !c.isVariantIn(step)
	})
}

// isVariantIn reports whether a kernel's round is several whole rounds of a step, which goes on throughout.
func (c *candidate) isVariantIn(step *candidate) bool {
	own, _ := c.rhythm()
	kernels, _ := step.rhythm()
	rounds := int(own / kernels)
	return rounds > 1 && own%kernels == 0 && len(step.starts) > rounds*(len(c.starts)-1)
}

// withoutLogging drops the kernels that add next to nothing to every tenth step, say, of a loop that waits for the GPU
// in each. The layers of a model also have little around them, but they are launched without a wait.
func (s *scout) withoutLogging(all []*candidate) []*candidate {
	// Many kernels stand for each loop. One for each number of starts is enough, from the innermost outwards.
	loops := only(all, func(c *candidate) bool { return c.Kind != OfRange })
	slices.SortStableFunc(loops, func(a, b *candidate) int { return cmp.Compare(len(b.starts), len(a.starts)) })
	loops = slices.CompactFunc(loops, func(a, b *candidate) bool { return len(a.starts) == len(b.starts) })
	for _, step := range loops {
		isRare := func(one *series) bool { return one.Kind != OfRange && 2*len(one.starts) <= len(step.starts) }
		var rareWork int64
		for _, one := range s.kernels {
			if isRare(one) && s.overlaps(one, step.series) {
				rareWork += one.work
			}
		}
		if float64(rareWork) < mostLogging*float64(step.held) && s.waitsInMostRounds(step.series) {
			return only(all, func(c *candidate) bool { return !isRare(c.series) || !s.overlaps(c.series, step.series) })
		}
	}
	return all
}

func (s *scout) overlaps(a, b *series) bool {
	last := func(one *series) int32 { return one.starts[len(one.starts)-1].position }
	return a.starts[0].position <= last(b) && b.starts[0].position <= last(a)
}

func (s *scout) waitsInMostRounds(one *series) bool {
	own := waits.ByThread(s.model.Facts)[one.thread]
	waiting := interval.CoverOf(interval.Merge(own.Sync, own.Copy))
	var cursor interval.Cursor
	rounds := 0
	for i, next := range one.starts[1:] {
		round := interval.Span{Start: one.time(s.model, one.starts[i]), End: one.time(s.model, next)}
		if waiting.Within(round, &cursor) > 0 {
			rounds++
		}
	}
	return float64(rounds) >= leastWaiting*float64(len(one.starts)-1)
}

// liesInAny reports whether a range mostly lies inside another candidate, or inside most instances of one.
func (s *scout) liesInAny(c *candidate, others []*candidate) bool {
	// Hundreds of sibling ranges can have the same round, and few of them hold most of the work.
	return c.Kind == OfRange && slices.ContainsFunc(others, func(other *candidate) bool {
		return other != c && other.encloses() && s.liesIn(c, other)
	})
}

func (s *scout) liesIn(inner, outer *candidate) bool {
	ranges := s.model.Ranges
	inside := 0
	for _, at := range inner.starts {
		// A range follows those around it.
		next := sort.Search(len(outer.starts), func(i int) bool { return outer.starts[i].index > at.index })
		if next > 0 && ranges.At(int(outer.starts[next-1].index)).End >= ranges.At(int(at.index)).End {
			inside++
		}
	}
	return 2*inside > min(len(inner.starts), len(outer.starts))
}
