package ranks

import (
	"cmp"
	"math"
	"slices"

	"github.com/nsysq/nsysq/internal/analysis/peers"
	"github.com/nsysq/nsysq/internal/analysis/sample"
	"github.com/nsysq/nsysq/internal/model"
)

// Verdict says which ranks the others keep waiting for.
type Verdict struct {
	// Steps is how many were judged.
	Steps int
	// Stragglers has the latest first.
	Stragglers []Straggler
	// InTurn is set if they wait for each other too, so that none is slower than the rest throughout.
	InTurn bool
	// Wait is a rank's mean waiting in a step, and Step the mean length of one.
	Wait, Step int64
}

// Straggler is a rank that the others keep waiting for.
type Straggler struct {
	// Rank is its index in the job's.
	Rank      int
	LateSteps int
	// Late is the mean over all steps.
	Late int64
	// Why is nil if nothing that was traced explains it.
	Why *Explanation
}

// delay is a rank's coming late to one exchange. The early rank is nil if it is not selected.
type delay struct {
	peers.Delay
	early *Rank
}

func addDelays(delays []peers.Delay, owners map[*peers.Party]*Rank) {
	for _, d := range delays {
		rank := owners[d.Late.Party]
		if rank == nil {
			continue
		}
		if step := rank.stepAt(d.Late.Exchange.Asked); step != nil {
			step.Late += d.By
			step.delays = append(step.delays, delay{d, owners[d.Early.Party]})
		}
	}
}

const (
	leastLateSteps = 2
	// noiseLevels is how many standard errors a mean lateness must be.
	noiseLevels = 3
)

// judge fills in each round's Slowest, and is nil for fewer than two rounds that can be judged. It needs two ranks.
//
// A rank is late in a step if the others waited for it for minShare of the step, in all its exchanges together.
// It straggles if it is late twice, by minShare on average, and by more than the step-to-step noise explains.
// Where the late rank changes from step to step, none may pass that alone, and all are then judged together.
func judge(ranks []*Rank, rounds []Round, minShare float64) *Verdict {
	rounds = typical(rounds)
	if len(rounds) < leastLateSteps {
		return nil
	}
	t := tallyRounds(rounds, minShare)
	least := minShare * t.step
	noise := noiseLevels * standardError(t.late)
	var late, steadily []int
	for rank := range ranks {
		if t.lateSteps[rank] < leastLateSteps {
			continue
		}
		late = append(late, rank)
		if mean(t.late[rank]) >= max(least, noise) {
			steadily = append(steadily, rank)
		}
	}
	together := t.sum(late)
	named := steadily
	mostlyOthers := 2*mean(t.sum(steadily)) < mean(together)
	if len(late) > 1 && mostlyOthers && mean(together) >= max(least, noiseLevels*standardError([][]float64{together})) {
		named = late
	}

	v := &Verdict{Steps: len(rounds), Wait: int64(mean(t.wait)), Step: int64(t.step)}
	explainer := newExplainer(ranks, rounds)
	for _, rank := range named {
		s := Straggler{Rank: rank, LateSteps: t.lateSteps[rank], Late: int64(math.Round(mean(t.late[rank])))}
		s.Why = explainer.explain(&s)
		v.Stragglers = append(v.Stragglers, s)
	}
	slices.SortStableFunc(v.Stragglers, func(a, b Straggler) int { return cmp.Compare(b.Late, a.Late) })
	v.InTurn = len(named) > 1 && 2*t.wait[v.Stragglers[0].Rank] >= float64(v.Stragglers[0].Late)
	return v
}

// typical leaves out the rounds that could only dilute a rank's lateness: those up to the first exchange, and those
// at the end in which the captures hold none.
func typical(rounds []Round) []Round {
	first := slices.IndexFunc(rounds, func(r Round) bool { return r.communicates() || r.startsUp() })
	if first < 0 {
		return nil
	}
	if rounds[first].startsUp() {
		rounds = rounds[first+1:]
	}
	for len(rounds) > 0 && !rounds[len(rounds)-1].communicates() {
		rounds = rounds[:len(rounds)-1]
	}
	return rounds
}

// tally has an entry for each rank.
type tally struct {
	// late has one for each round too, and wait is a mean over them.
	late      [][]float64
	wait      []float64
	lateSteps []int
	// step is the mean length of a round.
	step float64
}

func tallyRounds(rounds []Round, minShare float64) tally {
	ranks := len(rounds[0].Steps)
	t := tally{late: make([][]float64, ranks), wait: make([]float64, ranks), lateSteps: make([]int, ranks)}
	n := float64(len(rounds))
	for k := range rounds {
		round := &rounds[k]
		length := round.medianLength()
		t.step += length / n
		for rank, step := range round.Steps {
			t.late[rank] = append(t.late[rank], float64(step.Late))
			t.wait[rank] += float64(step.Wait) / n
			if step.Late == 0 || float64(step.Late) < minShare*length {
				continue
			}
			t.lateSteps[rank]++
			if round.Slowest == model.None || step.Late > round.Steps[round.Slowest].Late {
				round.Slowest = rank
			}
		}
	}
	return t
}

// sum adds up the lateness of some ranks in each round.
func (t *tally) sum(ranks []int) []float64 {
	sums := make([]float64, len(t.late[0]))
	for _, rank := range ranks {
		for round, late := range t.late[rank] {
			sums[round] += late
		}
	}
	return sums
}

func (r Round) medianLength() float64 {
	lengths := make([]int64, len(r.Steps))
	for rank, step := range r.Steps {
		lengths[rank] = step.Time.Len()
	}
	return sample.Of(lengths).Median()
}

func mean(values []float64) float64 {
	var sum float64
	for _, value := range values {
		sum += value
	}
	return sum / float64(len(values))
}

// standardError is that of the mean of one series, with the variance pooled over all. Each has two values or more.
func standardError(series [][]float64) float64 {
	var squares float64
	for _, values := range series {
		centre := mean(values)
		for _, value := range values {
			squares += (value - centre) * (value - centre)
		}
	}
	n := float64(len(series[0]))
	variance := squares / (float64(len(series)) * (n - 1))
	return math.Sqrt(variance / n)
}
