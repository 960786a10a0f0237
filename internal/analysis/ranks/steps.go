package ranks

import (
	"slices"
	"sort"

	"github.com/nsysq/nsysq/internal/analysis/idle"
	"github.com/nsysq/nsysq/internal/analysis/steps"
	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/loop"
	"github.com/nsysq/nsysq/internal/model"
)

// Step is one rank's part in a step.
type Step struct {
	// These are of its range, which may be a small part of the whole step's Time.
	Start, End, Elapsed int64
	Time                interval.Span
	HasPeriod           bool
	// Launching is when its work is launched. The times below are sums over what was launched or called then.
	Launching           interval.Span
	Comm, Compute, Copy int64
	// Wait is the part of Comm that is waiting, and Late how long the others waited for the rank. [Join] sets them.
	Wait, Late int64
	// startsUp is set if it holds the rank's first exchange, in which the ranks wait for each other to start.
	startsUp bool
	delays   []delay
}

// stepAt is the one that launches or calls at a time, or nil. Helper threads often do that, so the thread is no matter.
func (r *Rank) stepAt(time int64) *Step {
	after := sort.Search(len(r.Steps), func(i int) bool { return r.Steps[i].Launching.Start > time })
	if after == 0 || time >= r.Steps[after-1].Launching.End {
		return nil
	}
	return &r.Steps[after-1]
}

func (r *reader) addSteps(rank *Rank, track *loop.Track) {
	for i, s := range r.stepsOn[track] {
		rank.Steps = append(rank.Steps, Step{
			Start:     s.Start,
			End:       s.End,
			Elapsed:   s.Values[r.series.Own()],
			Time:      track.Steps[i].Time,
			HasPeriod: s.HasPeriod,
			Launching: s.Launching,
		})
	}
	rank.Skipped = track.Skipped
}

func groupSteps(series *steps.Series) map[*loop.Track][]steps.Step {
	byTrack := map[*loop.Track][]steps.Step{}
	for _, step := range slices.Concat(series.Skipped, series.Kept) {
		byTrack[step.Track] = append(byTrack[step.Track], step)
	}
	return byTrack
}

// addWork adds what a rank's GPU did in its steps.
func (r *reader) addWork(rank *Rank, track *loop.Track) {
	m := r.model
	for _, i := range m.OpsOn(rank.GPU) {
		op := &m.Trace.Ops[i]
		launch := m.Launch(int(i))
		step := rank.stepAt(launch.Time)
		switch {
		case step == nil || launch.Thread == model.None:
		case copies(op):
			step.Copy += op.End - op.Start
		case r.computes(op):
			step.Compute += op.End - op.Start
		}
	}
	if r.communicates && len(track.Kept()) > 0 {
		r.addIdle(rank, track.Kept())
	}
}

// gapsPerStep bounds the gaps that are kept: each lasts at least a step divided by this.
const gapsPerStep = 100

// addIdle explains the GPU's idle time from the first of some steps to the last.
func (r *reader) addIdle(rank *Rank, kept []loop.Step) {
	window := interval.Nothing
	for _, s := range kept {
		window = window.Hull(s.Time)
	}
	leastGap := window.Len() / int64(len(kept)) / gapsPerStep
	report := r.explainer().Gaps(r.model, rank.GPU, window, idle.Options{MinGap: leastGap, ByRange: true})
	rank.past.setGaps(report.Gaps)
	rank.idle = map[reason]float64{}
	for _, place := range report.Ranges {
		for cause, ns := range place.Causes {
			if ns > 0 {
				why := idleReason(idle.Cause(cause), place.Range)
				rank.idle[why] = float64(ns) / float64(len(kept))
				rank.idle[why.widened()] += rank.idle[why]
			}
		}
	}
}

// addExchanges follows the match.
func (r *Rank) addExchanges() {
	for _, party := range r.parties() {
		for i := range party.Exchanges {
			e := &party.Exchanges[i]
			step := r.stepAt(e.Asked)
			switch {
			case step == nil:
			case e == party.First:
				step.startsUp = true
			default:
				step.Comm += e.Len()
				step.Wait += e.Wait
			}
		}
	}
}
