package answer

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/nsysq/nsysq/internal/analysis/comm"
	"github.com/nsysq/nsysq/internal/analysis/sample"
	"github.com/nsysq/nsysq/internal/analysis/steps"
	"github.com/nsysq/nsysq/internal/analysis/sweep"
	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/diag"
	"github.com/nsysq/nsysq/internal/loop"
	"github.com/nsysq/nsysq/internal/session"
	"github.com/nsysq/nsysq/internal/table"
)

// Sweep asks how a step's time depends on a parameter.
type Sweep struct {
	sweep.Options
	// Items is how many a step works on. If it is 0, the parameter counts them.
	Items float64
}

// SweepTables are those that Sweep answers with.
var SweepTables = []*table.Schema{&sweepTable.Schema}

// swept is what is kept of one export.
type swept struct {
	member
	points          []sweep.Point
	notes, warnings diag.List
	// loop is nil unless the whole export is one point.
	loop *loop.Likeness
}

// Of answers for the exports with those names.
func (q Sweep) Of(s *session.Session, names []string) (*table.Result, error) {
	values, err := q.Parameter.InPaths(names, s.Label)
	if err != nil {
		return nil, diag.AsUsage(err)
	}
	result := &table.Result{
		Headline: fmt.Sprintf("%s · time per step against %s", human.Plural(len(names), "export"), q.Parameter.Name),
		Hints:    []string{OneRunNote},
	}
	var points []sweep.Point
	var notes noteSet
	var loops []namedLoop
	members := map[float64][]member{}
	_, err = session.ForEach(s, names, session.Work[swept]{
		Batch:   session.DefaultBatch,
		Needs:   session.Needs{Parts: loop.Parts | comm.Parts, OwnLoops: true},
		Compute: func(c *session.Capture) (swept, error) { return q.sweepOne(c, values) },
		Use: func(name string, one swept) {
			points = append(points, one.points...)
			for _, point := range one.points {
				members[point.Value] = append(members[point.Value], one.member)
			}
			notes.add(s.Title(name), one.notes)
			if one.loop != nil {
				loops = append(loops, namedLoop{s.Title(name), *one.loop})
			}
			result.Warnings.Add(one.warnings.From(name)...)
		},
	})
	if err != nil {
		return nil, err
	}
	if err := checkAlike(loops); err != nil {
		return nil, err
	}
	points = sweep.Join(points, q.As)
	if slices.ContainsFunc(points, func(p sweep.Point) bool { return len(p.Runs) > 1 }) {
		s.NoteSampleOfRuns()
	}
	result.Tables = []*table.Table{q.tabulate(points)}
	result.Notes = notes.list()
	for _, p := range points {
		result.Notes.AddNew(groupingNotes(members[p.Value], len(p.Runs), q.As)...)
	}
	if slices.ContainsFunc(points, func(p sweep.Point) bool { return math.IsNaN(p.Period()) }) {
		result.Notes.Addf(diag.Method, "Where no step directly follows another of the same value, there is no period. "+
			"The elapsed time then stands in for it, and leaves out the time between steps.")
	}
	return result, nil
}

type namedLoop struct {
	export string
	loop.Likeness
}

func checkAlike(loops []namedLoop) error {
	for _, other := range loops {
		if first := loops[0]; !first.Resembles(other.Likeness) {
			return fmt.Errorf("%s and %s have unlike loops, which make no curve: %s against %s. "+
				"Name the same loop in both with --range or --anchor; `nsysq steps` lists the loops",
				first.export, other.export, describeLikeness(first.Likeness), describeLikeness(other.Likeness))
		}
	}
	return nil
}

// sweepOne takes the parameter's values in the exports' names.
func (q Sweep) sweepOne(c *session.Capture, values map[string]float64) (swept, error) {
	value, inName := values[c.Name]
	var all []sweep.Measured
	var err error
	if inName {
		all, err = q.measureWhole(c, value)
	} else {
		all, err = sweep.OfRanges(c.Model, c.Steps, q.Options)
	}
	if err != nil {
		return swept{}, session.About(c.Name, err)
	}
	one := swept{member: memberOf(c, nil), warnings: diag.AllWarnings(c.Model)}
	if inName {
		one.loop = new(all[0].Loop.Likeness())
		one.notes = append(choiceNotes(all[0].Loop, c.Steps), rateNotes(all[0].Loop.Steady(c.Steps.Skip))...)
	}
	for _, measured := range all {
		if measured.NamedInVain {
			one.notes.Add(diag.NoEffectOf("--range", "each range that --param matches is a step"))
		}
		one.notes.Add(keptNotes(measured.Loop, c.Steps.Skip)...)
		if measured.Point != nil {
			measured.Point.Runs[0].Sign = one.sign
			one.points = append(one.points, *measured.Point)
		}
	}
	return one, nil
}

