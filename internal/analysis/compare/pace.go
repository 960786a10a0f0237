package compare

import (
	"github.com/nsysq/nsysq/internal/analysis/idle"
	"github.com/nsysq/nsysq/internal/analysis/sample"
	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/loop"
	"github.com/nsysq/nsysq/internal/model"
)

// Parts is what a trace must be loaded with.
const Parts = loop.Parts | idle.Parts

// Pace is how fast a run went as a whole.
type Pace struct {
	// loops has the main one first. The others can stand in for it, if they are the other side's.
	loops []*loopPace
	// length runs from the first op to the last. It is 0 without any, and whole is then nil.
	length int64
	whole  *breakdown
}

// Loop is one that a verdict is about.
type Loop struct {
	loop.Likeness
	// WarmUp is the most steps that a track left out.
	WarmUp int
}

// loopPace is the steps of one loop, without the warm-up.
type loopPace struct {
	Loop
	// beside is set for the main loop and the second, which follow each other, and not for one inside the main one.
	beside bool
	// These have a value for each step, in order: the median period over the tracks, and the mean.
	periods, means []int64
	// perStep is nil without a GPU.
	perStep *breakdown
}

// MeasurePace takes the loop that the options give in the model, or nil.
func MeasurePace(m *model.Model, l *loop.Loop, options loop.Options, compared Options) Pace {
	explainer := divider{idle.NewExplainer(m.Facts), partsOfShapes(m.Trace, compared)}
	var pace Pace
	pace.measureWhole(m, explainer)
	if l == nil || l.Minor || l.Skipping(loop.Skip{}).TimedSteps() == 0 {
		return pace
	}
	add := func(l *loop.Loop, skip loop.Skip, beside bool) {
		if l != nil {
			steps := measureSteps(m, l.Steady(skip), explainer)
			steps.beside = beside
			pace.loops = append(pace.loops, steps)
		}
	}
	add(l, options.Skip, true)
	if !options.Chosen() {
		add(loop.Second(m), loop.Skip{}, true)
		add(loop.InnerStep(m), options.Skip, false)
	}
	return pace
}

// find is the first of its loops with the mark of another, or nil.
func (p *Pace) find(other *loopPace) *loopPace {
	for _, own := range p.loops {
		if own.SameMark(other.Likeness) {
			return own
		}
	}
	return nil
}

// WarmUpOf is how many steps it left out of a verdict's loop.
func (p *Pace) WarmUpOf(l *Loop) int {
	if own := p.find(&loopPace{Loop: *l}); own != nil {
		return own.WarmUp
	}
	return 0
}

func (p *Pace) measureWhole(m *model.Model, explainer divider) {
	gpus := m.GPUs()
	if len(gpus) == 0 {
		return
	}
	extent := interval.Nothing
	var watched interval.Set
	for _, gpu := range gpus {
		extent = extent.Hull(m.Busy(gpu).Extent())
		watched = interval.Merge(watched, m.Watching(gpu))
	}
	watched = watched.Intersect(interval.Set{extent})
	p.length = watched.Len()
	p.whole = breakDown(m, explainer, gpus, watched)
}

// measureSteps takes one value for each step, over all tracks. The ranks of a job keep step with each
// other, so that their periods are not further measurements.
func measureSteps(m *model.Model, l *loop.Loop, explainer divider) *loopPace {
	p := &loopPace{Loop: Loop{Likeness: l.Likeness()}}
	var byNumber sample.Groups[int32]
	total := &breakdown{recorded: explainer.Recorded}
	var steps int
	for _, track := range l.Working(m) {
		var time interval.Set
		for _, step := range track.Timed() {
			byNumber.Add(step.Number, step.Time.Len())
			time = time.Add(step.Time)
		}
		p.WarmUp = max(p.WarmUp, track.Skipped)
		if gpus := track.GPUs(m); len(gpus) > 0 {
			total.add(breakDown(m, explainer, gpus, time), 1)
			steps += len(track.Timed())
		}
	}
	for _, periods := range byNumber.Values {
		p.periods = append(p.periods, onlyMedian(periods)...)
		p.means = append(p.means, meanOf(periods))
	}
	if steps > 0 {
		p.perStep = &breakdown{recorded: explainer.Recorded}
		p.perStep.add(total, 1/float64(steps))
	}
	return p
}

func meanOf(values []int64) int64 {
	var sum int64
	for _, value := range values {
		sum += value
	}
	return sum / int64(len(values))
}
