// Package steps treats the instances of a range as repeated measurements.
package steps

import (
	"fmt"

	"github.com/nsysq/nsysq/internal/analysis/sample"
	"github.com/nsysq/nsysq/internal/diag"
	"github.com/nsysq/nsysq/internal/framework"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/trace"
)

// Options say which range is the step, and how many of the first are left out.
// The zero value takes all instances of the likeliest.
type Options struct {
	// Range is a "name" or "domain:name".
	Range string
	Skip  Skip
}

// Named is the name that Range stands for, or model.None if there is no Range.
func (o Options) Named(m *model.Model) (int32, error) {
	if o.Range == "" {
		return model.None, nil
	}
	return diag.FindRange(m, o.Range)
}

// Skip says how many of each process's first instances are warm-up.
type Skip struct {
	N int
	// Auto goes by [AutoRule] instead.
	Auto bool
	// Given is set if the user chose, even if that was to skip none.
	Given bool
}

// Any reports whether some steps may be skipped.
func (s Skip) Any() bool { return s.N > 0 || s.Auto }

// Series is the instances of one name.
type Series struct {
	Label         trace.Label
	Known         Known
	Kept, Skipped []Step
	// Partial counts the instances that are not Whole, and LookSlow those that the automatic rule would skip.
	Partial, LookSlow int
	// Guessed is set if the user named no range, and OfLibrary if the guess then fell on a library's.
	Guessed, OfLibrary bool
}

// Find measures the step that the options name or, without one, the likeliest. The series has a kept step.
func Find(m *model.Model, options Options) (*Series, error) {
	name, err := options.Named(m)
	if err != nil {
		return nil, err
	}
	guessed := name == model.None
	if guessed {
		candidates := Outermost(m)
		if len(candidates) == 0 {
			return nil, noRepeat(m)
		}
		name = candidates[0]
	}
	series := NewTimer(m).Collect(m.Instances(name), options.Skip)
	if len(series.Kept) == 0 {
		return nil, fmt.Errorf("no step of %q is left: %d skipped, and %d unclosed or cut by the selection; "+
			"skip fewer, or select more", series.Label.String(), len(series.Skipped), series.Partial)
	}
	series.Guessed = guessed
	series.OfLibrary = guessed && framework.FromLibrary(m.Facts)[name]
	return series, nil
}

// Whole reports whether an instance can be a measurement: it closed, and the selection did not cut it.
func Whole(m *model.Model, index int) bool { return !m.Ranges[index].Unclosed() && !m.Cut(index) }

// Collect measures the instances of one name, of which there must be some.
func (timer *Timer) Collect(instances []int32, skip Skip) *Series {
	m := timer.model
	series := &Series{Label: *m.Label(instances[0]), Known: timer.Known}
	byProcess := make([][]Step, len(m.Trace.Processes))
	for _, i := range instances {
		if !Whole(m, int(i)) {
			series.Partial++
			continue
		}
		s := timer.Measure(i)
		s.Number = int32(len(byProcess[s.Process])) + 1
		byProcess[s.Process] = append(byProcess[s.Process], s)
	}
	for _, own := range byProcess {
		slow := CountWarmUp(Values(own, series.Main()))
		skipped := min(skip.N, len(own))
		if skip.Auto {
			skipped = slow
		}
		series.LookSlow = max(series.LookSlow, slow)
		series.Skipped = append(series.Skipped, own[:skipped]...)
		series.Kept = append(series.Kept, own[skipped:]...)
	}
	return series
}

// Main is the metric by which steps are judged: elapsed or, where that is unknown, wall.
func (s *Series) Main() Metric {
	if s.Known[Elapsed] {
		return Elapsed
	}
	return Wall
}

// Sample is a metric over the kept steps. It is empty if the metric is unknown.
func (s *Series) Sample(metric Metric) sample.Sample {
	if !s.Known[metric] {
		return sample.Sample{}
	}
	return sample.Of(Values(s.Kept, metric))
}

// Lost counts the launches in the kept steps that left no record.
func (s *Series) Lost() int64 {
	var lost int64
	for i := range s.Kept {
		lost += s.Kept[i].Lost
	}
	return lost
}

// Values lists one metric of some steps.
func Values(steps []Step, metric Metric) []int64 {
	values := make([]int64, len(steps))
	for i := range steps {
		values[i] = steps[i].Values[metric]
	}
	return values
}
