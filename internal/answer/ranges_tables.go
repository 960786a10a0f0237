package answer

import (
	"fmt"
	"slices"

	"github.com/nsysq/nsysq/internal/analysis/ranges"
	"github.com/nsysq/nsysq/internal/table"
	"github.com/nsysq/nsysq/trace"
)

// noWork is why the GPU numbers of a range or step are null.
const noWork = "the export has no GPU work, or that of the process was not traced"

// workColumns are unknown in an export without ops.
func workColumns(fields ...table.Field[ranges.Work]) []table.Field[ranges.Range] {
	return table.Within(func(r *ranges.Range) *ranges.Work { return r.Work }, table.AllUnless(noWork, fields...)...)
}

var rangeFields = slices.Concat(
	labelColumns(func(r *ranges.Range) *trace.Label { return &r.Label }),
	table.Fields(
		table.IntCol("count", "Calls", count, "Instances of the range.",
			func(r *ranges.Range) int64 { return r.Count }).Total(),
		table.IntCol("unclosed", "Unclosed", count, "Instances that were still open when the capture ended.",
			func(r *ranges.Range) int64 { return r.Unclosed }),
	),
	workColumns(
		table.IntCol("ops", "Ops", count, "Kernels, copies, memsets and whole graphs launched inside the range.",
			func(w *ranges.Work) int64 { return w.Ops }).Total(),
		table.IntCol("memcpy_bytes", "Copied", size, "Bytes of the owned copies.",
			func(w *ranges.Work) int64 { return w.MemcpyBytes }).Total(),
		table.IntCol("lost", "Lost", count,
			"Launches inside the range that left no GPU record. Above 0, its GPU numbers are too low.",
			func(w *ranges.Work) int64 { return w.Lost }),
		table.IntCol("kernel_ns", "Kernel", nanos,
			"Sum of the owned kernels' durations: the volume of work. Kernels that overlap all count.",
			func(w *ranges.Work) int64 { return w.Kernel }).Total(),
		table.IntCol("memcpy_ns", "Memcpy", nanos, "Sum of the owned copies' durations.",
			func(w *ranges.Work) int64 { return w.Memcpy }).Total(),
		table.IntCol("memset_ns", "Memset", nanos, "Sum of the owned memsets' durations.",
			func(w *ranges.Work) int64 { return w.Memset }).Total(),
		table.IntCol("graph_ns", "Graph", nanos,
			"Sum of the durations of the owned CUDA graphs that were traced whole.",
			func(w *ranges.Work) int64 { return w.Graph }).Total(),
		table.IntCol("busy_ns", "GPU busy", nanos,
			"The GPU time: the union of the ops launched inside the range, whenever they ran, "+
				"per GPU and added over GPUs.",
			func(w *ranges.Work) int64 { return w.Busy }).Total(),
		table.IntCol("span_ns", "GPU span", nanos,
			"The projection: from an instance's first op's start to its last op's end, pauses included; "+
				"the union per GPU, added.",
			func(w *ranges.Work) int64 { return w.Span }).Total(),
		table.IntCol("span_other_ns", "Other work", nanos,
			"The part of the span in which the GPU ran only ops that the range does not own.",
			func(w *ranges.Work) int64 { return w.SpanOther }).Total(),
		table.IntCol("span_idle_ns", "Span idle", nanos, "The part of the span in which the GPU ran nothing.",
			func(w *ranges.Work) int64 { return w.SpanIdle }).Total(),
		table.IntCol("self_ns", "GPU self", nanos,
			"Sum of the ops whose innermost owner is this range. Unlike the other times, it may be added over rows.",
			func(w *ranges.Work) int64 { return w.Self }).Total(),
		table.IntCol("other_threads_ns", "Other threads", nanos,
			"Sum of the ops that the range would own under --scope process, and does not under this scope.",
			func(w *ranges.Work) int64 { return w.OtherThreads }).Total(),
	),
	table.Fields(
		table.IntCol("wall_ns", "Wall", nanos,
			"The CPU-side time: the union of the instances per thread, added over threads.",
			func(r *ranges.Range) int64 { return r.Wall }).Total(),
	),
	workColumns(
		table.IntCol("cpu_only_ns", "CPU only", nanos,
			"The part of the wall time in which the thread was not waiting in CUDA, and no op of the process ran.",
			func(w *ranges.Work) int64 { return w.CPUOnly }).Total(),
		table.IntCol("overlap_ns", "Overlap", nanos,
			"The part of the wall time in which the thread was not waiting, and an op ran.",
			func(w *ranges.Work) int64 { return w.Overlap }).Total(),
		table.IntCol("gpu_only_ns", "GPU only", nanos,
			"The part of the wall time in which the thread waited in CUDA, and an op ran.",
			func(w *ranges.Work) int64 { return w.GPUOnly }).Total(),
		table.IntCol("stalled_ns", "Stalled", nanos,
			"The part of the wall time in which the thread waited in CUDA, and no op ran.",
			func(w *ranges.Work) int64 { return w.Stalled }).Total(),
		table.IntCol("autograd_ns", "Autograd", nanos,
			"Sum of the owned ops that --scope auto took from PyTorch's autograd threads.",
			func(w *ranges.Work) int64 { return w.Autograd }).Total(),
	),
)

