package answer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/nsysq/nsysq/internal/analysis/compare"
	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/base/parallel"
	"github.com/nsysq/nsysq/internal/diag"
	"github.com/nsysq/nsysq/internal/loop"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/session"
	"github.com/nsysq/nsysq/internal/table"
)

// Compare asks whether some runs are faster than others, and what in them changed. Start from [compare.Defaults].
type Compare struct {
	compare.Options
	// Gate, unless it is nil, makes a slowdown an exit code.
	Gate *SlowdownGate
}

// CompareTables are those that Compare answers with.
var CompareTables = []*table.Schema{
	&comparisonTable.Schema, &runsTable.Schema, &changesTable.Schema, &shapesTable.Schema,
}

// Side is the runs on one side of a comparison.
type Side struct {
	Names []string
	// Label is the user's name for it, or "".
	Label string
}

// side is what one is called: in machine formats, and for people.
type side struct{ id, title string }

func nameSides(s *session.Session, sides []Side) []side {
	var firsts []string
	for _, one := range sides {
		firsts = append(firsts, one.Names[0])
	}
	short := session.Distinguish(firsts)
	var named []side
	for _, one := range sides {
		first := one.Names[0]
		unlabelled := side{id: first, title: short[first]}
		if runs := len(one.Names); runs > 1 {
			unlabelled.id += " and " + human.Plural(runs-1, "other run")
			unlabelled.title += fmt.Sprintf(" (%d runs)", runs)
		}
		named = append(named, side{cmp.Or(one.Label, unlabelled.id), cmp.Or(one.Label, s.Label(first), unlabelled.title)})
	}
	return named
}

// Of answers for the base, which comes first, and each new side.
func (q Compare) Of(s *session.Session, sides []Side) (*table.Result, error) {
	all, err := q.measureSides(s, sides)
	if err != nil {
		return nil, err
	}
	c := comparison{Comparison: compare.Compare(all.runs[0], all.runs[1:]), sides: nameSides(s, sides)}
	result := &table.Result{
		Headline: c.headline(),
		Lead:     slices.Concat(c.verdictLeads(), placementLead(c.Rows), doubtLead(c.Rows)),
		Tables:   q.tabulate(c),
		Main:     comparisonTable.Name,
		Notes:    slices.Concat(c.basisNotes(s.Settings.Steps), all.notes.list(), q.rowNotes(c)),
		Warnings: slices.Concat(hardwareWarning("GPUs", all.gpus), hardwareWarning("CPUs", all.cpus), all.warnings),
	}
	if c.ByRuns {
		result.Notes.Addf(diag.Method, "Each run's median is one value of the sample.")
	} else {
		result.Hints = []string{OneRunNote + " --base and --new compare repeated runs."}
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

func (c comparison) headline() string {
	var titles []string
	for _, one := range c.sides[1:] {
		titles = append(titles, one.title)
	}
	return human.List(titles, 3) + " against " + c.sides[0].title
}

// measuredRun is what is kept of one export.
type measuredRun struct {
	compare.Run
	gpus, cpu       string
	notes, warnings diag.List
}

// measuredSides is that of all.
type measuredSides struct {
	runs       [][]compare.Run // per side
	gpus, cpus []string
	notes      noteSet
	warnings   diag.List
}

func (q Compare) measureSides(s *session.Session, sides []Side) (*measuredSides, error) {
	all := &measuredSides{runs: make([][]compare.Run, len(sides))}
	condense := slices.ContainsFunc(sides, func(one Side) bool { return len(one.Names) > 1 })
	work := session.Work[*measuredRun]{
		Batch: session.DefaultBatch,
		Needs: session.Needs{Parts: compare.Parts},
		Compute: func(c *session.Capture) (*measuredRun, error) {
			run, err := q.measure(c, condense)
			return run, session.About(c.Name, err)
		},
	}
	for i, one := range sides {
		work.Use = func(name string, run *measuredRun) {
			all.add(i, name, run)
			all.notes.add(s.Title(name), run.notes)
		}
		if _, err := session.ForEach(s, one.Names, work); err != nil {
			return nil, err
		}
	}
	return all, nil
}

func (all *measuredSides) add(side int, name string, run *measuredRun) {
	all.runs[side] = append(all.runs[side], run.Run)
	all.warnings.Add(run.warnings.From(name)...)
	all.cpus = append(all.cpus, run.cpu)
	if run.UsesGPU {
		all.gpus = append(all.gpus, run.gpus)
	}
}

func (q Compare) measure(c *session.Capture, condense bool) (*measuredRun, error) {
	m := c.Model
	only := int32(model.None)
	if c.Steps.Range != "" {
		var err error
		m, only, err = loop.FindRange(c.Model, c.Steps.Range)
		if err != nil {
			return nil, err
		}
	}
	l, err := loopIfAny(c)
	if err != nil {
		return nil, err
	}
	run := &measuredRun{
		gpus:     gpuModels(c.Facts),
		cpu:      cpuModel(&c.Trace.Info),
		notes:    SelectionNotes(c),
		warnings: diag.Warnings(c.Model),
	}
	var pace compare.Pace
	parallel.Do(
		func() { run.Run = compare.Measure(m, only, q.Options) },
		func() { pace = compare.MeasurePace(c.Unskipped, l, c.Steps) },
	)
	run.Pace = pace
	// Without ranges, the verdict stands, and a note says what else to do.
	if q.By == compare.ByRange && len(c.Ranges) > 0 {
		run.warnings.Add(diag.RangeWarnings(c.Model)...)
	}
	if condense {
		run.Condense()
	}
	return run, nil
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

	rows := comparisonTable.Lazy(len(c.Rows), func(i int) comparisonRow {
		return comparisonRow{&c.Rows[i], c.sides[c.Rows[i].Against+1].id}
	})
	rows.Title = fmt.Sprintf("Each range: %s time per instance", q.Metric)
	rows.Footnotes = comparisonFootnotes
	if q.By == compare.ByKernel {
		rows.Title = "Each kernel: duration"
		retitle(rows, "name", "Kernel")
	}
	shapes := shapesTable.Of(c.shapeRows())
	shapes.Quiet = true

	tables := []*table.Table{runs, changes, rows, shapes}
	titles := map[string]string{}
	for _, one := range c.sides {
		titles[one.id] = one.title
	}
	for _, t := range tables {
		t.Entitle(titles)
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
