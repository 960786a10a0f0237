package answer

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nsysq/nsysq/internal/analysis/compare"
	"github.com/nsysq/nsysq/internal/analysis/kernels"
	"github.com/nsysq/nsysq/internal/analysis/steps"
	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/diag"
	"github.com/nsysq/nsysq/internal/session"
	"github.com/nsysq/nsysq/internal/table"
	"github.com/nsysq/nsysq/trace"
)

// Compare asks whether some runs cost more than others. Start from [compare.Defaults].
type Compare struct {
	compare.Options
	// Steps names the only range to compare, and says which of its first instances are dropped.
	Steps steps.Options
	// Gate, unless it is nil, makes a slowdown an exit code.
	Gate *SlowdownGate
}

// SlowdownGate is the largest significant slowdown that passes.
type SlowdownGate struct {
	Fraction float64
	// Typed is that as the user wrote it.
	Typed string
}

// CompareTables are those that Compare answers with.
var CompareTables = []*table.Schema{&comparisonTable.Schema}

// Of answers for the names of the runs on each side: the base first, and then each new side.
func (q Compare) Of(s *session.Session, sides [][]string) (*table.Result, error) {
	byRuns := slices.ContainsFunc(sides, func(names []string) bool { return len(names) > 1 })
	all, err := q.measureSides(s, sides, byRuns)
	if err != nil {
		return nil, err
	}
	rows := compare.Compare(all.runs[0], all.runs[1:])
	var titles []string
	for _, names := range sides {
		titles = append(titles, sideTitle(names))
	}
	result := &table.Result{
		Headline: q.headline(titles),
		Lead:     slices.Concat(placementLead(rows), tallyLead(rows), doubtLead(rows)),
		Tables:   []*table.Table{q.tabulate(rows, titles[1:])},
		Notes:    slices.Concat(all.notes.list(), comparisonNotes(rows)),
		Warnings: slices.Concat(hardwareWarning("GPUs", all.gpus), hardwareWarning("CPUs", all.cpus), all.warnings),
	}
	if byRuns {
		result.Notes.Addf(diag.Method, "Each run's median is one value of the sample.")
	} else {
		result.Hints = []string{OneRunNote + " --base and --new compare repeated runs."}
	}
	if q.Gate != nil {
		q.Gate.judge(result, rows)
	}
	return result, nil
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

func (q Compare) measureSides(s *session.Session, sides [][]string, condense bool) (*measuredSides, error) {
	all := &measuredSides{runs: make([][]compare.Run, len(sides))}
	work := session.Work[*measuredRun]{
		Batch:   session.DefaultBatch,
		Compute: func(c *session.Capture) (*measuredRun, error) { return q.measure(c, condense) },
	}
	if q.Naming != kernels.Short {
		work.Needs.Parts = trace.OpDetails
	}
	for side, names := range sides {
		work.Use = func(name string, run *measuredRun) { all.add(side, name, run) }
		if _, err := session.ForEach(s, names, work); err != nil {
			return nil, err
		}
	}
	return all, nil
}

func (all *measuredSides) add(side int, name string, run *measuredRun) {
	all.runs[side] = append(all.runs[side], run.Run)
	all.notes.add(name, run.notes)
	all.warnings.Add(run.warnings.From(name)...)
	all.cpus = append(all.cpus, run.cpu)
	if run.UsesGPU {
		all.gpus = append(all.gpus, run.gpus)
	}
}

func (q Compare) measure(c *session.Capture, condense bool) (*measuredRun, error) {
	only, err := q.Steps.Named(c.Model)
	if err != nil {
		return nil, session.About(c.Name, err)
	}
	rest, notes := dropWarmUp(c, only, q.Steps.Skip)
	run := &measuredRun{
		Run:      compare.Measure(rest.Model, only, q.Options),
		gpus:     gpuModels(c.Facts),
		cpu:      cpuModel(&c.Trace.Info),
		notes:    notes,
		warnings: diag.Warnings(c.Model),
	}
	if q.By == compare.ByRange {
		run.warnings.Add(diag.RangeWarnings(rest.Model)...)
	}
	if condense {
		run.Condense()
	}
	return run, nil
}

func sideTitle(names []string) string {
	if len(names) == 1 {
		return names[0]
	}
	return fmt.Sprintf("%s and %s", names[0], human.Plural(len(names)-1, "other run"))
}

func (q Compare) headline(titles []string) string {
	var short []string
	for _, title := range titles {
		short = append(short, filepath.Base(title))
	}
	measured := q.Metric.String() + " time per instance"
	if q.By == compare.ByKernel {
		measured = "duration per kernel"
	}
	return fmt.Sprintf("%s against %s · %s", human.List(short[1:], 3), short[0], measured)
}

func (q Compare) tabulate(rows []compare.Row, newSides []string) *table.Table {
	t := comparisonTable.Lazy(len(rows), func(i int) comparisonRow {
		return comparisonRow{&rows[i], newSides[rows[i].Against]}
	})
	t.IfEmpty = "There is nothing to compare. Without NVTX ranges, `nsysq compare --by kernel` compares kernels."
	t.Footnotes = incompleteFootnote
	if q.By == compare.ByKernel {
		retitle(t, "name", "Kernel")
	}
	return t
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

func (g *SlowdownGate) judge(result *table.Result, rows []compare.Row) {
	var slower []string
	for i := range rows {
		if r := &rows[i]; r.SlowerBy(g.Fraction) {
			slower = append(slower, fmt.Sprintf("%q (%.2f×)", human.Clip(r.String()), r.Ratio))
		}
	}
	switch {
	case len(slower) > 0:
		result.Exit = diag.ExitGate
		result.Verdict = fmt.Sprintf("significantly slower by more than %s: %s", g.Typed, human.List(slower, 5))
	case compare.Inconclusive(rows):
		result.Exit = diag.ExitUntested
		result.Verdict = "no row could be tested, so --fail-above cannot pass; " +
			"give more steps or runs, or fewer rows with --range"
	}
}
