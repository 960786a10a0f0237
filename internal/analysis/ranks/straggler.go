package ranks

import (
	"cmp"
	"math"
	"slices"

	"github.com/nsysq/nsysq/internal/analysis/sample"
	"github.com/nsysq/nsysq/internal/model"
)

// Straggler is a rank that the others keep waiting for.
type Straggler struct {
	Rank      int
	LateSteps int
	// Late is the mean over all steps.
	Late int64
	// Why is nil if nothing that was traced explains it.
	Why *Explanation
}

const (
	leastLateSteps = 2
	// noiseLevels is how many standard errors a rank's mean lateness must be.
	noiseLevels = 3
)

// judge fills in each round's Late and Slowest, and names the stragglers, the latest first. It needs two ranks.
//
// A collective ends when its last rank has arrived, so the rank that spends least time in it was the last.
// If three ranks spend 10, 11 and 2 ms in a step's collectives, the third is late by 10.5 - 2 = 8.5 ms.
// A rank is late in a step if that is minShare of the step. It straggles if it is late twice, by minShare
// on average, and by more than the ranks' step-to-step noise explains.
func judge(ranks []*Rank, rounds []Round, minShare float64) []Straggler {
	n := float64(len(rounds))
	meanLate := make([]float64, len(ranks))
	lateSteps := make([]int, len(ranks))
	var meanStep float64
	for k := range rounds {
		round := &rounds[k]
		length := round.medianLength()
		meanStep += length / n
		for rank, late := range round.lateness() {
			round.Late = append(round.Late, int64(late))
			meanLate[rank] += late / n
			if late <= 0 || late < minShare*length {
				continue
			}
			lateSteps[rank]++
			if round.Slowest == model.None || round.Steps[rank].Comm < round.Steps[round.Slowest].Comm {
				round.Slowest = rank
			}
		}
	}

	noise := noiseLevels * standardError(rounds, meanLate)
	var stragglers []Straggler
	for rank, late := range meanLate {
		if lateSteps[rank] >= leastLateSteps && late >= minShare*meanStep && late >= noise {
			s := Straggler{Rank: rank, LateSteps: lateSteps[rank], Late: int64(late)}
			s.Why = explain(ranks, rounds, &s)
			stragglers = append(stragglers, s)
		}
	}
	slices.SortStableFunc(stragglers, func(a, b Straggler) int { return cmp.Compare(b.Late, a.Late) })
	return stragglers
}

func (r Round) medianLength() float64 {
	lengths := make([]int64, len(r.Steps))
	for rank, step := range r.Steps {
		lengths[rank] = step.Length
	}
	return sample.Of(lengths).Median()
}

// lateness is how much less each rank waited than the median of the others.
func (r Round) lateness() []float64 {
	waits := make([]float64, len(r.Steps))
	for rank, step := range r.Steps {
		waits[rank] = float64(step.Comm)
	}
	late := othersMedians(waits)
	for rank := range late {
		late[rank] -= waits[rank]
	}
	return late
}

// standardError is that of a rank's mean lateness, with the variance pooled over all ranks.
func standardError(rounds []Round, meanLate []float64) float64 {
	var squares float64
	for _, round := range rounds {
		for rank, late := range round.Late {
			squares += math.Pow(float64(late)-meanLate[rank], 2)
		}
	}
	n := float64(len(rounds))
	variance := squares / (float64(len(meanLate)) * max(n-1, 1))
	return math.Sqrt(variance / n)
}

// othersMedians gives, for each value, the median of the others. It sorts once, since a job may have thousands.
func othersMedians(values []float64) []float64 {
	sorted := slices.Sorted(slices.Values(values))
	others := len(values) - 1
	medians := make([]float64, len(values))
	for i, value := range values {
		own, _ := slices.BinarySearch(sorted, value)
		other := func(k int) float64 {
			if k >= own {
				return sorted[k+1]
			}
			return sorted[k]
		}
		medians[i] = (other((others-1)/2) + other(others/2)) / 2
	}
	return medians
}
