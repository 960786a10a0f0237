package ranks

import (
	"cmp"
	"maps"
	"slices"

	"github.com/nsysq/nsysq/internal/analysis/idle"
	"github.com/nsysq/nsysq/internal/analysis/sample"
	"github.com/nsysq/nsysq/trace"
)

// Activity is what a GPU spends time on.
type Activity uint8

// The activities.
const (
	Computing Activity = iota
	Copying
	Idling
)

// reason is something that takes a rank's time. It is the same value on every rank.
type reason struct {
	Activity Activity
	// Cause and place are for Idling. The place counts only if inRange is set.
	Cause   idle.Cause
	place   trace.Label
	inRange bool
	// anywhere stands for the cause in all places together.
	anywhere bool
}

// widened is the same cause of idle time, wherever the program was.
func (r reason) widened() reason { return reason{Activity: Idling, Cause: r.Cause, anywhere: true} }

func idleReason(cause idle.Cause, place *trace.Label) reason {
	r := reason{Activity: Idling, Cause: cause}
	if place != nil {
		r.place = *place
		r.inRange = true
	}
	return r
}

// Name is "compute", "copy" or a cause of idle time.
func (r reason) Name() string {
	switch r.Activity {
	case Computing:
		return "compute"
	case Copying:
		return "copy"
	}
	return r.Cause.String()
}

// Range is where the program was while the GPU was idle, or nil.
func (r reason) Range() *trace.Label {
	if !r.inRange {
		return nil
	}
	return &r.place
}

// Explanation is what a straggler spends most time on beyond what the others do.
type Explanation struct {
	reason
	// Excess is how much longer that takes per step than the median of the others.
	Excess int64
	// BeforeExchanges is set if it does so only before the exchanges that it is late for.
	BeforeExchanges bool
}

// explainer finds out why ranks are late in some rounds.
type explainer struct {
	ranks  []*Rank
	rounds []Round
	// excesses has, for a reason, how much longer each rank spends on it in a step than the median of the others.
	excesses map[reason][]float64
}

func newExplainer(ranks []*Rank, rounds []Round) *explainer {
	return &explainer{ranks: ranks, rounds: rounds, excesses: map[reason][]float64{}}
}

// explain is nil unless something explains a quarter of the lateness. Ranks that pause in turn spend the same on
// everything in a whole step, and differ only on their way to each exchange. Idle time is put down to one range
// if that is enough, and else to its cause alone.
func (e *explainer) explain(s *Straggler) *Explanation {
	if !e.ranks[s.Rank].HasGPU() {
		return nil
	}
	inSteps := e.inWholeSteps(s.Rank)
	onTheWay := e.beforeExchanges(s.Rank)
	for _, anywhere := range []bool{false, true} {
		best := largest(inSteps, anywhere)
		if before := largest(onTheWay, anywhere); 2*best.Excess < before.Excess {
			best = before
			best.BeforeExchanges = true
		}
		if best.Excess > 0 && best.Excess >= s.Late/4 {
			return &best
		}
	}
	return nil
}

func (e *explainer) inWholeSteps(rank int) map[reason]float64 {
	reasons := slices.AppendSeq([]reason{{Activity: Computing}, {Activity: Copying}}, maps.Keys(e.ranks[rank].idle))
	own := map[reason]float64{}
	for _, why := range reasons {
		if e.excesses[why] == nil {
			e.excesses[why] = e.excessesOf(why)
		}
		own[why] = e.excesses[why][rank]
	}
	return own
}

func (e *explainer) excessesOf(why reason) []float64 {
	perStep := make([]float64, len(e.ranks))
	for rank := range e.ranks {
		if why.Activity == Idling {
			perStep[rank] = e.ranks[rank].idle[why]
		} else {
			perStep[rank] = meanWork(e.rounds, rank, why.Activity)
		}
	}
	for rank, others := range sample.OthersMedians(perStep) {
		perStep[rank] -= others
	}
	return perStep
}

// beforeExchanges holds a rank's way to each exchange that it was late for against that of the one that waited most.
func (e *explainer) beforeExchanges(rank int) map[reason]float64 {
	excess := map[reason]float64{}
	for _, round := range e.rounds {
		for _, d := range round.Steps[rank].delays {
			if d.early != nil && d.early.HasGPU() {
				// Ways to the exchanges of two groups overlap, and what lies on both counts once.
				share := float64(d.By) / float64(d.By+d.Counted)
				e.ranks[rank].past.tally(d.Late.Since, share, excess)
				d.early.past.tally(d.Early.Since, -share, excess)
			}
		}
	}
	for why := range excess {
		excess[why] /= float64(len(e.rounds))
	}
	return excess
}

// largest passes over time in MPI, which is the effect of being late or early, and not its cause.
func largest(excess map[reason]float64, anywhere bool) Explanation {
	reasons := slices.SortedFunc(maps.Keys(excess), func(a, b reason) int {
		return cmp.Or(
			cmp.Compare(a.Activity, b.Activity),
			cmp.Compare(a.Name(), b.Name()),
			cmp.Compare(a.place.String(), b.place.String()),
		)
	})
	var best Explanation
	for _, why := range reasons {
		inMPI := why.Activity == Idling && why.Cause == idle.MPI
		if ns := int64(excess[why]); ns > best.Excess && !inMPI && why.anywhere == anywhere {
			best = Explanation{reason: why, Excess: ns}
		}
	}
	return best
}

// meanWork is the time that a rank spends computing or copying in a step.
func meanWork(rounds []Round, rank int, activity Activity) float64 {
	var sum float64
	for _, round := range rounds {
		if activity == Computing {
			sum += float64(round.Steps[rank].Compute)
		} else {
			sum += float64(round.Steps[rank].Copy)
		}
	}
	return sum / float64(len(rounds))
}
