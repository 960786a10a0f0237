package answer

import (
	"fmt"
	"slices"
	"strings"

	"github.com/nsysq/nsysq/internal/analysis/compare"
	"github.com/nsysq/nsysq/internal/analysis/jobs"
	"github.com/nsysq/nsysq/internal/diag"
	"github.com/nsysq/nsysq/internal/loop"
	"github.com/nsysq/nsysq/internal/session"
	"github.com/nsysq/nsysq/internal/table"
)

// Variants asks for the variants of a program side by side. Start from [compare.Defaults].
type Variants struct {
	compare.Options
	// As says whether the exports of a variant are one job, or repeated runs.
	As jobs.As
}

// VariantsTables are those that Variants answers with.
var VariantsTables = []*table.Schema{&variantsTable.Schema, &partsTable.Schema, &variantRangesTable.Schema}

// lineup has the names of its variants.
type lineup struct {
	*compare.Lineup
	names []side
	// dropsSteps is set if any export left out what comes before some step.
	dropsSteps bool
}

// Of answers for some variants, of which the first is the baseline.
func (q Variants) Of(s *session.Session, variants []Side) (*table.Result, error) {
	measurer := Compare{Options: q.Options, As: q.As, keepsAllRows: true}
	all, err := measurer.measureSides(s, variants)
	if err != nil {
		return nil, err
	}
	exportNotes := all.notes.list()
	l := lineup{
		Lineup:     compare.LineUp(all.runs()),
		names:      nameSides(s, all.sides),
		dropsSteps: len(s.Treatment().Loops) > 0,
	}
	if len(titlesOf(l.names)) < len(l.names) {
		return nil, diag.Usagef("two variants are the same exports; name each once, or label them as in a=PATH b=PATH")
	}
	result := &table.Result{
		Headline: l.headline(s.Settings.Part),
		Tables:   l.tabulate(q, s.Settings.Steps.Skip),
		Notes:    slices.Concat(measurer.sideNotes(s, all.sides, l.names), l.basisNotes(), exportNotes),
		Warnings: all.allWarnings(),
	}
	if s.Settings.Selection.Within != "" && l.Basis == compare.ByPeriod {
		result.Notes.Addf(diag.Method, "--within narrows the ranges, and chooses among the steps. "+
			"The time per step and its parts cover all that happened in those steps.")
	}
	var loops []*compare.Loop
	for _, v := range l.Variants {
		loops = append(loops, v.Loop)
	}
	all.noteLoops(s, loops)
	if l.ByRuns {
		s.NoteSampleOfRuns()
		result.Notes.Addf(diag.Method, "Each run's median is one value of the sample.")
	} else {
		result.Hints = []string{OneRunNote}
	}
	result.Hints = append(result.Hints, "`nsysq plot variants` draws the parts, and `nsysq compare` tests each range.")
	return result, nil
}

func (l lineup) headline(selected string) string {
	var titles []string
	for _, name := range l.names {
		titles = append(titles, name.title)
	}
	return strings.Join(appendNew(titles, selected), " · ")
}

// basisNotes says what a step is, or why there is none.
func (l lineup) basisNotes() diag.List {
	if l.Basis == compare.ByWhole {
		why := "The variants have no loop in common"
		if len(l.Variants) == 1 {
			why = "There is no loop"
		}
		return diag.List{diag.Newf(diag.StepChoice,
			"%s, so whole runs are measured, start-up included, in all but the table of ranges. "+
				"--range or --anchor names a loop.", why)}
	}
	var loops []sideLoop
	for i, v := range l.Variants {
		loops = append(loops, sideLoop{l.names[i].title, v.Loop})
	}
	first := loops[0]
	var notes diag.List
	if slices.ContainsFunc(loops, func(other sideLoop) bool { return other.String() != first.String() }) {
		notes.Addf(diag.StepChoice, "The variants' steps start differently: %s.", describeLoops(loops))
	} else {
		notes.Addf(diag.StepChoice, "A step runs from one start of %s to the next.", first.Mark)
	}
	if slices.ContainsFunc(loops, func(other sideLoop) bool { return !first.SameWork(other.Likeness) }) {
		notes.Addf(diag.StepChoice, "Check that the variants do the same work in a step: there are %s.",
			describeLoops(loops))
	}
	return notes
}

func (l lineup) tabulate(q Variants, skip loop.Skip) []*table.Table {
	var variants []variantRow
	for i := range l.Variants {
		variants = append(variants, newVariantRow(l, i))
	}
	whole := variantsTable.Of(variants)
	whole.Footnotes = l.unlikeFootnote
	parts := partsTable.Of(l.partRows())
	if l.Basis == compare.ByWhole {
		retitle(whole, "median_ns", "Whole run")
		parts.Title = "From first op to last"
	}
	ranges := variantRangesTable.Of(l.rangeRows())
	ranges.Title = fmt.Sprintf("Each range: mean %s time per instance", q.Metric)
	ranges.Terms = []string{MetricColumn(q.Metric).Title}
	ranges.Footnotes = l.rangesFootnote(skip)

	tables := []*table.Table{whole, parts, ranges}
	for _, t := range tables {
		t.Entitle(titlesOf(l.names))
		for _, name := range l.names {
			t.AcrossOrder = append(t.AcrossOrder, name.id)
		}
	}
	return tables
}

// unlikeFootnote keeps a printed table from passing off whole runs as steps, or unlike steps as the same work.
func (l lineup) unlikeFootnote(row table.Row) []table.Footnote {
	if l.Basis == compare.ByWhole {
		return []table.Footnote{{Text: "From the first GPU operation to the last, start-up included."}}
	}
	i := slices.IndexFunc(l.names, func(name side) bool { return name.id == row.Get("variant").Str })
	first := l.Variants[0].Loop
	own := l.Variants[i].Loop
	if first.SameWork(own.Likeness) {
		return nil
	}
	return []table.Footnote{{Text: fmt.Sprintf("A step of %s has %.0f kernels and one of %s has %.0f, "+
		"so the two may not do the same work.", l.names[i].title, own.Kernels, l.names[0].title, first.Kernels)}}
}

// rangesFootnote is for whole runs, whose ranges are still measured in each variant's own steps.
func (l lineup) rangesFootnote(skip loop.Skip) func(table.Row) []table.Footnote {
	return func(row table.Row) []table.Footnote {
		footnotes := incompleteFootnote(row)
		if l.Basis == compare.ByWhole && skip.Given && l.dropsSteps {
			const text = "Without start-up and warm-up, where a variant has steps."
			footnotes = append(footnotes, table.Footnote{Text: text})
		}
		return footnotes
	}
}

func (l lineup) partRows() []partRow {
	var rows []partRow
	for k, name := range l.Parts {
		for i, v := range l.Variants {
			row := partRow{variant: l.names[i].id, part: name}
			if v.Parts != nil {
				row.time = &v.Parts[k]
			}
			rows = append(rows, row)
		}
	}
	return rows
}

// rangeRows has every pair, so that a variant without a range keeps its place among the columns.
func (l lineup) rangeRows() []variantRangeRow {
	var rows []variantRangeRow
	for _, label := range l.Labels {
		for i, v := range l.Variants {
			rows = append(rows, variantRangeRow{variant: l.names[i].id, label: label, Side: v.Costs[label]})
		}
	}
	return rows
}
