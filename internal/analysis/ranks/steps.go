package ranks

import (
	"slices"

	"github.com/nsysq/nsysq/internal/analysis/idle"
	"github.com/nsysq/nsysq/internal/analysis/steps"
	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/loop"
	"github.com/nsysq/nsysq/internal/model"
)

// Step is one rank's part in a step. Comm, Compute and Copy are sums of the ops launched during it.
type Step struct {
	// These are of its range, which may be a small part of the whole step's Length.
	Start, End, Elapsed int64
	Length              int64
	Comm, Compute, Copy int64
}

// addSteps adds none if the GPU's process does not run the loop.
func (g gpu) addSteps(rank *Rank, series *steps.Series) {
	track := series.TrackOn(g.model.Facts, g.index)
	if track.Process != g.process() {
		return
	}
	own := slices.DeleteFunc(slices.Concat(series.Skipped, series.Kept), func(s steps.Step) bool {
		return s.Track != track
	})
	rank.Steps = g.measureSteps(own)
	rank.Skipped = track.Skipped
	rank.idle = g.idlePerStep(track.Kept())
}

func (g gpu) measureSteps(own []steps.Step) []Step {
	m := g.model
	var all []Step
	var opens, closes []int64
	for _, s := range own {
		all = append(all, Step{
			Start:   s.Start,
			End:     s.End,
			Elapsed: s.Values[steps.Elapsed],
			Length:  s.Values[steps.Period],
		})
		opens = append(opens, s.Launching.Start)
		closes = append(closes, s.Launching.End)
	}
	opened := 0 // how many steps had begun at the last launch
	communicated := false
	for _, i := range m.OpsOn(g.index) {
		op := &m.Trace.Ops[i]
		// Ranks start at different times, and the first collective absorbs that.
		if g.communicates(op) && !communicated {
			communicated = true
			continue
		}
		// Collectives are often launched by helper threads, so any thread's launches count.
		launch := m.Launch(int(i))
		if launch.Thread == model.None {
			continue
		}
		opened = interval.Seek(opens, opened, launch.Time+1)
		if opened == 0 || launch.Time >= closes[opened-1] {
			continue
		}
		step := &all[opened-1]
		switch {
		case g.communicates(op):
			step.Comm += op.End - op.Start
		case copies(op):
			step.Copy += op.End - op.Start
		default:
			step.Compute += op.End - op.Start
		}
	}
	return all
}

// idlePerStep explains the GPU's idle time from the first of some steps to the last.
func (g gpu) idlePerStep(kept []loop.Step) map[reason]float64 {
	window := interval.Nothing
	for _, s := range kept {
		window = window.Hull(s.Time)
	}
	onlyThis := g.model.Watch(func(index int32) interval.Set {
		if index != g.index {
			return nil
		}
		return interval.Set{}.Add(window)
	})
	report := idle.Analyse(onlyThis, idle.Options{MinGap: idle.Never, MinWait: idle.Never, ByRange: true})
	perStep := map[reason]float64{}
	for _, place := range report.Ranges {
		for cause, ns := range place.Causes {
			if ns > 0 {
				perStep[idleReason(idle.Cause(cause), place.Range)] = float64(ns) / float64(len(kept))
			}
		}
	}
	return perStep
}
