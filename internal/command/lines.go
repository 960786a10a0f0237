package command

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/pflag"

	"github.com/nsysq/nsysq/internal/analysis/lines"
	"github.com/nsysq/nsysq/internal/analysis/memory"
	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/diag"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/table"
	"github.com/nsysq/nsysq/trace"
)

type lineRow struct {
	lines.Cost
	code                       string
	hasOps, hasCalls, hasPeaks bool
}

func lineOpsColumn(name, title string, kind trace.OpKind, what string) table.Field[lineRow] {
	return table.Col(name, title, nanos, "Sum of the durations of the "+what+" launched there.", func(r *lineRow) table.Value { return table.IntIf(r.hasOps, r.ByKind[kind]) }).Unless(noOps)
}

var linesTable = table.Define(table.Schema{Name: "lines", Title: "Source lines", Doc: "A row per line or function, the most GPU time first; the last holds what could not be placed.", Limit: 25,
	Brief: "location calls kernel_ns memcpy_ns graph_ns? driver_ns peak_bytes? code?"}, table.Fields(
	table.Col("location", "Location", text, "file:line from the innermost range that carries one, or else the innermost function of the user's own in the call's backtrace.",
		func(r *lineRow) table.Value { return table.StrOrNull(r.String()) }).Names().OrNone("(not attributed)"),
	table.Col("file", "File", text, "The location's file.", func(r *lineRow) table.Value { return table.StrOrNull(r.File) }).Names().OrNone("-"),
	table.Col("line", "Line", id, "The location's line.", func(r *lineRow) table.Value { return table.IntIf(r.File != "", int64(r.Line)) }).OrNone("-"),
	table.IntCol("calls", "Calls", count, "CUDA calls made there.", func(r *lineRow) int64 { return r.Calls }),
	table.Col("ops", "Ops", count, "Ops launched there.", func(r *lineRow) table.Value { return table.IntIf(r.hasOps, r.Ops) }).Unless(noOps),
	lineOpsColumn("kernel_ns", "Kernel", trace.Kernel, "kernels"), lineOpsColumn("memcpy_ns", "Memcpy", trace.Memcpy, "copies"),
	lineOpsColumn("memset_ns", "Memset", trace.Memset, "memsets"), lineOpsColumn("graph_ns", "Graph", trace.Graph, "whole graphs"),
	table.Col("driver_ns", "Driver", nanos, "CPU time in the CUDA calls made there, waiting included.",
		func(r *lineRow) table.Value { return table.IntIf(r.hasCalls, r.Driver) }).Unless("the export has no CUDA call"),
	table.Col("peak_bytes", "Peak memory", size, "The most device memory that the process held on one GPU during those calls.",
		func(r *lineRow) table.Value { return table.IntIf(r.hasPeaks, r.Peak) }).Unless(noAllocations),
	table.Col("code", "Code", text, "With --source: the text of the line.", func(r *lineRow) table.Value { return table.StrOrNull(r.code) }).OrNone(" ")))

// LinesParts is what the lines command needs.
const LinesParts = trace.Backtraces | trace.Allocations

var linesCommand = &Command{
	Name: "lines", Args: "[FILE]", Short: "GPU time, CUDA call time and peak memory per source line or function",
	Long: "Places come from ranges whose name carries file:line (examples/nvtx_lines.py makes them for Python), " +
		"or from CUDA backtraces (nsys profile --cudabacktrace=all, with CPU sampling on), which give functions.",
	Example: "nsysq lines report.sqlite --source .",
	Tables:  []*table.Schema{&linesTable.Schema},
	PerCapture: func(flags *pflag.FlagSet) Analyser {
		folder := flags.String("source", "", "show the lines' text from the files in this `DIR`")
		return Analyser{Needs: needing(LinesParts), Analyse: func(c *Capture) (*table.Result, error) {
			if *folder == "" {
				return answerLines(c, func(lines.Place) string { return "" }), nil
			}
			sources, err := OpenSources(c.path(*folder))
			if err != nil {
				return nil, err
			}
			defer sources.Close()
			var missing []string
			result := answerLines(c, func(p lines.Place) string {
				if p.File != "" && sources.File(p.File) == nil && !slices.Contains(missing, p.File) {
					missing = append(missing, p.File)
				}
				return sources.Text(p)
			})
			if len(missing) > 0 {
				result.Notes = append(result.Notes, fmt.Sprintf("Not found under %s: %s.", *folder, human.List(missing, 3)))
			}
			return result, nil
		}}
	},
}

// OpenSources opens the folder of --source.
func OpenSources(folder string) (*lines.Sources, error) {
	sources, err := lines.OpenSources(folder)
	if err != nil {
		return nil, fmt.Errorf("cannot open the source folder %s: %w; check --source", folder, errors.Unwrap(err))
	}
	return sources, nil
}

func answerLines(c *Capture, code func(lines.Place) string) *table.Result {
	var rows []lineRow
	var placed, all int64
	located := false
	for _, cost := range lines.Attribute(c.Model, memory.Follow(c.Model)) {
		rows = append(rows, lineRow{cost, code(cost.Place), c.HasOps(), len(c.Trace.Calls) > 0, len(c.Trace.Allocations) > 0})
		if all += cost.GPU(); cost.Place != (lines.Place{}) {
			placed, located = placed+cost.GPU(), true
		}
	}
	result := &table.Result{Headline: c.headline(), Tables: []*table.Table{linesTable.Of(rows)}, Warnings: warningsOf(c.Warnings())}
	switch {
	case !located:
		result.Warnings = slices.Insert(result.Warnings, 0, diag.Remark{Code: "no-locations", Message: "Nothing could be placed in the source: no call has a usable backtrace " +
			"or lies in a range named file:line. " + c.CureFor(model.LocationData,
			"Capture with --cudabacktrace=all, which needs CPU sampling on, or wrap Python code with examples/nvtx_lines.py.")})
	case placed < all:
		result.Notes = []string{fmt.Sprintf("%s of GPU work (%s) could not be placed. %s",
			human.Duration(all-placed), human.Share(all-placed, all), howToPlaceMore(c))}
	}
	if located && all > 0 {
		result.Headline = c.headline(human.Share(placed, all) + " of the GPU work placed")
	}
	return result
}

func howToPlaceMore(c *Capture) string {
	if len(c.Trace.Backtraces) == 0 {
		return "It was launched outside the ranges that are named file:line."
	}
	return "nsys keeps backtraces only for calls over a threshold; --cudabacktrace=all:0, with CPU sampling on, keeps all."
}
