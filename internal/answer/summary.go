package answer

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/nsysq/nsysq/internal/analysis/check"
	"github.com/nsysq/nsysq/internal/analysis/classes"
	"github.com/nsysq/nsysq/internal/analysis/comm"
	"github.com/nsysq/nsysq/internal/analysis/kernels"
	"github.com/nsysq/nsysq/internal/analysis/ranges"
	"github.com/nsysq/nsysq/internal/analysis/util"
	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/base/parallel"
	"github.com/nsysq/nsysq/internal/diag"
	"github.com/nsysq/nsysq/internal/loop"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/model/quality"
	"github.com/nsysq/nsysq/internal/session"
	"github.com/nsysq/nsysq/internal/symbol"
	"github.com/nsysq/nsysq/internal/table"
	"github.com/nsysq/nsysq/trace"
)

// Summary asks for one screen: the hardware, where the time went, and the worst findings.
type Summary struct {
	// Comm, unless it is nil, matches further communication kernels.
	Comm *regexp.Regexp
	// MergeProcesses gives the processes on one physical GPU one row.
	MergeProcesses bool
	Naming         symbol.Naming
	Classes        []classes.Override
	// OnlyPace keeps the lead to the step, for one who shows [Summary.Mix] and [SetupLines] elsewhere.
	OnlyPace bool
}

// SummaryTables are those that Summary answers with.
var SummaryTables = []*table.Schema{
	&summaryGPUsTable.Schema, &captureTable.Schema, &plainRanges.named.Schema,
	&summaryKernelsTable.Schema, &findingsTable.Schema, &loopsTable.Schema, &summaryClassesTable.Schema,
}

// summaryRows is how many ranges and kernels a terminal gets.
const summaryRows = 4

// Needs implements [Question].
func (Summary) Needs() session.Needs {
	return session.Needs{Parts: setupParts | check.Parts | trace.OtherTables}
}

func (q Summary) answer(c *session.Capture) (*table.Result, error) {
	m := c.Model
	var costs []ranges.Range
	var report ranges.Report
	var top, byClass []kernels.Kernel
	var gpus []summaryGPU
	var found []check.Finding
	var advice *check.Advice
	var phases loop.Phases
	var err error
	parallel.Do(
		func() { costs, report = ranges.ByName(m, ranges.Filter{}) },
		func() { top = kernels.Summarise(m, q.kernelOptions(false)) },
		func() { byClass = kernels.Summarise(m, q.kernelOptions(true)) },
		func() { gpus = q.gpuRows(m, model.MergeIf(q.MergeProcesses)) },
		func() {
			phases, err = phasesOf(c)
			options := check.Options{Thresholds: check.DefaultThresholds, CommKernels: q.Comm}
			checked := check.Join([]*check.Export{check.Measure(m, c.Title, phases, options)}, options)
			found = checked.Findings
			advice = checked.Advise(q.Classes)
		},
	)
	if err != nil {
		return nil, err
	}
	loops := loopsTable.Of(loopRows(c, phases.Main, phases.Second))
	loops.Quiet = true
	setup := setupOf(m.Facts)
	capture := captureTable.Of(setup.items())
	capture.Quiet = true
	topRanges := plainRanges.named.Of(costs)
	topRanges.Title = "Top ranges"
	topRanges.Limit = summaryRows
	topRanges.Footnotes = rangeFootnotes(m)
	classTable := summaryClassesTable.Of(byClass)
	classTable.Quiet = true
	findings := findingsTable.Of(found)
	findings.IfEmpty = whyNoFinding(m)
	findings.Limit = 1

	var counts []string
	if report.Totals != nil {
		counts = []string{countGPUs(m), human.Plural(report.Totals.Ops, "op"), human.Plural(m.Ranges.Len(), "range")}
	}
	lead := paceLead(c, phases)
	if !q.OnlyPace {
		lead = slices.Concat(lead, mixLead(byClass, graphTime(gpus)), q.sharing(m), setup.lines())
	}
	return &table.Result{
		Headline: headline(c, counts...),
		Lead:     lead,
		Tables: []*table.Table{
			summaryGPUsTable.Of(gpus), capture, topRanges, summaryKernelsTable.Of(top), findings, loops, classTable,
		},
		Notes:    otherTablesNote(m.Trace),
		Warnings: afterMerging(m, report.Warnings, q.MergeProcesses),
		UsageHints: []string{
			"More: nsysq steps, ranges, idle, kernels, check, whatif; --table capture lists the settings.",
		},
		Closing: closingAdvice(advice),
	}, nil
}

// sharing has nothing to add to rows that are merged.
func (q Summary) sharing(m *model.Model) []string {
	if q.MergeProcesses {
		return nil
	}
	return sharingLead(m)
}

// Mix names the largest classes of kernel, if that tells anything.
func (q Summary) Mix(m *model.Model) []string {
	return mixLead(kernels.Summarise(m, q.kernelOptions(true)), graphTime(q.gpuRows(m, model.MergeNone)))
}

func (q Summary) kernelOptions(byClass bool) kernels.Options {
	return kernels.Options{Naming: q.Naming, ByClass: byClass, Classes: classes.WithComm(q.Classes, q.Comm)}
}

