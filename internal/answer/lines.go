package answer

import (
	"errors"
	"fmt"

	"github.com/nsysq/nsysq/internal/analysis/lines"
	"github.com/nsysq/nsysq/internal/analysis/memory"
	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/diag"
	"github.com/nsysq/nsysq/internal/model/quality"
	"github.com/nsysq/nsysq/internal/session"
	"github.com/nsysq/nsysq/internal/table"
	"github.com/nsysq/nsysq/trace"
)

// Lines asks what each line or function of the program costs.
type Lines struct {
	// Source, unless it is nil, is where the lines' text is read.
	Source *SourceFolder
}

// SourceFolder is the folder of a program's source files.
type SourceFolder struct {
	// Name is as the user wrote it, and Path where that is.
	Name, Path string
}

// SourceIn is the folder with that name in a session, or nil for "".
func SourceIn(s *session.Session, name string) *SourceFolder {
	if name == "" {
		return nil
	}
	return &SourceFolder{Name: name, Path: s.Path(name)}
}

// Open opens the folder. The caller closes it.
func (f *SourceFolder) Open() (*lines.Sources, error) {
	sources, err := lines.OpenSources(f.Path)
	if err != nil {
		return nil, fmt.Errorf("cannot open the source folder %s: %w; check --source", f.Path, errors.Unwrap(err))
	}
	return sources, nil
}

// LinesTables are those that Lines answers with.
var LinesTables = []*table.Schema{&linesTable.Schema}

// Needs implements [Question].
func (Lines) Needs() session.Needs {
	return session.Needs{Parts: trace.Backtraces | trace.Directives | trace.Allocations}
}

func (q Lines) answer(c *session.Capture) (*table.Result, error) {
	var rows []lineRow
	for _, cost := range lines.Attribute(c.Model, memory.Follow(c.Model)) {
		rows = append(rows, lineRow{
			Cost:     cost,
			hasOps:   c.HasOps(),
			hasCalls: len(c.Trace.Calls) > 0,
			hasPeaks: len(c.Trace.Allocations) > 0,
		})
	}
	result := describePlacing(c, rows)
	if q.Source != nil {
		if err := q.Source.addCode(rows, result); err != nil {
			return nil, err
		}
	}
	result.Tables = []*table.Table{linesTable.Of(rows)}
	return result, nil
}

// addCode gives the rows their text, and tells the result of the files that are missing or do not fit.
func (f *SourceFolder) addCode(rows []lineRow, result *table.Result) error {
	sources, err := f.Open()
	if err != nil {
		return err
	}
	defer sources.Close()
	var missing, short []string
	for i := range rows {
		row := &rows[i]
		row.code = sources.Text(row.Place)
		if row.File == "" {
			continue
		}
		switch text := sources.File(row.File); {
		case text == nil:
			missing = appendNew(missing, row.File)
		case row.Line > len(text):
			short = appendNew(short, fmt.Sprintf("%s (%s)", row.File, human.Plural(len(text), "line")))
		}
	}
	if len(missing) > 0 {
		result.Notes.Addf(diag.NoMatch, "Not found under %s: %s.", f.Name, human.List(missing, 3))
	}
	if len(short) > 0 {
		result.Warnings.Addf(diag.ChangedSource, "The capture names lines past the end of %s, so the code that is shown "+
			"is not the code that ran. Give --source the version that was profiled.", human.List(short, 3))
	}
	return nil
}