var linkedFields = workColumns(
	table.IntCol("forward_ns", "Forward", nanos,
		"With --link-backward: sum of the ops launched inside the range itself.",
		(*ranges.Work).Forward).Total(),
	table.IntCol("backward_ns", "Backward", nanos,
		"With --link-backward: sum of the ops of the backward operators whose forward operators are inside the range.",
		func(w *ranges.Work) int64 { return w.Backward }).Total(),
)

// perCallFields stand after all older columns, so that no released column moves in CSV.
var perCallFields = table.Fields(
	table.Col("wall_per_call_ns", "Wall/call", nanos, "The wall time over the number of instances.",
		func(r *ranges.Range) table.Value { return table.Round(float64(r.Wall) / float64(r.Count)) }),
	workPerCall("busy_per_call_ns", "Busy/call", "The GPU time", func(w *ranges.Work) int64 { return w.Busy }),
	workPerCall("kernel_per_call_ns", "Kernel/call", "The kernel time", func(w *ranges.Work) int64 { return w.Kernel }),
)

// lastFields end each view, for the same reason.
var lastFields = table.Fields(
	table.Col("mpi_ns", "In MPI", nanos, "The part of the wall time in which the thread was in an MPI call.",
		func(r *ranges.Range) table.Value { return table.IntIf(r.HasMPI, r.MPI) },
	).Total().Unless("the export has no MPI call"),
	table.IntCol("untraced", "Untraced", count,
		"Instances in a process whose CUDA work was not traced. Above 0, the GPU numbers lack theirs.",
		func(r *ranges.Range) int64 { return r.Untraced }),
	table.Col("caused_idle_ns", "Idle caused", nanos,
		"The GPU's idle time while this was the innermost range of the thread that launched the next op. "+
			"It may be added over rows.",
		func(r *ranges.Range) table.Value { return table.IntIf(r.Work != nil, r.CausedIdle) },
	).Total().Unless(noWork),
)

var lastInstanceFields = table.Within(func(in *ranges.Instance) *ranges.Range { return &in.Range }, lastFields...)

func workPerCall(name, title, what string, total func(*ranges.Work) int64) table.Field[ranges.Range] {
	mean := func(r *ranges.Range) table.Value {
		if r.Work == nil {
			return table.Null
		}
		return table.Round(float64(total(r.Work)) / float64(r.Count-r.Untraced))
	}
	return table.Col(name, title, nanos, what+" over the number of traced instances.", mean).Unless(noWork)
}

func instanceFields(fields []table.Field[ranges.Range]) []table.Field[ranges.Instance] {
	return slices.Concat(
		table.Within(func(in *ranges.Instance) *ranges.Range { return &in.Range }, fields...),
		instancePlaceFields,
	)
}

var instancePlaceFields = append(
	threadColumns(func(in *ranges.Instance) threadID { return threadID{in.PID, in.TID} }),
	table.IntCol("start_ns", "Start", instant, "When the instance began.",
		func(in *ranges.Instance) int64 { return in.Start }),
)

// rangeTables are the views of ranges.
type rangeTables struct {
	named     *table.Def[ranges.Range]
	each      *table.Def[ranges.Instance]
	tree      *table.Def[treeRow]
	annotated *table.Def[ranges.Annotated]
}

var (
	plainRanges  = defineRanges(rangeFields, "kernel_ns memcpy_ns graph_ns?", "self_ns")
	linkedRanges = defineRanges(slices.Concat(rangeFields, linkedFields),
		"forward_ns backward_ns", "self_ns backward_ns")
)

