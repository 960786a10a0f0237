package command

import (
	"slices"
	"strings"

	"github.com/nsysq/nsysq/internal/table"
	"github.com/nsysq/nsysq/stats"
	"github.com/nsysq/nsysq/trace"
)

func workColumn(name, title string, unit table.Unit, doc string, get func(*stats.Work) int64) table.Field[stats.Work] {
	return table.IntCol(name, title, unit, doc, get).Unless(noOps)
}

func workOf(r *stats.Range) *stats.Work { return r.Work }

var rangeFields = slices.Concat(
	labelColumns(func(r *stats.Range) *trace.Label { return &r.Label }),
	table.Fields(
		table.IntCol("count", "Calls", count, "Instances of the range.", func(r *stats.Range) int64 { return r.Count }),
		table.IntCol("unclosed", "Unclosed", count, "Instances that were still open when the capture ended.", func(r *stats.Range) int64 { return r.Unclosed })),
	table.Within(workOf,
		workColumn("ops", "Ops", count, "Kernels, copies, memsets and whole graphs launched inside the range.", func(w *stats.Work) int64 { return w.Ops }),
		workColumn("memcpy_bytes", "Copied", size, "Bytes of the owned copies.", func(w *stats.Work) int64 { return w.MemcpyBytes }),
		workColumn("lost", "Lost", count, "Launches inside the range that left no GPU record. Above 0, its GPU numbers are too low.", func(w *stats.Work) int64 { return w.Lost }),
		workColumn("kernel_ns", "Kernel", nanos, "Sum of the owned kernels' durations: the volume of work. Kernels that overlap all count.", func(w *stats.Work) int64 { return w.Kernel }),
		workColumn("memcpy_ns", "Memcpy", nanos, "Sum of the owned copies' durations.", func(w *stats.Work) int64 { return w.Memcpy }),
		workColumn("memset_ns", "Memset", nanos, "Sum of the owned memsets' durations.", func(w *stats.Work) int64 { return w.Memset }),
		workColumn("graph_ns", "Graph", nanos, "Sum of the durations of the owned CUDA graphs that were traced whole.", func(w *stats.Work) int64 { return w.Graph }),
		workColumn("busy_ns", "GPU busy", nanos, "The GPU time: the union of the ops launched inside the range, whenever they ran, per GPU and added over GPUs.", func(w *stats.Work) int64 { return w.Busy }),
		workColumn("span_ns", "GPU span", nanos, "The projection: from an instance's first op's start to its last op's end, pauses included; the union per GPU, added.", func(w *stats.Work) int64 { return w.Span }),
		workColumn("span_other_ns", "Other work", nanos, "The part of the span in which the GPU ran only ops that the range does not own.", func(w *stats.Work) int64 { return w.SpanOther }),
		workColumn("span_idle_ns", "GPU idle", nanos, "The part of the span in which the GPU ran nothing.", func(w *stats.Work) int64 { return w.SpanIdle }),
		workColumn("self_ns", "GPU self", nanos, "Sum of the ops whose innermost owner is this range. Unlike the other times, it may be added over rows.", func(w *stats.Work) int64 { return w.Self }),
		workColumn("other_threads_ns", "Other threads", nanos, "Sum of the ops that the range would own under --scope process, and does not under this scope.", func(w *stats.Work) int64 { return w.OtherThreads })),
	table.Fields(table.IntCol("wall_ns", "Wall", nanos, "The CPU-side time: the union of the instances per thread, added over threads.", func(r *stats.Range) int64 { return r.Wall })),
	table.Within(workOf,
		workColumn("cpu_only_ns", "CPU only", nanos, "The part of the wall time in which the thread was not waiting in CUDA, and no op of the process ran.", func(w *stats.Work) int64 { return w.CPUOnly }),
		workColumn("overlap_ns", "Overlap", nanos, "The part of the wall time in which the thread was not waiting, and an op ran.", func(w *stats.Work) int64 { return w.Overlap }),
		workColumn("gpu_only_ns", "GPU only", nanos, "The part of the wall time in which the thread waited in CUDA, and an op ran.", func(w *stats.Work) int64 { return w.GPUOnly }),
		workColumn("stalled_ns", "Stalled", nanos, "The part of the wall time in which the thread waited in CUDA, and no op ran.", func(w *stats.Work) int64 { return w.Stalled }),
		workColumn("autograd_ns", "Autograd", nanos, "Sum of the owned ops that --scope auto took from PyTorch's autograd threads.", func(w *stats.Work) int64 { return w.Autograd })),
)

var linkedFields = table.Within(workOf,
	workColumn("forward_ns", "Forward", nanos, "With --link-backward: sum of the ops launched inside the range itself.",
		func(w *stats.Work) int64 { return w.Kernel + w.Memcpy + w.Memset + w.Graph - w.Backward }),
	workColumn("backward_ns", "Backward", nanos, "With --link-backward: sum of the ops of the backward operators whose forward operators are inside the range.",
		func(w *stats.Work) int64 { return w.Backward }))

// addRange combines two exports' rows. Where one has no GPU data, the sum is unknown.
func addRange(into, r *stats.Range) {
	addInto(&into.Count, &r.Count, &into.Unclosed, &r.Unclosed, &into.Wall, &r.Wall)
	if into.Work == nil || r.Work == nil {
		into.Work = nil
		return
	}
	a, b := *into.Work, r.Work
	addInto(&a.Ops, &b.Ops, &a.Lost, &b.Lost, &a.MemcpyBytes, &b.MemcpyBytes, &a.Kernel, &b.Kernel, &a.Memcpy, &b.Memcpy, &a.Memset, &b.Memset,
		&a.Graph, &b.Graph, &a.Self, &b.Self, &a.OtherThreads, &b.OtherThreads, &a.Autograd, &b.Autograd, &a.Backward, &b.Backward, &a.Busy, &b.Busy,
		&a.Span, &b.Span, &a.SpanOther, &b.SpanOther, &a.SpanIdle, &b.SpanIdle, &a.CPUOnly, &b.CPUOnly, &a.Overlap, &b.Overlap,
		&a.GPUOnly, &b.GPUOnly, &a.Stalled, &b.Stalled)
	into.Work = &a
}

