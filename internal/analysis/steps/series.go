// Package steps treats the steps of a loop as repeated measurements.
package steps

import (
	"slices"

	"github.com/nsysq/nsysq/internal/analysis/sample"
	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/base/order"
	"github.com/nsysq/nsysq/internal/loop"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/trace"
)

// Step is a step of a loop, and what its instance cost. Where a kernel starts the steps, the instance runs from one
// launch of it to the next, and owns all that its process launches meanwhile.
type Step struct {
	Cost
	Number   int32
	Track    *loop.Track
	PID, TID int64
	// Launching is when the whole step's work is launched.
	Launching interval.Span
	HasPeriod bool
	// WholeBusy is the part of its period in which a GPU ran any op, as a mean over the GPUs. It is -1 without any.
	WholeBusy int64
}

// Has reports whether a metric applies to the step.
func (s *Step) Has(metric Metric) bool { return s.Tells(metric) && (metric != Period || s.HasPeriod) }

// Series is the measured steps of a loop.
type Series struct {
	*loop.Loop
	Known         Known
	Kept, Skipped []Step
}

// Measure measures the steps of a loop that was found in that model.
func Measure(m *model.Model, l *loop.Loop) *Series {
	if l.HasInstances() {
		return NewTimer(m).Series(l)
	}
	marked, instances := mark(m, l)
	return NewTimer(marked).series(l, func(track, step int) int32 { return instances[track][step] })
}

// mark puts a range around each step, and gives its index by track and step.
func mark(m *model.Model, l *loop.Loop) (marked *model.Model, instances [][]int32) {
	type place struct {
		start       int64
		track, step int32
	}
	var all []place
	for t, track := range l.Tracks {
		for i, step := range track.Steps {
			all = append(all, place{step.Launching.Start, int32(t), int32(i)})
		}
		instances = append(instances, make([]int32, len(track.Steps)))
	}
	order.Stable(all, func(a, b *place) bool { return a.start < b.start })
	ranges := make([]trace.Range, len(all))
	for i, at := range all {
		track := &l.Tracks[at.track]
		ranges[i] = trace.NewRange(at.start, track.Steps[at.step].Launching.End, 0, track.Thread)
		instances[at.track][at.step] = int32(i)
	}
	return m.Marked(l.Label, ranges), instances
}

// Series is [Measure] for one of many loops in the timer's model.
func (timer *Timer) Series(l *loop.Loop) *Series {
	if !l.HasInstances() {
		return Measure(timer.model, l)
	}
	return timer.series(l, func(track, step int) int32 { return l.Tracks[track].Steps[step].Instance })
}

func (timer *Timer) series(l *loop.Loop, instanceOf func(track, step int) int32) *Series {
	m := timer.model
	_, kept := l.Counts()
	series := &Series{Loop: l, Known: timer.Known, Kept: make([]Step, 0, kept)}
	for t := range l.Tracks {
		track := &l.Tracks[t]
		busy := track.Busy(m)
		for i := range track.Steps {
			paced := &track.Steps[i]
			instance := instanceOf(t, i)
			step := Step{
				Cost:      timer.Measure(instance),
				Number:    paced.Number,
				Track:     track,
				Launching: paced.Launching,
				HasPeriod: paced.HasPeriod,
				WholeBusy: -1,
			}
			step.PID, step.TID = m.IDs(m.Ranges.At(int(instance)).Thread())
			step.Values[Period] = paced.Time.Len()
			if busy != nil {
				step.WholeBusy = busy[i]
			}
			if i < track.Skipped {
				series.Skipped = append(series.Skipped, step)
			} else {
				series.Kept = append(series.Kept, step)
			}
		}
	}
	return series
}

// Own is the metric by which an instance is judged: elapsed or, where that is unknown, wall.
func (s *Series) Own() Metric {
	if s.Known[Elapsed] {
		return Elapsed
	}
	return Wall
}

// Main is the metric by which steps are judged: the period, unless none has one.
func (s *Series) Main() Metric {
	if slices.ContainsFunc(s.Kept, func(step Step) bool { return step.HasPeriod }) {
		return Period
	}
	return s.Own()
}

// Sample is a metric over the kept steps. It is empty if the metric is unknown.
func (s *Series) Sample(metric Metric) sample.Sample {
	if !s.Known[metric] {
		return sample.Sample{}
	}
	return sample.Of(Values(s.Kept, metric))
}

// BusyShare is the median busy time of the kept steps over their median period. It is NaN without a GPU or a period.
func (s *Series) BusyShare() float64 {
	var share loop.BusyShare
	for _, step := range s.Kept {
		if step.HasPeriod && step.WholeBusy >= 0 {
			share.Add(step.WholeBusy, step.Values[Period])
		}
	}
	return share.Median()
}

// Lost counts the launches in the kept steps' instances that left no record.
func (s *Series) Lost() int64 {
	var lost int64
	for i := range s.Kept {
		lost += s.Kept[i].Lost
	}
	return lost
}

// Values lists one metric of those steps that have it.
func Values(steps []Step, metric Metric) []int64 {
	values := make([]int64, 0, len(steps))
	for i := range steps {
		if steps[i].Has(metric) {
			values = append(values, steps[i].Values[metric])
		}
	}
	return values
}
