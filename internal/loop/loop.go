// Package loop finds the loop of a program, and cuts it into steps.
//
// A loop is a series of starts on the CPU: of a range, or of a kernel or graph that comes round with the same work
// between. A step runs from one start to the next, over all threads of its process. So it does not matter which part
// of a step is marked, as long as it comes once:
//
//	ranges   [forward][backward][update]  [forward][backward][update]  [forward]…
//	steps    |---------- step 1 ----------|---------- step 2 ----------|-- …
//
// [Find] goes through these stages, each in files of its own:
//
//	ranges.go, kernels.go   list the series of starts
//	candidate.go            measures how much work a series holds, and how long its rounds are
//	choose.go               takes the outermost that holds much of the work
//	outermost.go            falls back on any range that repeats
//	assemble.go             adds the same loop of the other processes
//	steps.go, sharing.go    give each step its time, which follows the GPU when the CPU runs ahead
package loop

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/nsysq/nsysq/internal/analysis/sample"
	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/symbol"
	"github.com/nsysq/nsysq/trace"
)

// Parts is what a trace must be loaded with: kernels are told apart by full name and grid, and streams matter.
const Parts = trace.OpDetails

// Options say which loop is meant, and which of its steps. The zero value takes all steps of the likeliest.
type Options struct {
	// Range is a "name" or "domain:name", which may have "#" for its numbers.
	Range string
	// Anchor, unless it is nil, matches the name of the kernel whose launches start the steps.
	Anchor *regexp.Regexp
	Skip   Skip
	// PerStep keeps only the steps that have a period, so that totals can be divided by their number.
	PerStep bool
}

// Chosen reports whether the user said which loop.
func (o Options) Chosen() bool { return o.Range != "" || o.Anchor != nil }

// Narrows reports whether the options leave anything out of a selection.
func (o Options) Narrows() bool { return o.Skip.Given || o.PerStep }

// Kind says what starts a loop's steps. Its values are released.
type Kind string

// The kinds.
const (
	OfRange  Kind = "range"
	OfKernel Kind = "kernel"
	OfGraph  Kind = "graph"
)

// Mark is what starts a loop's steps.
type Mark struct {
	Kind Kind
	// Label is a range's, or has a kernel's short name.
	Label trace.Label
	// FullName is a kernel's.
	FullName string
}

// Telling is a range's label, or a kernel's name with what it does.
func (m Mark) Telling() string {
	if m.Kind == OfKernel {
		return symbol.Kernel{Short: m.Label.Name, Full: m.FullName}.Telling()
	}
	return m.Label.String()
}

// String names it in a sentence.
func (m Mark) String() string {
	if m.Kind == OfGraph {
		return "a CUDA graph"
	}
	return fmt.Sprintf("%s %q", m.Kind, human.Clip(m.Telling()))
}

// Loop is the steps of one loop.
type Loop struct {
	Mark
	// Tracks has at least one, and each has a step.
	Tracks []Track
	// Share is the part of the busiest process's kernel and graph time that it holds. It is NaN without any.
	Share float64
	// Kernels is how many kernels and graphs are launched in a usual step.
	Kernels float64
	// Partial counts the instances that are no steps, because they never closed or the selection cuts them.
	Partial int
	// Minor is set for a range that was taken only because no loop holds much of the work.
	Minor bool
	// OfLibrary is set if it was not chosen, and is a library's range.
	OfLibrary bool
}

// Track is the steps of a loop in one process or, where a process runs it several times at once, on one thread or GPU.
type Track struct {
	// Thread makes the first start. GPU is model.None unless the track is about one of several.
	Process, Thread, GPU int32
	Steps                []Step
	// Skipped counts the first steps that are left out.
	Skipped int
}

// Step is one round of a loop.
type Step struct {
	// Instance is the index of its range, or model.None if a kernel starts it or the range never closes.
	// Number counts from 1 in the track.
	Instance, Number int32
	// Launching is when its work is launched: from its start on the CPU to the next start.
	Launching interval.Span
	// Time is when it gets done: from its beginning to that of the next.
	Time interval.Span
	// HasPeriod is false if no start follows. Both spans then end with the step's own work.
	HasPeriod bool
}

// Kept is the steps that are not skipped.
func (t *Track) Kept() []Step { return t.Steps[t.Skipped:] }

// Timed is the kept steps that have a period.
func (t *Track) Timed() []Step { return timed(t.Kept()) }

// timed relies on this: only the last step can lack a period.
func timed(steps []Step) []Step {
	if last := len(steps) - 1; last >= 0 && !steps[last].HasPeriod {
		return steps[:last]
	}
	return steps
}

// periods lists those of the steps that have one.
func periods(steps []Step) []int64 {
	var lengths []int64
	for _, step := range timed(steps) {
		lengths = append(lengths, step.Time.Len())
	}
	return lengths
}

// Periods is the sample of the kept steps' periods, over all tracks.
func (l *Loop) Periods() sample.Sample {
	var all []int64
	for i := range l.Tracks {
		all = append(all, periods(l.Tracks[i].Kept())...)
	}
	return sample.Of(all)
}

// HasInstances reports whether its steps have a range's instance to measure.
func (l *Loop) HasInstances() bool {
	return !slices.ContainsFunc(l.Tracks, func(t Track) bool { return t.Steps[0].Instance == model.None })
}

// uneven is how many times the median period the mean must be for the median to mislead.
const uneven = 1.25

// IsUneven reports whether the kept steps have long ones again and again, so that they take far longer on average than
// the median one does. One long step is only an outlier.
func (l *Loop) IsUneven() bool {
	all := l.Periods()
	withoutLongest := (float64(all.Sum) - all.Quantile(1)) / float64(all.N-1)
	return all.N > 2 && withoutLongest > uneven*all.Median()
}

// SideBySide is the most threads that run the loop at once on the same GPUs.
func (l *Loop) SideBySide() int {
	type place struct{ process, gpu int32 }
	threads := map[place]int{}
	most := 0
	for _, track := range l.Tracks {
		threads[place{track.Process, track.GPU}]++
		most = max(most, threads[place{track.Process, track.GPU}])
	}
	return most
}

// Counts gives the number of steps that are skipped and kept, over all tracks.
func (l *Loop) Counts() (skipped, kept int) {
	for i := range l.Tracks {
		skipped += l.Tracks[i].Skipped
		kept += len(l.Tracks[i].Kept())
	}
	return skipped, kept
}

// TimedSteps is the number of kept steps with a period in a track, as a mean over the tracks that have any.
func (l *Loop) TimedSteps() float64 {
	var steps, tracks int
	for i := range l.Tracks {
		if n := len(l.Tracks[i].Timed()); n > 0 {
			steps += n
			tracks++
		}
	}
	return float64(steps) / float64(max(tracks, 1))
}

// Skipping is the same loop with some first steps of each track left out.
func (l *Loop) Skipping(skip Skip) *Loop {
	skipping := *l
	skipping.Tracks = slices.Clone(l.Tracks)
	for i := range skipping.Tracks {
		track := &skipping.Tracks[i]
		track.Skipped = min(skip.N, len(track.Steps))
		if skip.Auto {
			track.Skipped = track.WarmUp()
		}
	}
	return &skipping
}

// Steady is the loop without its warm-up: what skip leaves out or, if the user gave none, the automatic rule.
func (l *Loop) Steady(skip Skip) *Loop {
	if !skip.Given {
		skip.Auto = true
	}
	return l.Skipping(skip)
}
