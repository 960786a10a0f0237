package ranks

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"sort"

	"github.com/nsysq/nsysq/internal/analysis/sample"
	"github.com/nsysq/nsysq/trace"
)

// Round is one step of the whole job.
type Round struct {
	// Number counts from 1. Steps and Late have an entry per rank.
	Number int
	Steps  []Step
	// Late is how much less a rank waited in collectives than the median of the others: how long they waited for it.
	Late []int64
	// Slowest is the rank that was last by a telling margin, or -1.
	Slowest int
}

// Align matches the ranks' steps: by their number if all have as many, and else by the clock where
// all have one. Steps that some rank lacks are left out.
func Align(all []*Rank) (rounds []Round, byClock bool) {
	fewest := slices.MinFunc(all, func(a, b *Rank) int { return cmp.Compare(len(a.Steps), len(b.Steps)) })
	byClock = slices.ContainsFunc(all, func(r *Rank) bool { return len(r.Steps) != len(fewest.Steps) }) && !slices.ContainsFunc(all, func(r *Rank) bool { return !r.HasClock })
	for i, reference := range fewest.Steps {
		round := Round{Number: i + 1, Slowest: -1}
		for _, r := range all {
			if !byClock {
				round.Steps = append(round.Steps, r.Steps[i])
				continue
			}
			// A collective makes the ranks' steps end together.
			end, tolerance := reference.End+fewest.Clock-r.Clock, (reference.End-reference.Start)/2
			if k := sort.Search(len(r.Steps), func(k int) bool { return r.Steps[k].End > end-tolerance }); k < len(r.Steps) && r.Steps[k].End <= end+tolerance {
				round.Steps = append(round.Steps, r.Steps[k])
			}
		}
		if len(round.Steps) == len(all) {
			rounds = append(rounds, round)
		}
	}
	return rounds, byClock
}

// othersMedians gives, for each value, the median of the others.
func othersMedians(values []float64) []float64 {
	sorted, medians := slices.Sorted(slices.Values(values)), make([]float64, len(values))
	for i, v := range values {
		own, _ := slices.BinarySearch(sorted, v)
		other := func(k int) float64 {
			if k >= own {
				k++
			}
			return sorted[k]
		}
		medians[i] = (other((len(values)-2)/2) + other((len(values)-1)/2)) / 2
	}
	return medians
}

// Straggler is a rank that the others keep waiting for.
type Straggler struct {
	Rank      int
	LateSteps int
	// Late is the mean over all steps.
	Late int64
	// Cause is "compute", "copy" or a cause of idle time, in Range if that is not nil. It takes Excess longer per step than on the others.
	Cause  string
	Range  *trace.Label
	Excess int64
}

// Judge fills in each round's Late and Slowest, and names the stragglers. It needs two ranks.
// A rank is late in a step by minShare of the step; it straggles if it is late twice, by minShare on
// average, and by three standard errors of the ranks' step-to-step noise.
func Judge(all []*Rank, rounds []Round, minShare float64) (stragglers []Straggler) {
	means, lateSteps := make([]float64, len(all)), make([]int, len(all))
	var meanStep, squares float64
	n := float64(len(rounds))
	for k := range rounds {
		round := &rounds[k]
		waits, lengths := make([]float64, len(all)), make([]int64, len(all))
		for i, s := range round.Steps {
			waits[i], lengths[i] = float64(s.Comm), s.Elapsed
		}
		length := sample.Of(lengths).Median()
		meanStep += length / n
		for i, others := range othersMedians(waits) {
			late := others - waits[i]
			if round.Late, means[i] = append(round.Late, int64(late)), means[i]+late/n; late > 0 && late >= minShare*length {
				if lateSteps[i]++; round.Slowest < 0 || waits[i] < waits[round.Slowest] {
					round.Slowest = i
				}
			}
		}
	}
	for _, round := range rounds {
		for i, late := range round.Late {
			squares += math.Pow(float64(late)-means[i], 2)
		}
	}
	standardError := math.Sqrt(squares / (float64(len(all)) * max(n-1, 1)) / n)
	for i, mean := range means {
		if lateSteps[i] >= 2 && mean >= minShare*meanStep && mean >= 3*standardError {
			stragglers = append(stragglers, explain(all, rounds, Straggler{Rank: i, LateSteps: lateSteps[i], Late: int64(mean)}))
		}
	}
	slices.SortStableFunc(stragglers, func(a, b Straggler) int { return cmp.Compare(b.Late, a.Late) })
	return stragglers
}

// explain finds what the straggler spends most time on beyond what the others do.
func explain(all []*Rank, rounds []Round, s Straggler) Straggler {
	consider := func(why reason, perStep func(rank int) float64) {
		values := make([]float64, len(all))
		for i := range values {
			values[i] = perStep(i)
		}
		if excess := int64(values[s.Rank] - othersMedians(values)[s.Rank]); excess > s.Excess {
			if s.Cause, s.Excess, s.Range = why.cause, excess, nil; why.named {
				s.Range = &why.where
			}
		}
	}
	mean := func(get func(*Step) int64) func(int) float64 {
		return func(rank int) (sum float64) {
			for _, round := range rounds {
				sum += float64(get(&round.Steps[rank]))
			}
			return sum / float64(len(rounds))
		}
	}
	consider(reason{cause: "compute"}, mean(func(s *Step) int64 { return s.Compute }))
	consider(reason{cause: "copy"}, mean(func(s *Step) int64 { return s.Copy }))
	for _, why := range slices.SortedFunc(maps.Keys(all[s.Rank].idle), func(a, b reason) int {
		return cmp.Or(cmp.Compare(a.cause, b.cause), cmp.Compare(a.where.String(), b.where.String()))
	}) {
		consider(why, func(rank int) float64 { return all[rank].idle[why] })
	}
	if s.Excess < s.Late/4 { // too little to be the cause
		s.Cause, s.Range, s.Excess = "", nil, 0
	}
	return s
}
