package ranks

import (
	"cmp"
	"slices"
	"sort"

	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/model"
)

// Round is one step of the whole job.
type Round struct {
	// Number counts from 1. Steps has an entry per rank.
	Number int
	Steps  []Step
	// Slowest is the index of the rank that was latest, by a telling margin, or model.None.
	Slowest int
}

func (r Round) communicates() bool {
	return slices.ContainsFunc(r.Steps, func(s Step) bool { return s.Comm > 0 })
}

func (r Round) startsUp() bool {
	return slices.ContainsFunc(r.Steps, func(s Step) bool { return s.startsUp })
}

// extremes runs from the least to the greatest of something over the ranks.
func (r Round) extremes(of func(rank int, s *Step) int64) interval.Span {
	extremes := interval.Nothing
	for rank := range r.Steps {
		value := of(rank, &r.Steps[rank])
		extremes = extremes.Hull(interval.Span{Start: value, End: value})
	}
	return extremes
}

// Elapsed runs from the least elapsed time of any rank to the greatest.
func (r Round) Elapsed() interval.Span {
	return r.extremes(func(_ int, s *Step) int64 { return s.Elapsed })
}

// WaitSpread is the most time that a rank spent in collectives, less the least.
func (r Round) WaitSpread() int64 {
	return r.extremes(func(_ int, s *Step) int64 { return s.Comm }).Len()
}

// StartSpread runs from the first rank's start to the last's. It is known only if all have a clock.
func (r Round) StartSpread(ranks []*Rank) (spread int64, known bool) {
	starts := r.extremes(func(rank int, s *Step) int64 { return s.Start + ranks[rank].Clock })
	return starts.Len(), allHaveClocks(ranks)
}

func allHaveClocks(ranks []*Rank) bool {
	return !slices.ContainsFunc(ranks, func(r *Rank) bool { return !r.HasClock })
}

// Alignment says which steps of the ranks belong together.
type Alignment struct {
	Rounds []Round
	// Uneven is set if the ranks have different numbers of steps. They are then matched ByClock if all have one,
	// and else, like even ones, by their number.
	Uneven, ByClock bool
}

// align leaves out the steps that some rank lacks.
func align(ranks []*Rank) *Alignment {
	fewest := slices.MinFunc(ranks, func(a, b *Rank) int { return cmp.Compare(len(a.Steps), len(b.Steps)) })
	a := &Alignment{Uneven: slices.ContainsFunc(ranks, func(r *Rank) bool { return len(r.Steps) > len(fewest.Steps) })}
	a.ByClock = a.Uneven && allHaveClocks(ranks)
	for i, reference := range fewest.Steps {
		round := Round{Number: i + 1, Slowest: model.None}
		for _, rank := range ranks {
			if !a.ByClock {
				round.Steps = append(round.Steps, rank.Steps[i])
			} else if step, found := rank.endingWith(reference, fewest.Clock); found {
				round.Steps = append(round.Steps, step)
			}
		}
		if len(round.Steps) == len(ranks) {
			a.Rounds = append(a.Rounds, round)
		}
	}
	return a
}

// endingWith finds the step that ends within half a step of another rank's. A collective makes them end together.
func (r *Rank) endingWith(other Step, otherClock int64) (step Step, found bool) {
	end := other.End + otherClock - r.Clock
	tolerance := (other.End - other.Start) / 2
	i := sort.Search(len(r.Steps), func(i int) bool { return r.Steps[i].End > end-tolerance })
	if i == len(r.Steps) || r.Steps[i].End > end+tolerance {
		return step, false
	}
	return r.Steps[i], true
}
