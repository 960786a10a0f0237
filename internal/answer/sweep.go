package answer

import (
	"fmt"
	"math"

	"github.com/nsysq/nsysq/internal/analysis/sample"
	"github.com/nsysq/nsysq/internal/analysis/sweep"
	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/diag"
	"github.com/nsysq/nsysq/internal/session"
	"github.com/nsysq/nsysq/internal/table"
)

// Sweep asks how a step's time depends on a parameter.
type Sweep struct{ sweep.Options }

// SweepTables are those that Sweep answers with.
var SweepTables = []*table.Schema{&sweepTable.Schema}

// swept is what is kept of one export.
type swept struct {
	points          []sweep.Point
	notes, warnings diag.List
}

// Of answers for the exports with those names.
func (q Sweep) Of(s *session.Session, names []string) (*table.Result, error) {
	values, err := q.Parameter.InPaths(names)
	if err != nil {
		return nil, diag.AsUsage(err)
	}
	result := &table.Result{
		Headline: fmt.Sprintf("%s · %s time per step", human.Plural(len(names), "export"), q.Metric),
		Hints:    []string{OneRunNote},
	}
	var points []sweep.Point
	var notes noteSet
	_, err = session.ForEach(s, names, session.Work[swept]{
		Batch:   session.DefaultBatch,
		Compute: func(c *session.Capture) (swept, error) { return q.sweepOne(c, values) },
		Use: func(name string, one swept) {
			points = append(points, one.points...)
			notes.add(name, one.notes)
			result.Warnings.Add(one.warnings.From(name)...)
		},
	})
	if err != nil {
		return nil, err
	}
	result.Tables = []*table.Table{q.tabulate(sweep.Join(points))}
	result.Notes = notes.list()
	return result, nil
}

// sweepOne takes the parameter's values in the exports' names.
func (q Sweep) sweepOne(c *session.Capture, values map[string]float64) (swept, error) {
	all := make([]sweep.Measured, 1)
	var err error
	if value, inName := values[c.Name]; inName {
		all[0], err = sweep.OfExport(c.Model, value, q.Options)
	} else {
		all, err = sweep.OfRanges(c.Model, q.Options)
	}
	if err != nil {
		return swept{}, session.About(c.Name, err)
	}
	one := swept{warnings: diag.AllWarnings(c.Model)}
	for _, measured := range all {
		if measured.NamedInVain {
			one.notes.Add(diag.NoEffectOf("--range", "each range that --param matches is a step"))
		}
		one.notes.Add(seriesNotes(measured.Series, q.Steps.Skip)...)
		if measured.Point != nil {
			one.points = append(one.points, *measured.Point)
		}
	}
	return one, nil
}

func (q Sweep) tabulate(points []sweep.Point) *table.Table {
	name := q.Parameter.Name
	t := sweepTable.Lazy(len(points), func(i int) pointRow { return pointRow{&points[i], name} })
	t.Footnotes = lostFootnote
	retitle(t, "value", name)
	retitle(t, "throughput", name+"/s")
	return t
}

type pointRow struct {
	*sweep.Point
	parameter string
}

// value is an integer wherever a float holds one exactly.
func (p *pointRow) value() table.Value {
	const exactBelow = 1 << 53
	if p.Value == math.Trunc(p.Value) && math.Abs(p.Value) < exactBelow {
		return table.Round(p.Value)
	}
	return table.Float(p.Value)
}

func (p *pointRow) busyShare() table.Value {
	if !p.HasOps {
		return table.Null
	}
	return table.Share(p.Busy, p.Room)
}

var sweepTable = table.Define(
	table.Schema{
		Name:  "sweep",
		Title: "Sweep",
		Doc:   "A row per value of the parameter, in numeric order.",
		Brief: "value runs* n median_ns ci_low_ns ci_high_ns steps_per_s throughput busy_pct",
	},
	table.Fields(
		table.TextCol("param", "Parameter", "The parameter's name.",
			func(p *pointRow) string { return p.parameter }),
		table.Col("value", "Value", count, "The parameter's value.", (*pointRow).value),
		table.IntCol("runs", "Runs", count,
			"Exports with this value. If there are several, each one's median is one value of the sample.",
			func(p *pointRow) int64 { return int64(len(p.Runs)) }),
	),
	intervalColumns(func(p *pointRow) *sample.Sample { return &p.Sample }),
	table.Fields(
		table.Col("steps_per_s", "Steps/s", number, "One second over the median.",
			func(p *pointRow) table.Value { return table.Float(p.StepsPerSecond()) }).Unless(noOps),
		table.Col("throughput", "Throughput", number,
			"The parameter's value times steps per second: items per second, if it counts the items of a step.",
			func(p *pointRow) table.Value { return table.Float(p.Throughput()) }).Unless(noOps),
		table.Col("busy_pct", "GPU busy", percent,
			"The steps' GPU time as a share of their elapsed time on the GPUs that they use.",
			(*pointRow).busyShare).Unless(noOps),
		lostInStepsColumn(func(p *pointRow) int64 { return p.Lost }),
	),
)
