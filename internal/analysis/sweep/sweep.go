// Package sweep sets the time of a step against a parameter, such as the batch size.
package sweep

import (
	"fmt"
	"slices"
	"strings"

	"github.com/nsysq/nsysq/internal/analysis/steps"
	"github.com/nsysq/nsysq/internal/model"
)

// Options say what is varied, and what is measured.
type Options struct {
	Parameter Parameter
	Steps     steps.Options
	Metric    steps.Metric
}

// Measured is one value of the parameter in one export.
type Measured struct {
	Series *steps.Series
	// Point is nil if no step was kept.
	Point *Point
	// NamedInVain is set if the range that the options name is this one, and so would have been a step anyway.
	NamedInVain bool
}

// OfExport measures an export that has one value throughout.
func OfExport(m *model.Model, value float64, options Options) (Measured, error) {
	series, err := steps.Find(m, options.Steps)
	if err != nil {
		return Measured{}, err
	}
	return Measured{Series: series, Point: newPoint(value, series, options.Metric)}, nil
}

// OfRanges measures each range whose name carries the parameter. That range is the step, unless the options
// name another that carries none: then the steps are that one's instances inside it.
func OfRanges(m *model.Model, options Options) ([]Measured, error) {
	step, err := options.Steps.Named(m)
	mustHold := ""
	if err != nil { // it is no range's whole name, so it picks among those that carry the parameter
		mustHold = options.Steps.Range
	}
	carriers, err := findCarriers(m, options.Parameter, mustHold)
	if err != nil {
		return nil, err
	}
	isStep := func(c carrier) bool { return c.name == step }
	stepsAreInside := step != model.None && !slices.ContainsFunc(carriers, isStep)

	timer := steps.NewTimer(m)
	var all []Measured
	for _, c := range carriers {
		measured := Measured{NamedInVain: isStep(c)}
		if stepsAreInside {
			measured.Series = collectInside(m.Within(m.Instances(c.name)), step, options.Steps.Skip)
		} else {
			measured.Series = timer.Collect(m.Instances(c.name), options.Steps.Skip)
		}
		if measured.Series == nil {
			continue
		}
		if len(measured.Series.Kept) > 0 {
			measured.Point = newPoint(c.value, measured.Series, options.Metric)
		}
		all = append(all, measured)
	}
	if !slices.ContainsFunc(all, func(x Measured) bool { return x.Point != nil }) {
		return nil, fmt.Errorf("--param %q matches neither the export's name nor a range with steps; "+
			"`nsysq ranges` lists the ranges", options.Parameter.Pattern)
	}
	return all, nil
}

// collectInside is nil if the narrowed model has no such step.
func collectInside(inner *model.Model, step int32, skip steps.Skip) *steps.Series {
	instances := inner.Instances(step)
	if len(instances) == 0 {
		return nil
	}
	return steps.NewTimer(inner).Collect(instances, skip)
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