func rangeKey(r *stats.Range) string { return labelKey(&r.Label) }

// rangeFieldsNamed picks some of rangeFields for another table.
func rangeFieldsNamed(names string) []table.Field[stats.Range] {
	return slices.DeleteFunc(slices.Clone(rangeFields), func(f table.Field[stats.Range]) bool { return !slices.Contains(strings.Fields(names), f.Name) })
}

func instanceFields(fields []table.Field[stats.Range]) []table.Field[stats.Instance] {
	return slices.Concat(table.Within(func(in *stats.Instance) *stats.Range { return &in.Range }, fields...),
		threadColumns(func(in *stats.Instance) (int64, int64) { return in.PID, in.TID }),
		table.Fields(table.IntCol("start_ns", "Start", instant, "When the instance began.", func(in *stats.Instance) int64 { return in.Start })))
}

// treeRow is a node with its place in the tree spelled out.
type treeRow struct {
	stats.Node
	path string
	// key is the same for a path in every export, and sorts a node before its children.
	key string
}

// rangeDefs are the three views of ranges.
type rangeDefs struct {
	named *table.Def[stats.Range]
	each  *table.Def[stats.Instance]
	tree  *table.Def[treeRow]
}

func defineRanges(fields []table.Field[stats.Range], gpuBrief string) rangeDefs {
	schema := func(doc, brief, indentBy string, limit int) table.Schema {
		return table.Schema{Name: "ranges", Title: "Ranges", Doc: doc, Brief: "domain* name " + brief, IndentBy: indentBy, Limit: limit}
	}
	return rangeDefs{
		table.Define(schema("A row per domain and name.", "count wall_ns busy_ns "+gpuBrief+" span_idle_ns cpu_only_ns", "", 25), fields).
			Combining(table.Merger[stats.Range]{Key: rangeKey, Add: addRange,
				Before: func(a, b *stats.Range) bool {
					if a.Work == nil || b.Work == nil {
						return a.Work != nil || b.Work == nil && a.Wall > b.Wall
					}
					return a.Work.Busy > b.Work.Busy || a.Work.Busy == b.Work.Busy && a.Wall > b.Wall
				}}),
		table.Define(schema("With --each: a row per instance, in order of start.", "pid* tid* start_ns wall_ns busy_ns "+gpuBrief+" span_idle_ns cpu_only_ns", "", 25),
			instanceFields(fields)),
		table.Define(schema("With --tree: a row per call path, each followed by its children.", "count wall_ns busy_ns self_ns backward_ns span_idle_ns cpu_only_ns", "depth", 50),
			table.Within(func(r *treeRow) *stats.Range { return &r.Range }, fields...), table.Fields(
				table.IntCol("depth", "Depth", count, "How many ranges are around it.", func(r *treeRow) int64 { return int64(r.Depth) }),
				table.TextCol("path", "Path", "The names from the outermost range to this one, joined by \" > \". Of more than 64, the last 64.", func(r *treeRow) string { return r.path }).Names())).
			Combining(table.Merger[treeRow]{Key: func(r *treeRow) string { return r.key }, Add: func(into, r *treeRow) { addRange(&into.Range, &r.Range) },
				Before: func(a, b *treeRow) bool { return a.key < b.key }}),
	}
}

var (
	plainRanges  = defineRanges(rangeFields, "kernel_ns memcpy_ns graph_ns?")
	linkedRanges = defineRanges(slices.Concat(rangeFields, linkedFields), "forward_ns backward_ns")
)

type totalsRow struct{ *stats.Totals }

var totalsTable = table.Define(table.Schema{Name: "totals", Title: "All GPU work", Doc: "One row that accounts for every op.", Limit: 10, ReplacesLead: true},
	table.Within(func(r *totalsRow) *stats.Totals { return r.Totals },
		table.IntCol("ops", "Ops", count, "All kernels, copies, memsets and whole graphs.", func(t *stats.Totals) int64 { return t.Ops }).Unless(noOps),
		table.IntCol("op_ns", "Op time", nanos, "Sum of the durations of all ops.", func(t *stats.Totals) int64 { return t.OpTime }).Unless(noOps),
		table.IntCol("attributed_ns", "Inside ranges", nanos, "Sum of the ops that some range owns.", func(t *stats.Totals) int64 { return t.Attributed }).Unless(noOps),
		table.IntCol("outside_ranges_ns", "Outside ranges", nanos, "Sum of the ops that were launched in no range.", func(t *stats.Totals) int64 { return t.OutsideRanges }).Unless(noOps),
		table.IntCol("no_launch_ns", "No launch", nanos, "Sum of the ops whose launch was not recorded.", func(t *stats.Totals) int64 { return t.NoLaunch }).Unless(noOps),
	)).Combining(table.Merger[totalsRow]{Add: func(into, r *totalsRow) {
	if into.Totals == nil || r.Totals == nil {
		into.Totals = nil
		return
	}
	sum := *into.Totals
	addInto(&sum.Ops, &r.Ops, &sum.OpTime, &r.OpTime, &sum.Attributed, &r.Attributed, &sum.OutsideRanges, &r.OutsideRanges, &sum.NoLaunch, &r.NoLaunch)
	into.Totals = &sum
}})