// rateNotes says where one over the median period is not the rate at which steps get done.
func rateNotes(l *loop.Loop) diag.List {
	var notes diag.List
	if threads := l.SideBySide(); threads > 1 {
		notes.Addf(diag.Method, "%d threads run the loop at the same time, and the rates are those of one.", threads)
	}
	if l.IsUneven() {
		notes.Addf(diag.Method, "Long steps come again and again, so the rates are too high: the mean period is %s.",
			duration(l.Periods().Mean()))
	}
	return notes
}

func (q Sweep) measureWhole(c *session.Capture, value float64) ([]sweep.Measured, error) {
	l, err := c.Loop()
	if err != nil {
		return nil, err
	}
	measured, err := sweep.OfExport(c.Model, l, value, q.Options)
	return []sweep.Measured{measured}, err
}

func (q Sweep) tabulate(points []sweep.Point) *table.Table {
	name := q.Parameter.Name
	t := sweepTable.Lazy(len(points), func(i int) pointRow {
		return pointRow{&points[i], name, cmp.Or(q.Items, points[i].Value)}
	})
	t.Footnotes = lostFootnote
	retitle(t, "value", name)
	retitle(t, "throughput", "Items/s")
	if q.Items == 0 && !q.Parameter.CountsItems() {
		t.Brief = strings.Replace(t.Brief, " throughput", "", 1)
	}
	if q.Metric != steps.Period {
		retitle(t, "median_ns", MetricColumn(q.Metric).Title)
	}
	return t
}

type pointRow struct {
	*sweep.Point
	parameter string
	items     float64
}

// value is an integer wherever a float holds one exactly.
func (p *pointRow) value() table.Value {
	const exactBelow = 1 << 53
	if p.Value == math.Trunc(p.Value) && math.Abs(p.Value) < exactBelow {
		return table.Round(p.Value)
	}
	return table.Float(p.Value)
}

var sweepTable = table.Define(
	table.Schema{
		Name:  "sweep",
		Title: "Sweep",
		Doc:   "A row per value of the parameter, in numeric order.",
		Brief: "value runs* period_ns? steps_per_s throughput busy_pct n median_ns ci_low_ns ci_high_ns",
	},
	table.Fields(
		table.TextCol("param", "Parameter", "The parameter's name.",
			func(p *pointRow) string { return p.parameter }),
		table.Col("value", "Value", count, "The parameter's value.", (*pointRow).value),
		table.IntCol("runs", "Runs", count,
			"Runs with this value; a job's ranks are one. "+
				"If there are several, each one's median is one value of the sample.",
			func(p *pointRow) int64 { return int64(len(p.Runs)) }),
	),
	intervalColumns(func(p *pointRow) *sample.Sample { return &p.Sample }),
	table.Fields(
		table.Col("steps_per_s", "Steps/s", number,
			"One second over the median period or, without one, over the median elapsed time.",
			func(p *pointRow) table.Value { return table.Float(p.StepsPerSecond()) }).Unless(noOps),
		table.Col("throughput", "Throughput", number,
			"Items per second: steps per second times --items or, without that, the parameter's value.",
			func(p *pointRow) table.Value { return table.Float(p.items * p.StepsPerSecond()) }).Unless(noOps),
		table.Col("busy_pct", "GPU busy", percent,
			busyShareDoc,
			func(p *pointRow) table.Value { return table.Float(100 * p.BusyShare()) }).Unless(noOps),
		lostInStepsColumn(func(p *pointRow) int64 { return p.Lost }),
		table.Col("period_ns", "Period", nanos, "The median period; with several runs, the median of their medians.",
			func(p *pointRow) table.Value { return table.Round(p.Period()) },
		).Unless("no step directly follows another of the same value"),
	),
)
