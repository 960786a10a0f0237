package answer

import (
	"github.com/nsysq/nsysq/internal/analysis/replay"
	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/base/parallel"
	"github.com/nsysq/nsysq/internal/session"
	"github.com/nsysq/nsysq/internal/symbol"
	"github.com/nsysq/nsysq/internal/table"
	"github.com/nsysq/nsysq/trace"
)

// Path asks what held a run up.
type Path struct {
	Replaying
	Naming symbol.Naming
}

// PathTables are those that Path answers with.
var PathTables = []*table.Schema{
	&pathTable.Schema, &pathRangesTable.Schema, &pathKernelsTable.Schema, &pathProcessesTable.Schema, &doubtsTable.Schema,
}

// located is a path, and where it lies.
type located struct {
	*replay.Path
	ranges    []replay.InRange
	kernels   []replay.InKernel
	processes []pathProcessRow
	// steady is its time in the steps after warm-up, or nil unless they are bound unlike the whole run.
	steady *replay.Times
}

// Traced is the answer to Path, and the path itself.
type Traced struct {
	*table.Result
	Path *replay.Path
	// OfSteps is the lead, with what binds the steps before what binds the whole run.
	OfSteps []string
}

// Needs says what an export must be loaded with.
func (Path) Needs() session.Needs { return session.Needs{Parts: replayParts} }

// Of answers for one export, or for those of one job.
func (q Path) Of(s *session.Session, names []string) (*table.Result, error) {
	traced, err := q.Trace(s, names)
	return traced.Result, err
}

// Trace is Of for one who also draws the path.
func (q Path) Trace(s *session.Session, names []string) (Traced, error) {
	r, err := q.load(s, names)
	if err != nil {
		return Traced{}, err
	}
	return q.trace(r), nil
}

// TraceLoaded answers for one export that is loaded already, with what it Needs.
func (q Path) TraceLoaded(s *session.Session, c *session.Capture) (Traced, error) {
	r, err := q.join(s, []*session.Capture{c})
	if err != nil {
		return Traced{}, err
	}
	return q.trace(r), nil
}

func (q Path) trace(r *run) Traced {
	if r.graph == nil {
		none := located{Path: &replay.Path{}}
		return Traced{Result: r.resultWith(none.tables()...), Path: none.Path}
	}
	p := located{Path: r.graph.Replay().Path()}
	parallel.Do(
		func() { p.ranges = p.ByRange(r.models) },
		func() { p.kernels = p.ByKernel(r.models, q.Naming) },
		func() { p.processes = r.processRows(p.Path) },
		func() { p.steady = r.unlikeSteps(p.Path) },
	)
	result := r.resultWith(p.tables()...)
	result.Headline += " · " + human.Duration(p.Length) + " from the first launch to the end of the last op"
	result.Lead = r.pathLead(p)
	addDoubts(result, p.Path, "the path")
	result.Hints = []string{"`nsysq whatif` says what a change would gain."}
	result.UsageHints = []string{"`nsysq timeline` draws the path."}
	return Traced{Result: result, Path: p.Path, OfSteps: r.stepsFirstLead(p)}
}

func (p located) tables() []*table.Table {
	byRange := pathRangesTable.Lazy(len(p.ranges), func(i int) pathRangeRow { return pathRangeRow{p.ranges[i], p.Length} })
	byRange.Quiet = len(p.ranges) == 1 && p.ranges[0].Range == nil
	byKernel := pathKernelsTable.Lazy(len(p.kernels), func(i int) pathKernelRow {
		return pathKernelRow{p.kernels[i], p.Length}
	})
	byKernel.Quiet = byKernel.Len == 0
	byProcess := pathProcessesTable.Of(p.processes)
	byProcess.Quiet = byProcess.Len == 1
	return []*table.Table{pathTable.Of(kindRows(p.Path)), byRange, byKernel, byProcess, quietDoubts(p.Path)}
}

type pathRangeRow struct {
	replay.InRange
	of int64
}

func resourceColumn(name, title, what string, resource replay.Resource) table.Field[pathRangeRow] {
	return table.IntCol(name, title, nanos, "The part of it in "+what+".",
		func(r *pathRangeRow) int64 { return r.ByKind.Of(resource) })
}

var pathRangesTable = table.Define(
	table.Schema{
		Name:  "path_ranges",
		Title: "By innermost range",
		Doc:   "A row per range on the path, the largest first. The rows add up to the length of the run.",
		Brief: "domain* name path_ns share_pct gpu_ns? copy_ns? host_ns? comm_ns? latency_ns?",
		Limit: 8,
	},
	labelColumns(func(r *pathRangeRow) *trace.Label { return r.Range }),
	pathShareColumns("The path's time in the ops that the range owns, and on the CPU where it is the innermost.",
		func(r *pathRangeRow) pathShare { return pathShare{r.Time, r.of} }),
	table.Fields(
		resourceColumn("gpu_ns", "GPU", "kernels, whole graphs and memsets", replay.TheGPU),
		resourceColumn("copy_ns", "Copies", "copies", replay.Copies),
		resourceColumn("host_ns", "Host", "host code, launches and other CUDA calls", replay.TheHost),
		resourceColumn("comm_ns", "Comm", "communication", replay.Network),
		resourceColumn("latency_ns", "Latency", "latency and unexplained delays", replay.Pauses),
	),
)

type pathKernelRow struct {
	replay.InKernel
	of int64
}

var pathKernelsTable = table.Define(
	table.Schema{
		Name:  "path_kernels",
		Title: "By kernel",
		Doc:   "A row per kernel name on the path, the largest first.",
		Limit: 8,
	},
	table.Fields(
		table.TextCol("name", "Kernel", "The kernel's name, in the form that --names chooses.",
			func(r *pathKernelRow) string { return r.Name }).Names(),
	),
	pathShareColumns("The time in which the path ran through it.",
		func(r *pathKernelRow) pathShare { return pathShare{r.Time, r.of} }),
	table.Fields(
		table.IntCol("total_ns", "Total", nanos, "Sum of all its selected launches, on the path or not.",
			func(r *pathKernelRow) int64 { return r.Total }),
	),
)

type pathProcessRow struct {
	replay.InProcess
	source  string
	pid, of int64
}

func (r *run) processRows(p *replay.Path) []pathProcessRow {
	var rows []pathProcessRow
	for _, in := range p.ByProcess(r.models) {
		c := r.captures[in.Export]
		rows = append(rows, pathProcessRow{in, c.Name, c.PID(in.Index), p.Length})
	}
	return rows
}

var pathProcessesTable = table.Define(
	table.Schema{
		Name:  "path_processes",
		Title: "By process",
		Doc:   "A row per process on the path, the largest first.",
		Brief: "source* pid path_ns share_pct awaited_ns?",
		Limit: 8,
	},
	table.Fields(
		table.As(table.Source, func(r *pathProcessRow) table.Value { return table.Str(r.source) }),
		table.IntCol("pid", "PID", id, "The process.", func(r *pathProcessRow) int64 { return r.pid }),
	),
	pathShareColumns("The path's time on its threads and GPUs.",
		func(r *pathProcessRow) pathShare { return pathShare{r.Time, r.of} }),
	table.Fields(
		table.IntCol("awaited_ns", "Others waited", nanos,
			"The part of it in which, on average, the other ranks were already waiting in the next exchange.",
			func(r *pathProcessRow) int64 { return r.Awaited }),
	),
)
