package report

import (
	"github.com/nsysq/nsysq/internal/analysis/compare"
	"github.com/nsysq/nsysq/internal/answer"
	"github.com/nsysq/nsysq/internal/figure"
	"github.com/nsysq/nsysq/internal/table"
)

// addComparison makes the page of two runs: their comparison, each one's sections, and the methods of both.
func (b *builder) addComparison(sides []answer.Side) error {
	byRange, err := b.compare(sides, compare.ByRange)
	if err != nil {
		return err
	}
	ofVerdict := b.session.Treatment()
	byKernel, err := b.compare(sides, compare.ByKernel)
	if err != nil {
		return err
	}
	b.page.Title = byRange.Headline
	b.page.Warnings = byRange.Warnings
	b.page.Before = []*section{b.comparisonSection(byRange, byKernel)}

	verdict := byRange.Table("runs").Row(0)
	titles := []string{"Base: " + verdict.Shown("base"), "New: " + verdict.Shown("new")}
	for i, side := range sides {
		described, err := b.describeRun(side.Names, titles[i])
		if err != nil {
			return err
		}
		b.page.Runs = append(b.page.Runs, described)
	}
	methods, err := comparisonMethods(ofVerdict).Of(b.session, b.names)
	if err != nil {
		return err
	}
	b.page.After = []*section{b.methodsSection(methods)}
	return nil
}

func (b *builder) compare(sides []answer.Side, by compare.By) (*table.Result, error) {
	q := answer.Compare{Options: compare.Defaults, As: b.As}
	q.By = by
	q.Naming = b.Naming
	q.Comm = b.Comm
	q.Classes = b.Classes
	result, err := q.Of(b.session, sides)
	if err != nil {
		return nil, err
	}
	result.Entitle(b.session.Titles())
	return result, nil
}

func (b *builder) comparisonSection(byRange, byKernel *table.Result) *section {
	s := &section{ID: "compare", Title: "Comparison", Subject: byRange.Headline, Selection: b.selected()}
	s.addWords(byRange)
	s.Verdict = s.Lead[0]
	s.Lead = s.Lead[1:]
	s.addFigure(figure.Comparison, byRange, "The change in cost of the costliest ranges")
	s.addTables(byRange.Table("runs"), byRange.Table("changes"))
	s.addTables(renamed(byRange.MainTable(), "ranges"), renamed(byKernel.MainTable(), "kernels"))
	s.addTables(byKernel.Table("shapes"))
	return s
}