// defineRanges takes the columns that a terminal shows of the GPU time's parts, in a list and in a tree.
func defineRanges(fields []table.Field[ranges.Range], listParts, treeParts string) rangeTables {
	schema := func(doc, first, parts string) table.Schema {
		return table.Schema{
			Name:  "ranges",
			Title: "Ranges",
			Doc:   doc,
			Brief: "domain* name " + first + " wall_ns busy_ns caused_idle_ns cpu_only_ns mpi_ns? " + parts,
			Limit: 25,
		}
	}
	named := schema("A row per domain and name.", "count", listParts)
	each := schema("With --each: a row per instance, in order of start.",
		"payload? category? pid* tid* start_ns", listParts)
	tree := schema("With --tree: a row per call path, each followed by its children.", "count", treeParts)
	annotated := schema("With --by: a row per domain, name, and payload or category.",
		"payload? category? category_name? count", listParts)
	named.Brief += " busy_per_call_ns"
	each.OfEvents = true
	tree.IndentBy = "depth"
	tree.Limit = 50
	treeEnd := table.Within(treeRange, slices.Concat(perCallFields, lastFields)...)
	return rangeTables{
		named: table.Define(named, fields, perCallFields, lastFields).Combining(rangeMerger(costlier)),
		each: table.Define(each, instanceFields(fields), lastInstanceFields,
			annotationColumns(func(in *ranges.Instance) *trace.Annotation { return &in.Annotation })),
		annotated: table.Define(annotated,
			table.Within(func(a *ranges.Annotated) *ranges.Range { return &a.Range },
				slices.Concat(fields, perCallFields, lastFields)...),
			annotationColumns(func(a *ranges.Annotated) *trace.Annotation { return &a.Annotation }),
		).Combining(annotatedMerger),
		tree: table.Define(tree, treeFields(fields), treeEnd).Combining(treeMerger),
	}
}

func rangeMerger(before func(a, b *ranges.Range) bool) table.Merger[ranges.Range] {
	return table.Merger[ranges.Range]{
		Key:    func(r *ranges.Range) string { return labelKey(&r.Label) },
		Add:    (*ranges.Range).Add,
		Before: before,
	}
}

var annotatedMerger = table.Merger[ranges.Annotated]{
	Key:    func(a *ranges.Annotated) string { return fmt.Sprintf("%#v", a.Annotation) + labelKey(&a.Label) },
	Add:    func(into, a *ranges.Annotated) { into.Add(&a.Range) },
	Before: func(a, b *ranges.Annotated) bool { return costlier(&a.Range, &b.Range) },
}

// costlier orders combined rows by GPU time and then wall time. Those whose GPU time is unknown come last.
func costlier(a, b *ranges.Range) bool {
	switch {
	case (a.Work == nil) != (b.Work == nil):
		return a.Work != nil
	case a.Work != nil && a.Work.Busy != b.Work.Busy:
		return a.Work.Busy > b.Work.Busy
	}
	return a.Wall > b.Wall
}

func treeRange(r *treeRow) *ranges.Range { return &r.Range }

func treeFields(fields []table.Field[ranges.Range]) []table.Field[treeRow] {
	return append(
		table.Within(treeRange, fields...),
		table.IntCol("depth", "Depth", count, "How many ranges are around it.",
			func(r *treeRow) int64 { return int64(r.Depth) }),
		table.TextCol("path", "Path",
			`The names from the outermost range to this one, joined by " > ". Of more than 64, the last 64.`,
			func(r *treeRow) string { return r.path }).Names(),
	)
}

var treeMerger = table.Merger[treeRow]{
	Key:    func(r *treeRow) string { return r.key },
	Add:    func(into, r *treeRow) { into.Add(&r.Range) },
	Before: func(a, b *treeRow) bool { return a.key < b.key },
}

// totalsRow holds nil for an export without ops.
type totalsRow struct{ totals *ranges.Totals }

var totalsTable = table.Define(
	table.Schema{
		Name:         "totals",
		Title:        "All GPU work",
		Doc:          "One row that accounts for every op.",
		Limit:        10,
		ReplacesLead: true,
	},
	table.Within(func(r *totalsRow) *ranges.Totals { return r.totals }, table.AllUnless(noOps,
		table.IntCol("ops", "Ops", count, "All kernels, copies, memsets and whole graphs.",
			func(t *ranges.Totals) int64 { return t.Ops }).Total(),
		table.IntCol("op_ns", "Op time", nanos, "Sum of the durations of all ops.",
			func(t *ranges.Totals) int64 { return t.OpTime }).Total(),
		table.IntCol("attributed_ns", "Inside ranges", nanos, "Sum of the ops that some range owns.",
			func(t *ranges.Totals) int64 { return t.Attributed }).Total(),
		table.IntCol("outside_ranges_ns", "Outside ranges", nanos, "Sum of the ops that were launched in no range.",
			func(t *ranges.Totals) int64 { return t.OutsideRanges }).Total(),
		table.IntCol("no_launch_ns", "No launch", nanos, "Sum of the ops whose launch was not recorded.",
			func(t *ranges.Totals) int64 { return t.NoLaunch }).Total(),
	)...),
).Combining(table.Merger[totalsRow]{
	Add: func(into, r *totalsRow) { into.totals = into.totals.Plus(r.totals) },
})
