package ranks

import (
	"cmp"
	"maps"
	"slices"

	"github.com/nsysq/nsysq/internal/analysis/idle"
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
}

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
}

// explain is nil unless something explains a quarter of the lateness.
func explain(ranks []*Rank, rounds []Round, s *Straggler) *Explanation {
	idleReasons := slices.SortedFunc(maps.Keys(ranks[s.Rank].idle), func(a, b reason) int {
		return cmp.Or(cmp.Compare(a.Name(), b.Name()), cmp.Compare(a.place.String(), b.place.String()))
	})
	var best Explanation
	for _, why := range append([]reason{{Activity: Computing}, {Activity: Copying}}, idleReasons...) {
		perStep := make([]float64, len(ranks))
		for rank := range ranks {
			if why.Activity == Idling {
				perStep[rank] = ranks[rank].idle[why]
			} else {
				perStep[rank] = meanWork(rounds, rank, why.Activity)
			}
		}
		excess := int64(perStep[s.Rank] - othersMedians(perStep)[s.Rank])
		if excess > best.Excess {
			best = Explanation{why, excess}
		}
	}
	if best.Excess == 0 || best.Excess < s.Late/4 {
		return nil
	}
	return &best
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
