// Package report makes one self-contained HTML page of a capture. Its numbers are those of the
// commands' tables, formatted here: the page's script only shows them.
package report

import (
	"path/filepath"
	"regexp"
	"slices"

	"github.com/nsysq/nsysq/internal/analysis/classes"
	"github.com/nsysq/nsysq/internal/analysis/jobs"
	"github.com/nsysq/nsysq/internal/answer"
	"github.com/nsysq/nsysq/internal/diag"
	"github.com/nsysq/nsysq/internal/files/input"
	"github.com/nsysq/nsysq/internal/session"
	"github.com/nsysq/nsysq/internal/symbol"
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
	// Comm, unless it is nil, matches further communication kernels.
	Comm    *regexp.Regexp
	Naming  symbol.Naming
	Classes []classes.Override
}

// Page is all that the page shows.
type Page struct {
	Title   string `json:"title"`
	Version string `json:"version"`
	// Before and After are the sections about all runs together, which stand around those of one.
	Before []*section `json:"before"`
	Runs   []*run     `json:"runs"`
	After  []*section `json:"after"`
	// Warnings are for the one who makes the page.
	Warnings diag.List `json:"-"`
}

// builder makes a page.
type builder struct {
	Options
	session *session.Session
	page    *Page
	// names are all the exports, and shares is how many timelines share the page's size.
	names  []string
	shares int
}

// Build makes the page of one export, of a job, or of a comparison of two exports or jobs.
func Build(s *session.Session, args []string, o Options) (*Page, error) {
	s.ForPeople = true
	if o.Source != nil { // the page must not show where its author keeps files
		o.Source = &answer.SourceFolder{Name: filepath.Base(o.Source.Name), Path: o.Source.Path}
	}
	names, err := resolve(s, args, o)
	if err != nil {
		return nil, err
	}
	sides, err := findSides(s, names, o.As)
	if err != nil {
		return nil, err
	}
	page := &Page{Version: s.Version, Before: []*section{}}
	b := &builder{Options: o, session: s, page: page, names: names, shares: max(len(sides), 1)}
	switch {
	case sides != nil:
		err = b.addComparison(sides)
	case len(names) > 1:
		err = b.addOnlyJob()
	default:
		err = b.addOnlyExport()
	}
	if err != nil {
		return nil, err
	}
	return page, nil
}

// addOnlyExport reads the export once, since it may come through a pipe.
func (b *builder) addOnlyExport() error {
	c, err := b.session.Load(b.names[0], b.needs())
	if err != nil {
		return err
	}
	only, err := b.describe(c, c.Title, nil)
	if err != nil {
		return err
	}
	methods, err := methodsQuestion.OfLoaded(b.session, c)
	if err != nil {
		return err
	}
	b.setOnly(only, methods)
	return nil
}

func (b *builder) addOnlyJob() error {
	only, err := b.describeRun(b.names, jobTitle(b.names))
	if err != nil {
		return err
	}
	methods, err := methodsQuestion.Of(b.session, b.names)
	if err != nil {
		return err
	}
	b.setOnly(only, methods)
	return nil
}

func (b *builder) setOnly(only *run, methods *table.Result) {
	b.page.Title = only.Name
	b.page.Runs = []*run{only}
	b.page.After = []*section{b.methodsSection(methods)}
	b.page.Warnings = only.warnings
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