// otherTablesNote keeps silence from being taken for absence.
func otherTablesNote(t *trace.Trace) diag.List {
	if len(t.OtherTables) == 0 {
		return nil
	}
	return diag.List{diag.Newf(diag.LeftOut, "The export also has events that nsysq does not read, in %s; "+
		"`nsysq sql` can query them.", human.List(t.OtherTables, len(t.OtherTables)))}
}

func graphTime(gpus []summaryGPU) (total int64) {
	for i := range gpus {
		total += gpus[i].Graph
	}
	return total
}

// paceLead says how long a step is, and how busy the GPU is in it.
func paceLead(c *session.Capture, phases loop.Phases) []string {
	l := phases.Main
	if l == nil {
		return noLoopLead(c)
	}
	if l.TimedSteps() == 0 {
		return []string{fmt.Sprintf("No step of %s is left that another follows, so there is no step time.", l.Mark)}
	}
	periods := l.Periods()
	verb := "takes"
	if quality.BlindSpotsOf(c.Model, c.GPUs()...).MayHideWork() {
		verb = "seems to take"
	}
	basis := fmt.Sprintf("%s, median of %s", l.Mark, human.Plural(periods.N, "period"))
	if skipped, _ := l.Counts(); skipped > 0 {
		basis += " after warm-up"
	}
	busy := busyClause(c.Model, l.Busy(c.Model))
	lead := fmt.Sprintf("A step %s %s%s (%s).", verb, duration(periods.Median()), busy, basis)
	return append([]string{lead}, loopLeads(c, l, phases.Second)...)
}

func noLoopLead(c *session.Capture) []string {
	if len(c.GPUs()) == 0 {
		return nil
	}
	return []string{"No loop was found in the GPU's work, so there is no step time."}
}

// SetupLines say in a few lines on what an export was captured, and how.
func SetupLines(f *model.Facts) []string {
	setup := setupOf(f)
	return setup.lines()
}

// lines are the few that a summary has room for.
func (s *setup) lines() []string {
	var lines []string
	add := func(parts ...string) {
		parts = slices.DeleteFunc(parts, func(part string) bool { return part == "" })
		if len(parts) > 0 {
			lines = append(lines, strings.Join(parts, " · "))
		}
	}
	add(ifRecorded("GPU: %s", s.gpu), ifRecorded("driver %s", s.driver),
		ifRecorded("CUDA %s", s.cuda), ifRecorded("nsys %s", s.nsys))
	add(ifRecorded("CPU: %s", s.cpu), ifRecorded("OS: %s", s.os))
	add(ifRecorded("%s captured", s.length), ifRecorded("traced %s", s.traced))
	return lines
}

type summaryGPU struct {
	utilRow
	model   string
	exposed comm.Exposure
}

// HardwareTimes is table gpus with a row for each physical GPU, as far as the export can tell.
func (q Summary) HardwareTimes(m *model.Model) *table.Table {
	return summaryGPUsTable.Of(q.gpuRows(m, max(model.MergeCertain, model.MergeIf(q.MergeProcesses))))
}

func (q Summary) gpuRows(m *model.Model, merge model.Merge) []summaryGPU {
	isComm := comm.Kernels(m.Trace, q.Comm)
	var rows []summaryGPU
	for _, gpu := range util.GPUs(m, merge) {
		rows = append(rows, summaryGPU{
			utilRow: utilRow{gpu.In(interval.Always), groupID(m.Facts, gpu.Members)},
			model:   m.Trace.GPUs[gpu.Members[0]].Model,
			exposed: comm.Exposed(m, isComm, gpu.Members),
		})
	}
	return rows
}

func (g *summaryGPU) add(other *summaryGPU) {
	g.Add(&other.Usage)
	g.exposed.Add(other.exposed)
	g.gpu = gpuID{several, several}
	if g.model != other.model {
		g.model = ""
	}
}

var summaryGPUsTable = table.Define(
	table.Schema{
		Name:  "gpus",
		Title: "Where the GPU's time went",
		Doc:   "A row per GPU, from its first op to its last.",
		Brief: "pid* device observed_ns busy_ns kernel_busy_ns copy_busy_ns graph_busy_ns? idle_ns " +
			"exposed_comm_ns? busy_pct",
		Limit: 8,
	},
	gpuColumns(func(g *summaryGPU) gpuID { return g.gpu }),
	table.Fields(
		table.Col("model", "Model", text, "The GPU's product name.",
			func(g *summaryGPU) table.Value { return table.StrOrNull(g.model) }).Names().Unless(notRecorded),
	),
	table.Within(func(g *summaryGPU) *util.Usage { return &g.Usage }, usageFields...),
	table.Fields(exposedCommColumn(func(g *summaryGPU) comm.Exposure { return g.exposed })),
).Combining(table.Merger[summaryGPU]{Add: (*summaryGPU).add})

var captureTable = table.Define(
	table.Schema{
		Name:  "capture",
		Title: "Capture",
		Doc:   "Hardware, versions and settings, a row each.",
		Brief: "item value",
	},
	itemFields,
)

var summaryKernelsTable = table.Define(
	table.Schema{
		Name:  "kernels",
		Title: "Top kernels",
		Doc:   "A row per kernel name, the largest total first.",
		Brief: "name count total_ns share_pct median_ns p95_ns",
		Limit: summaryRows,
	},
	kernelTimeFields,
).Combining(kernelMerger)
