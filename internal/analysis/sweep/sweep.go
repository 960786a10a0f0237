// Package sweep sets the time of a step against a parameter, such as the batch size.
package sweep

import (
	"fmt"
	"slices"
	"strings"

	"github.com/nsysq/nsysq/internal/analysis/jobs"
	"github.com/nsysq/nsysq/internal/analysis/steps"
	"github.com/nsysq/nsysq/internal/loop"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/trace"
)

// Options say what is varied, and what is measured.
type Options struct {
	Parameter Parameter
	Metric    steps.Metric
	// As says whether the exports with one value are one job, or repeated runs.
	As jobs.As
}

// Measured is one value of the parameter in one export.
type Measured struct {
	Loop *loop.Loop
	// Point is nil if no step was kept.
	Point *Point
	// NamedInVain is set if the range that the options name is this one, and so would have been a step anyway.
	NamedInVain bool
}

// OfExport measures the loop of an export that has one value throughout.
func OfExport(m *model.Model, l *loop.Loop, value float64, options Options) (Measured, error) {
	series := steps.Measure(m, l)
	if len(series.Kept) == 0 {
		return Measured{}, l.NoStepLeft()
	}
	return Measured{Loop: l, Point: newPoint(value, series, options.Metric)}, nil
}

// OfRanges measures each range whose name carries the parameter. That range is the step, unless the user chose
// a loop that carries none: then the steps are that one's, inside it.
func OfRanges(m *model.Model, choice loop.Options, options Options) ([]Measured, error) {
	step := int32(model.None)
	mustHold := ""
	if choice.Range != "" {
		var err error
		_, step, err = loop.FindRange(m, choice.Range)
		if err != nil { // it is no range's whole name, so it picks among those that carry the parameter
			mustHold = choice.Range
		}
	}
	carriers, err := findCarriers(m, options.Parameter, mustHold)
	if err != nil {
		return nil, err
	}
	isStep := func(c carrier) bool { return c.name == step }
	stepsAreInside := choice.Anchor != nil || step != model.None && !slices.ContainsFunc(carriers, isStep)

	instances, starts := instancesOf(m, carriers)
	timer := steps.NewTimer(m)
	var all []Measured
	for _, c := range carriers {
		var series *steps.Series
		if stepsAreInside {
			series = measureInside(m.Within(instances[c.name]), choice)
		} else if l, err := loop.OfInstances(m, instances[c.name]); err == nil {
			series = timer.Series(l.Skipping(choice.Skip))
		}
		if series == nil {
			continue
		}
		measured := Measured{Loop: series.Loop, NamedInVain: isStep(c)}
		if len(series.Kept) > 0 {
			dropMixedPeriods(series, starts)
			measured.Point = newPoint(c.value, series, options.Metric)
		}
		all = append(all, measured)
	}
	if !slices.ContainsFunc(all, func(x Measured) bool { return x.Point != nil }) {
		return nil, fmt.Errorf("--param %q matches neither the export's name nor a range with steps; "+
			"`nsysq ranges` lists the ranges", options.Parameter.Pattern)
	}
	return all, nil
}

// measureInside is nil if the narrowed model has no such loop.
func measureInside(inner *model.Model, choice loop.Options) *steps.Series {
	l, err := loop.Find(inner, choice)
	if err != nil {
		return nil
	}
	return steps.Measure(inner, l.Skipping(choice.Skip))
}

// instancesOf lists the carriers' instances by name, and by thread when they start.
func instancesOf(m *model.Model, carriers []carrier) (instances [][]int32, starts [][]int64) {
	carries := make([]bool, len(m.Names))
	for _, c := range carriers {
		carries[c.name] = true
	}
	starts = make([][]int64, len(m.Trace.Threads))
	for i := range m.Ranges.Len() {
		if r := m.Ranges.At(i); carries[m.NameID(r)] {
			starts[r.Thread()] = append(starts[r.Thread()], r.Start)
		}
	}
	return m.InstancesWhere(func(r trace.Range) bool { return carries[m.NameID(r)] }), starts
}

// dropMixedPeriods takes the period from each step during which another value's range starts. If the program goes
// through all its sizes in every round, each size would otherwise have the period of that whole round.
func dropMixedPeriods(series *steps.Series, starts [][]int64) {
	for i := range series.Kept {
		step := &series.Kept[i]
		onThread := starts[step.Track.Thread]
		next, _ := slices.BinarySearch(onThread, step.Launching.Start+1)
		if step.HasPeriod && next < len(onThread) && onThread[next] < step.Launching.End {
			step.HasPeriod = false
		}
	}
}

// carrier is a range's name with a value of the parameter in it.
type carrier struct {
	name  int32
	value float64
}

// findCarriers lists those that have an instance and hold some text.
func findCarriers(m *model.Model, parameter Parameter, mustHold string) ([]carrier, error) {
	var carriers []carrier
	seen := map[float64]string{}
	for name, count := range m.Counts() {
		label := m.Names[name]
		value, found, err := parameter.in(label.Name)
		if err != nil {
			return nil, err
		}
		if !found || count == 0 || !strings.Contains(label.String(), mustHold) {
			continue
		}
		if other, twice := seen[value]; twice {
			return nil, fmt.Errorf("--param finds the same value in ranges %q and %q; narrow it to one of them",
				other, label.String())
		}
		seen[value] = label.String()
		carriers = append(carriers, carrier{int32(name), value})
	}
	return carriers, nil
}
