package replay

import (
	"math"
	"regexp"

	"github.com/nsysq/nsysq/internal/loop"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/model/quality"
)

// sampledOps is about how many a sample holds. That is a hundred times a full launch queue, so that what was already
// queued at its start hardly counts.
const sampledOps = 100_000

// Sample is a graph that stands for so many times itself.
type Sample struct {
	*Graph
	Scale float64
	// Steps is how many it holds, or 0 if it is no part of a loop.
	Steps int
}

// Whole is the graph as a sample of itself.
func (g *Graph) Whole() *Sample { return &Sample{Graph: g, Scale: 1} }

// SampleOf takes some steps from the middle of a loop, which stand for all its kept steps. It is nil if that would not
// save much, if they are unlike the others, or if the loop's tracks do not run at the same time.
func SampleOf(m *model.Model, l *loop.Loop, comm *regexp.Regexp) *Sample {
	return sampleOf(m, l, comm, sampledOps)
}

func sampleOf(m *model.Model, l *loop.Loop, comm *regexp.Regexp, ops int) *Sample {
	const leastSteps, leastSaving = 10, 2
	if l == nil {
		return nil
	}
	steps := l.Tracks[0].Timed()
	count := max(len(steps)*ops/max(quality.SurveyOf(m).Ops, 1), leastSteps)
	if leastSaving*count > len(steps) || !IsMostOf(timeOf(steps), l.Extent().Len()) {
		return nil
	}
	chosen := steps[(len(steps)-count)/2:][:count]
	// Rare long steps, such as those that save a checkpoint, make the sample too fast or too slow.
	scaled := timeOf(chosen) / int64(count) * int64(len(steps))
	if !IsMostOf(scaled, timeOf(steps)) || !IsMostOf(timeOf(steps), scaled) {
		return nil
	}
	span := chosen[0].Launching.Hull(chosen[count-1].Launching)
	g := Build([]*model.Model{m}, Options{Comm: comm, Sample: &span})
	if g == nil {
		return nil
	}
	return &Sample{Graph: g, Scale: float64(len(l.Tracks[0].Kept())) / float64(count), Steps: count}
}

func timeOf(steps []loop.Step) int64 { return steps[0].Time.Hull(steps[len(steps)-1].Time).Len() }

// IsMostOf reports whether a part is so much of a whole that it can stand for it.
func IsMostOf(part, whole int64) bool { return float64(part) >= 0.95*float64(whole) }

func (s *Sample) scaled(time int64) int64 { return int64(math.Round(float64(time) * s.Scale)) }

// Length is that of what it stands for.
func (s *Sample) Length() int64 { return s.scaled(s.Measured()) }

// Gain is the nanoseconds that a change saves of that.
func (s *Sample) Gain(change Change) (gain int64, matched bool) {
	length, matched := s.Predict(change)
	return s.scaled(s.Measured() - length), matched
}