// describePlacing says how much of the work has a place in the source.
func describePlacing(c *session.Capture, rows []lineRow) *table.Result {
	result := &table.Result{Headline: headline(c)}
	var placed, all int64
	anyPlaced := false
	for i := range rows {
		all += rows[i].GPU()
		if rows[i].Place != (lines.Place{}) {
			placed += rows[i].GPU()
			anyPlaced = true
		}
	}
	switch {
	case !anyPlaced:
		cure := diag.CureFor(c.Trace, quality.LocationData, "Capture with --cudabacktrace=all, "+
			"which needs CPU sampling on, or wrap Python code with examples/nvtx_lines.py.")
		result.Warnings.Addf(diag.NoLocations, "Nothing could be placed in the source: "+
			"no call has a usable backtrace or lies in a range named file:line. %s", cure)
	case placed < all:
		result.Notes.Addf(diag.LeftOut, "%s of GPU work (%s) could not be placed. %s",
			human.Duration(all-placed), human.Share(all-placed, all), howToPlaceMore(c.Trace))
	}
	if anyPlaced && all > 0 {
		result.Headline = headline(c, human.Share(placed, all)+" of the GPU work placed")
	}
	result.Warnings.Add(diag.Warnings(c.Model)...)
	return result
}

func howToPlaceMore(t *trace.Trace) string {
	if len(t.Backtraces) == 0 && len(t.Directives) > 0 {
		return "It was launched outside OpenACC's directives."
	}
	if len(t.Backtraces) == 0 {
		return "It was launched outside the ranges that are named file:line."
	}
	return "nsys keeps backtraces only for calls over a threshold; " +
		"--cudabacktrace=all:0, with CPU sampling on, keeps all."
}

type lineRow struct {
	lines.Cost
	code                       string
	hasOps, hasCalls, hasPeaks bool
}

func launchedThereColumn(name, title string, kind trace.OpKind, what string) table.Field[lineRow] {
	return table.Col(name, title, nanos, "Sum of the durations of the "+what+" launched there.",
		func(r *lineRow) table.Value { return table.IntIf(r.hasOps, r.ByKind[kind]) }).Unless(noOps)
}

var linesTable = table.Define(
	table.Schema{
		Name:  "lines",
		Title: "Source lines",
		Doc:   "A row per line or function, the most GPU time first; the last holds what could not be placed.",
		Brief: "location calls kernel_ns memcpy_ns graph_ns? driver_ns peak_bytes? code?",
		Limit: 25,
	},
	table.Fields(
		table.Col("location", "Location", text,
			"file:line from OpenACC or from the innermost range that carries one, "+
				"or else the innermost function of the user's own in the call's backtrace.",
			func(r *lineRow) table.Value { return table.StrOrNull(r.String()) }).Names().OrNone("(not attributed)"),
		table.Col("file", "File", text, "The location's file.",
			func(r *lineRow) table.Value { return table.StrOrNull(r.File) }).Names().OrNone("-"),
		table.Col("line", "Line", id, "The location's line.",
			func(r *lineRow) table.Value { return table.IntIf(r.File != "", int64(r.Line)) }).OrNone("-"),
		table.IntCol("calls", "Calls", count, "CUDA calls made there.",
			func(r *lineRow) int64 { return r.Calls }),
		table.Col("ops", "Ops", count, "Ops launched there.",
			func(r *lineRow) table.Value { return table.IntIf(r.hasOps, r.Ops) }).Unless(noOps),
		launchedThereColumn("kernel_ns", "Kernel", trace.Kernel, "kernels"),
		launchedThereColumn("memcpy_ns", "Memcpy", trace.Memcpy, "copies"),
		launchedThereColumn("memset_ns", "Memset", trace.Memset, "memsets"),
		launchedThereColumn("graph_ns", "Graph", trace.Graph, "whole graphs"),
		table.Col("driver_ns", "In CUDA calls", nanos, "CPU time in the CUDA calls made there, waiting included.",
			func(r *lineRow) table.Value { return table.IntIf(r.hasCalls, r.Driver) },
		).Unless("the export has no CUDA call"),
		table.Col("peak_bytes", "Peak memory", size,
			"The most device memory that the process held on one GPU during those calls.",
			func(r *lineRow) table.Value { return table.IntIf(r.hasPeaks, r.Peak) }).Unless(noAllocations),
		table.Col("code", "Code", text, "With --source: the text of the line.",
			func(r *lineRow) table.Value { return table.StrOrNull(r.code) }).OrNone(" "),
	),
)
