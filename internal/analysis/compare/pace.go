package compare

import (
	"math"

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
	// Loop is unset, and periods empty, if it has no loop with a period.
	Loop loop.Likeness
	// WarmUp is the most steps that a track left out.
	WarmUp  int
	periods []int64
	// length runs from the first op to the last. It is 0 without any.
	length int64
	// These are nil without a GPU.
	perStep, whole *breakdown
}

// MeasurePace takes a loop that was found in the model, without its warm-up, or nil.
func MeasurePace(m *model.Model, l *loop.Loop) Pace {
	explainer := idle.NewExplainer(m.Facts)
	var pace Pace
	pace.measureWhole(m, explainer)
	if l != nil && !l.Minor && l.TimedSteps() > 0 {
		pace.Loop = l.Likeness()
		pace.measureSteps(m, l, explainer)
	}
	return pace
}

func (p *Pace) measureWhole(m *model.Model, explainer *idle.Explainer) {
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

// measureSteps takes one value for each step: the median over the tracks. The ranks of a job keep step with each
// other, so that their periods are not further measurements.
func (p *Pace) measureSteps(m *model.Model, l *loop.Loop, explainer *idle.Explainer) {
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
	}
	if steps > 0 {
		p.perStep = &breakdown{recorded: explainer.Recorded}
		p.perStep.add(total, 1/float64(steps))
	}
}

// breakdown divides a GPU's time. Copies are copies and memsets with no kernel beside them.
type breakdown struct {
	kernels, copies float64
	idle            [idle.CauseCount]float64
	recorded        idle.Recorded
}

// breakDown gives the mean over some GPUs, so that the parts add up to the length of the set.
func breakDown(m *model.Model, explainer *idle.Explainer, gpus []int32, set interval.Set) *breakdown {
	mean := &breakdown{recorded: explainer.Recorded}
	for _, gpu := range gpus {
		kernels := m.CoverOf(gpu, model.Computes).WithinSet(set)
		one := breakdown{kernels: float64(kernels), copies: float64(m.Busy(gpu).WithinSet(set) - kernels)}
		for cause, ns := range explainer.During(gpu, set) {
			one.idle[cause] = float64(ns)
		}
		mean.add(&one, 1/float64(len(gpus)))
	}
	return mean
}

// add adds a multiple of another. A cause that this one does not record goes to its heir.
func (b *breakdown) add(other *breakdown, factor float64) {
	// The conversions stop a fused multiply-add, whose last digit would differ between processors.
	b.kernels += float64(factor * other.kernels)
	b.copies += float64(factor * other.copies)
	for cause, ns := range other.idle {
		b.idle[b.recorded.Heir(idle.Cause(cause))] += float64(factor * ns)
	}
}

// parts gives whole nanoseconds in the order of partNames. It rounds running sums, so that the total stays exact.
func (b *breakdown) parts() []int64 {
	exact := []float64{b.kernels, b.copies}
	for _, cause := range idle.BlameOrder {
		exact = append(exact, b.idle[cause])
	}
	var parts []int64
	var sum float64
	for _, ns := range exact {
		parts = append(parts, int64(math.Round(sum+ns)-math.Round(sum)))
		sum += ns
	}
	return parts
}

func partNames() []string {
	names := []string{"kernels", "copies"}
	for _, cause := range idle.BlameOrder {
		names = append(names, "idle: "+cause.String())
	}
	return names
}
