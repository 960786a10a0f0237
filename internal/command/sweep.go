package command

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/nsysq/nsysq/internal/analysis/sample"
	"github.com/nsysq/nsysq/internal/analysis/steps"
	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/command/flagtype"
	"github.com/nsysq/nsysq/internal/diag"
	"github.com/nsysq/nsysq/internal/table"
)

// point is the steps at one value of the parameter.
type point struct {
	param string
	value float64
	// runs holds the steps of each export, and steps those that are the sample.
	runs       []sample.Sample
	steps      sample.Sample
	busy, room int64
	hasOps     bool
	lost       int64
}

var sweepTable = table.Define(table.Schema{Name: "sweep", Title: "Sweep", Doc: "A row per value of the parameter, in numeric order.",
	Brief: "value runs* n median_ns ci_low_ns ci_high_ns steps_per_s throughput busy_pct"}, table.Fields(
	table.TextCol("param", "Parameter", "The parameter's name.", func(p *point) string { return p.param }),
	table.Col("value", "Value", count, "The parameter's value.", func(p *point) table.Value {
		if p.value == math.Trunc(p.value) && math.Abs(p.value) < 1<<53 {
			return table.Round(p.value)
		}
		return table.Float(p.value)
	}),
	table.IntCol("runs", "Runs", count, "Exports with this value. If there are several, each one's median is one value of the sample.", func(p *point) int64 { return int64(len(p.runs)) })),
	intervalColumns(func(p *point) *sample.Sample { return &p.steps }), table.Fields(
		table.Col("steps_per_s", "Steps/s", number, "One second over the median.", func(p *point) table.Value { return table.Float(1e9 / p.steps.Median()) }).Unless(noOps),
		table.Col("throughput", "Throughput", number, "The parameter's value times steps per second: items per second, if it counts the items of a step.",
			func(p *point) table.Value { return table.Float(p.value * 1e9 / p.steps.Median()) }).Unless(noOps),
		table.Col("busy_pct", "GPU busy", percent, "The steps' GPU time as a share of their elapsed time on the GPUs that they use.", func(p *point) table.Value {
			if !p.hasOps {
				return table.Null
			}
			return table.Share(p.busy, p.room)
		}).Unless(noOps),
		table.IntCol("lost", "Lost", count, "Launches in the steps that left no GPU record. Above 0, the metric is not to be trusted.", func(p *point) int64 { return p.lost })))

type parameter struct {
	name    string
	pattern *regexp.Regexp
}

func parseParameter(text string) (parameter, error) {
	name, expression, found := strings.Cut(text, "=")
	pattern, err := regexp.Compile(expression)
	if err == nil && (!found || name == "" || pattern.NumSubexp() == 0) {
		err = errors.New(`write NAME=REGEX with the number in a group, such as 'batch=bs(\d+)'`)
	}
	return parameter{name, pattern}, err
}

// in finds the parameter's value in a name.
func (p parameter) in(name string) (value float64, found bool, err error) {
	match := p.pattern.FindStringSubmatch(name)
	if match == nil {
		return 0, false, nil
	}
	if value, err = strconv.ParseFloat(match[1], 64); err != nil || math.IsInf(value, 0) || math.IsNaN(value) {
		return 0, false, fmt.Errorf("--param finds %q in %q, which is no number; narrow its group", match[1], name)
	}
	return value, true, nil
}

var sweepCommand = &Command{
	Name: "sweep", Args: "FILES...", Short: "Time per step, throughput and utilisation against a parameter",
	Long:    "The parameter is read from the exports' names. If it is in none of them, it is read from range names, and each range that matches is a step at that value.",
	Example: `nsysq sweep bs*.sqlite --range step --param 'batch=bs(\d+)' --skip 5` + "\n" + `nsysq sweep report.sqlite --param 'n=matmul_(\d+)'`,
	Tables:  []*table.Schema{&sweepTable.Schema},
	Whole: func(flags *pflag.FlagSet) Runner {
		param := flagtype.New(flags, "param", "NAME=REGEX", "", "the parameter, whose value is the first group", parseParameter)
		warmUp, metric := newWarmUp(flags, "the `RANGE` that is one step; by default the outermost that repeats"), metricFlag(flags)
		return func(s *Session, args []string) (*table.Result, error) {
			if !param.Given {
				return nil, Usagef(`say where the parameter is, such as --param 'batch=bs(\d+)'`)
			}
			names, err := s.Resolve(args)
			if err != nil {
				return nil, err
			}
			return (&sweep{param.Is, warmUp, metric()}).run(s, names)
		}
	},
}

type sweep struct {
	parameter
	warmUp *warmUp
	metric steps.Metric
}

type sweptCapture struct {
	points   []point
	notes    []string
	warnings []diag.Remark
}

