package answer

import (
	"fmt"
	"slices"
	"strings"

	"github.com/nsysq/nsysq/internal/analysis/compare"
	"github.com/nsysq/nsysq/internal/analysis/jobs"
	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/diag"
	"github.com/nsysq/nsysq/internal/session"
	"github.com/nsysq/nsysq/internal/table"
)

// Compare asks whether some runs are faster than others, and what in them changed. Start from [compare.Defaults].
type Compare struct {
	compare.Options
	// As says whether the exports of a side are one job, or repeated runs.
	As jobs.As
	// Gate, unless it is nil, makes a slowdown an exit code.
	Gate *SlowdownGate

	// keepsAllRows makes --range choose only the loop.
	keepsAllRows bool
}

// CompareTables are those that Compare answers with.
var CompareTables = []*table.Schema{
	&comparisonTable.Schema, &runsTable.Schema, &changesTable.Schema, &shapesTable.Schema,
}

// Side is the exports on one side of a comparison.
type Side struct {
	Names []string
	// Label is the user's name for it, or "".
	Label string
}

// Of answers for the base, which comes first, and each new side.
func (q Compare) Of(s *session.Session, sides []Side) (*table.Result, error) {
	all, err := q.measureSides(s, sides)
	if err != nil {
		return nil, err
	}
	runs := all.runs()
	c := comparison{Comparison: compare.Compare(runs[0], runs[1:]), sides: nameSides(s, all.sides)}
	result := &table.Result{
		Headline: c.headline(),
		Lead:     slices.Concat(c.verdictLeads(), placementLead(c.Rows), doubtLead(c.Rows)),
		Tables:   q.tabulate(c),
		Main:     comparisonTable.Name,
		Notes: slices.Concat(
			q.sideNotes(s, all.sides, c.sides), c.basisNotes(s.Settings.Steps), all.notes.list(), q.rowNotes(c)),
		Warnings: all.allWarnings(),
	}
	if q.By == compare.ByClass {
		result.Main = changesTable.Name
	}
	all.noteLoops(s, c.loops())
	if c.ByRuns {
		s.NoteSampleOfRuns()
		result.Notes.Addf(diag.Method, "Each run's median is one value of the sample.")
	} else {
		result.Hints = []string{OneRunNote}
		result.UsageHints = []string{"--base and --new compare repeated runs."}
	}
	if q.Gate != nil {
		onlyRows := q.Name != nil || s.Settings.Steps.Range != ""
		result.SetGate(q.Gate.judge(c, onlyRows))
	}
	return result, nil
}

// comparison has the names of its sides, the base first.
type comparison struct {
	*compare.Comparison
	sides []side
}

// loops has the one that each side is judged by, or nil for a side that is taken whole.
func (c comparison) loops() []*compare.Loop {
	loops := make([]*compare.Loop, len(c.sides))
	for i, v := range c.Verdicts {
		if v.Basis == compare.ByPeriod {
			loops[0] = v.BaseLoop
			loops[i+1] = v.NewLoop
		}
	}
	return loops
}

func (c comparison) headline() string {
	var titles []string
	for _, one := range c.sides[1:] {
		titles = append(titles, one.title)
	}
	return human.List(titles, 3) + " against " + c.sides[0].title
}

func (q Compare) tabulate(c comparison) []*table.Table {
	runs := runsTable.Lazy(len(c.Verdicts), func(i int) runRow {
		return runRow{&c.Verdicts[i], c.sides[0].id, c.sides[i+1].id}
	})
	runs.Quiet = len(c.Verdicts) == 1

	var parts []changeRow
	for i, verdict := range c.Verdicts {
		for _, part := range verdict.Changes {
			parts = append(parts, changeRow{part, c.sides[i+1].id, verdict.Basis})
		}
	}
	changes := changesTable.Of(parts)
	if !slices.ContainsFunc(parts, func(p changeRow) bool { return p.basis == compare.ByWhole }) {
		changes.Title = "What changed, in a mean step"
	}

	if q.By == compare.ByClass {
		changes.Limit = 0
	}

	rows := comparisonTable.Lazy(len(c.Rows), func(i int) comparisonRow {
		return comparisonRow{&c.Rows[i], c.sides[c.Rows[i].Against+1].id}
	})
	rows.Title = fmt.Sprintf("Each range: %s time per instance", q.Metric)
	rows.Footnotes = comparisonFootnotes
	rows.Terms = []string{MetricColumn(q.Metric).Title}
	if q.By != compare.ByRange {
		rows.Terms = nil
		rows.Title = "Each kernel: duration"
		retitle(rows, "name", "Kernel")
	}
	shapes := shapesTable.Of(c.shapeRows())
	shapes.Quiet = true

	tables := []*table.Table{runs, changes, rows, shapes}
	for _, t := range tables {
		t.Entitle(titlesOf(c.sides))
	}
	return tables
}

func (c comparison) shapeRows() []shapeRow {
	var rows []shapeRow
	for i := range c.Rows {
		r := &c.Rows[i]
		for k := range r.Shapes {
			rows = append(rows, shapeRow{&r.Shapes[k], r.Name, c.sides[r.Against+1].id})
		}
	}
	return rows
}

func hardwareWarning(part string, models []string) diag.List {
	distinct := slices.Compact(slices.Sorted(slices.Values(models)))
	distinct = slices.DeleteFunc(distinct, func(model string) bool { return model == "" })
	if len(distinct) < 2 {
		return nil
	}
	return diag.List{diag.Newf(diag.DifferentHardware, "The runs used different %s (%s), so a change may be the "+
		"machine's and not the program's. Capture both on one machine.", part, strings.Join(distinct, "; "))}
}
