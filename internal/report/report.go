// Package report makes one self-contained HTML page of a capture. Its numbers are those of the
// commands' tables, formatted here: the page's script only shows them.
package report

import (
	"slices"

	"github.com/nsysq/nsysq/internal/analysis/check"
	"github.com/nsysq/nsysq/internal/analysis/compare"
	"github.com/nsysq/nsysq/internal/analysis/jobs"
	"github.com/nsysq/nsysq/internal/analysis/ranks"
	"github.com/nsysq/nsysq/internal/answer"
	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/diag"
	"github.com/nsysq/nsysq/internal/figure"
	"github.com/nsysq/nsysq/internal/files/input"
	"github.com/nsysq/nsysq/internal/render"
	"github.com/nsysq/nsysq/internal/session"
	"github.com/nsysq/nsysq/internal/table"
)

// Options say what the page shows.
type Options struct {
	// MinGap is the length in nanoseconds from which gaps and waits are listed.
	MinGap int64
	// Source, unless it is nil, has the source files to put into the page.
	Source *answer.SourceFolder
	// As says whether several exports are one job, or two runs to compare.
	As jobs.As
	// MergeProcesses treats the processes on one physical GPU as one.
	MergeProcesses bool
}

// Page is all that the page shows.
type Page struct {
	Title   string `json:"title"`
	Version string `json:"version"`
	// Shared are the sections about all exports together.
	Shared   []*section `json:"shared"`
	Captures []*capture `json:"captures"`
	// Warnings are for the one who makes the page.
	Warnings diag.List `json:"-"`
}

// Build makes the page of one export, of a job, or of a comparison of two exports or jobs.
func Build(s *session.Session, args []string, o Options) (*Page, error) {
	s.ForPeople = true
	names, err := resolve(s, args, o)
	if err != nil {
		return nil, err
	}
	sides, err := findSides(s, names, o.As)
	if err != nil {
		return nil, err
	}
	page := &Page{Title: s.Title(names[0]), Version: s.Version, Shared: []*section{}}
	detailed := names
	switch {
	case sides != nil:
		detailed = []string{sides[0].Names[0], sides[1].Names[0]}
		err = page.addComparison(s, sides, o.As)
	case len(names) > 1:
		page.Title = human.Plural(len(names), "export")
		detailed, err = page.addJob(s, names)
	}
	if err != nil {
		return nil, err
	}
	d := describer{session: s, options: o, shares: len(detailed), alone: len(names) == 1}
	for _, name := range detailed {
		loaded, err := s.Load(name, d.needs())
		if err != nil {
			return nil, err
		}
		described, err := d.describe(loaded)
		if err != nil {
			return nil, err
		}
		page.Captures = append(page.Captures, described)
		if d.alone {
			page.Warnings = described.warnings
		}
	}
	return page, nil
}

// resolve counts an export once however often it is named, unless it is to be compared with itself.
func resolve(s *session.Session, args []string, o Options) ([]string, error) {
	againstItself := len(args) == 2 && args[0] == args[1] && o.As != jobs.OneJob
	if againstItself {
		args = args[:1]
	}
	names, err := s.Resolve(args)
	if err != nil {
		return nil, err
	}
	if againstItself && len(names) == 1 {
		names = append(names, names[0])
	}
	if len(names) > 1 && slices.Contains(names, input.Stdin) {
		return nil, diag.Usagef("a report of several exports reads each twice, which standard input does not allow; " +
			"save it to a file")
	}
	return names, nil
}

// findSides is nil unless the exports are two runs, each of one export or of a job.
func findSides(s *session.Session, names []string, as jobs.As) ([]answer.Side, error) {
	isPair := len(names) == 2
	switch {
	case len(names) == 1 || as == jobs.OneJob:
		return nil, nil
	case isPair && (as == jobs.Runs || names[0] == names[1]):
		return []answer.Side{{Names: names[:1]}, {Names: names[1:]}}, nil
	case as == jobs.Runs:
		return nil, diag.Usagef("a report compares two runs, and got %d; name two, or use `nsysq compare`", len(names))
	}
	groups, err := answer.GroupJobs(s, names)
	if err != nil || len(groups) != 2 {
		return nil, err
	}
	return []answer.Side{{Names: groups[0]}, {Names: groups[1]}}, nil
}

func (p *Page) addComparison(s *session.Session, sides []answer.Side, as jobs.As) error {
	ask := func(by compare.By) (*table.Result, error) {
		q := answer.Compare{Options: compare.Defaults, As: as}
		q.By = by
		q.Naming = s.Naming()
		result, err := q.Of(s, sides)
		if err != nil {
			return nil, err
		}
		result.Entitle(s.Titles())
		result.MainTable().Title = "Cost per instance, by " + by.String()
		return result, nil
	}
	byRange, err := ask(compare.ByRange)
	if err != nil {
		return err
	}
	byKernel, err := ask(compare.ByKernel)
	if err != nil {
		return err
	}
	p.Title = byRange.Headline
	shared := &section{ID: "compare", Title: "Comparison", Warnings: render.Remarks(byRange.Warnings)}
	shared.addFigure(figure.Comparison, byRange, "The change in cost of the costliest ranges")
	shared.add(byRange)
	shared.Notes = append(shared.Notes, answer.OneRunNote)
	shared.addTables(byKernel.MainTable())
	p.Shared = append(p.Shared, shared)
	p.Warnings = byRange.Warnings
	return nil
}

// addJob adds the ranks' section, and picks the export to show in detail: the straggler's, or else the first.
func (p *Page) addJob(s *session.Session, names []string) (detailed []string, err error) {
	job, err := answer.Ranks{Options: ranks.Defaults}.Of(s, names, session.DefaultBatch)
	if err != nil {
		return nil, err
	}
	combining := answer.Several{Batch: session.DefaultBatch, Combine: true}
	combined, err := answer.AskEach(s, names, answer.Ranges{}, combining)
	if err != nil {
		return nil, err
	}
	checked, err := answer.Check{Options: check.Defaults, As: jobs.OneJob}.Of(s, names)
	if err != nil {
		return nil, err
	}
	job.Entitle(s.Titles())
	combined.Entitle(s.Titles())
	combined.Table("ranges").Title = "Ranges, combined over all exports"
	shared := ranksSection(job)
	shared.Findings = findingCards(checked.Table("findings"))
	shared.add(combined, "ranges")
	shared.Warnings = render.Remarks(combined.Warnings)
	p.Shared = append(p.Shared, shared)
	p.Warnings = combined.Warnings

	if stragglers := job.Table("stragglers"); stragglers.Len > 0 {
		return []string{stragglers.Row(0).Source()}, nil
	}
	return names[:1], nil
}

func ranksSection(job *table.Result) *section {
	s := &section{ID: "ranks", Title: "Ranks"}
	s.addFigure(figure.Ranks, job, "How long the other ranks waited for each rank, step by step")
	s.add(job, "stragglers", "ranks", "collectives", "steps")
	return s
}