func (w *sweep) run(s *Session, names []string) (*table.Result, error) {
	values := map[string]float64{}
	for _, name := range names {
		value, found, err := w.in(filepath.Base(name))
		if !found && err == nil {
			value, found, err = w.in(filepath.ToSlash(name))
		}
		if err != nil {
			return nil, UsageError{err}
		} else if found {
			values[name] = value
		}
	}
	if i := slices.IndexFunc(names, func(name string) bool { _, found := values[name]; return !found }); i >= 0 && len(values) > 0 {
		return nil, Usagef("--param matches other exports' names but not %s; rename it or leave it out", names[i])
	}
	result := &table.Result{Headline: human.Plural(len(names), "export") + " · " + w.metric.String() + " time per step"}
	var points []point
	var notes noteSet
	_, err := ForEach(s, nil, names, Needs{}, func(c *Capture) (swept sweptCapture, err error) {
		if value, found := values[c.Name]; found {
			swept, err = w.ofFile(c, value)
		} else {
			swept, err = w.ofRanges(c)
		}
		if swept.warnings = c.AllWarnings(); err != nil {
			err = named(c.Name, err)
		}
		return swept, err
	}, func(name string, swept sweptCapture) {
		notes.add(name, swept.notes)
		result.Warnings = append(result.Warnings, From(name, swept.warnings)...)
		for _, p := range swept.points {
			if i := slices.IndexFunc(points, func(other point) bool { return other.value == p.value }); i < 0 {
				points = append(points, p)
			} else {
				points[i].runs, points[i].hasOps = append(points[i].runs, p.runs...), points[i].hasOps && p.hasOps
				addInto(&points[i].busy, &p.busy, &points[i].room, &p.room, &points[i].lost, &p.lost)
			}
		}
	})
	if err != nil {
		return nil, err
	}
	slices.SortFunc(points, func(a, b point) int { return cmp.Compare(a.value, b.value) })
	for i := range points {
		if p := &points[i]; len(p.runs) > 1 {
			var medians []int64
			for _, run := range p.runs {
				if run.N > 0 {
					medians = append(medians, int64(math.Round(run.Median())))
				}
			}
			p.steps = sample.Of(medians)
		}
	}
	t := sweepTable.Of(points)
	t.Columns, t.Footnotes = slices.Clone(t.Columns), lostFootnote
	t.Columns[t.Index("value")].Title, t.Columns[t.Index("throughput")].Title = w.name, w.name+"/s"
	result.Tables, result.Notes, result.Hints = []*table.Table{t}, notes.list(), []string{OneRunNote}
	return result, nil
}

func (w *sweep) point(series *steps.Series, value float64) point {
	p := point{param: w.name, value: value, hasOps: series.Known[steps.Busy]}
	if series.Known[w.metric] {
		p.steps = sample.Of(steps.Values(series.Kept, w.metric))
	}
	for _, s := range series.Kept {
		p.busy, p.room, p.lost = p.busy+s.Values[steps.Busy], p.room+s.Values[steps.Elapsed]*max(s.GPUs, 1), p.lost+s.Lost
	}
	p.runs = []sample.Sample{p.steps}
	return p
}

func (w *sweep) ofFile(c *Capture, value float64) (sweptCapture, error) {
	series, notes, err := w.warmUp.series(c)
	if err != nil {
		return sweptCapture{}, err
	}
	return sweptCapture{points: []point{w.point(series, value)}, notes: notes}, nil
}

// ofRanges takes each range whose name carries the parameter as the step or, if --range names another, the steps inside it.
func (w *sweep) ofRanges(c *Capture) (swept sweptCapture, err error) {
	timer, counts := steps.NewTimer(c.Model), c.Counts()
	step, notFound := c.Find(w.warmUp.name)
	seen := map[float64]string{}
	for name, label := range c.Names {
		value, found, err := w.in(label.Name)
		if err != nil {
			return swept, err
		}
		// A --range that is no range's whole name picks among those that carry the parameter.
		if !found || counts[name] == 0 || notFound != nil && !strings.Contains(label.String(), w.warmUp.name) {
			continue
		}
		if other, twice := seen[value]; twice {
			return swept, fmt.Errorf("--param finds the same value in ranges %q and %q; narrow it to one of them", other, label.String())
		}
		seen[value] = label.String()
		series := steps.Collect(c.Model, timer, int32(name), w.warmUp.skip.Is)
		if w.warmUp.name != "" && notFound == nil {
			if _, carries, _ := w.in(c.Names[step].Name); !carries {
				inner := c.Within(c.Instances(int32(name)))
				if len(inner.Instances(step)) == 0 {
					continue
				}
				series = steps.Collect(inner, steps.NewTimer(inner), step, w.warmUp.skip.Is)
			} else if int32(name) == step {
				swept.notes = append(swept.notes, NoEffectOf("--range", "each range that --param matches is a step"))
			}
		}
		if swept.notes = append(swept.notes, w.warmUp.describe(series)...); len(series.Kept) > 0 {
			swept.points = append(swept.points, w.point(series, value))
		}
	}
	if len(swept.points) == 0 {
		err = fmt.Errorf("--param %q matches neither the export's name nor a range with steps; `nsysq ranges` lists the ranges", w.pattern)
	}
	return swept, err
}
