package answer

import (
	"fmt"
	"slices"

	"github.com/nsysq/nsysq/internal/analysis/graphs"
	"github.com/nsysq/nsysq/internal/analysis/ranges"
	"github.com/nsysq/nsysq/internal/analysis/sample"
	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/diag"
	"github.com/nsysq/nsysq/internal/session"
	"github.com/nsysq/nsysq/internal/table"
	"github.com/nsysq/nsysq/trace"
)

// Graphs asks how long each CUDA graph runs, and what in it takes the time.
type Graphs struct{}

// GraphsTables are those that Graphs answers with.
var GraphsTables = []*table.Schema{&graphsTable.Schema, &graphRangesTable.Schema}

// Needs implements [Question].
func (Graphs) Needs() session.Needs { return session.Needs{Parts: graphs.Parts} }

func (Graphs) answer(c *session.Capture) (*table.Result, error) {
	report := graphs.Analyse(c.Model)
	captured := graphs.ByCapture(c.Model)
	var rows []graphRow
	for _, g := range report.Graphs {
		row := graphRow{g, gpuIDOf(c.Facts, g.GPU)}
		if g.OnSeveral {
			row.gpu.device = several
		}
		rows = append(rows, row)
	}
	list := graphsTable.Of(rows)
	if c.HasOps() {
		list.IfEmpty = "What is selected holds no traced launch of a CUDA graph."
	}
	byRange := graphRangesTable.Of(captured.Ranges)
	byRange.Quiet = byRange.Len == 0
	byRange.IfEmpty = "No replayed node is known to have been captured in a range."
	result := &table.Result{
		Headline: headline(c, human.Plural(len(rows), "graph")),
		Lead:     graphsLead(report),
		Tables:   []*table.Table{list, byRange},
		Notes:    graphNotes(report, captured),
		Warnings: diag.Warnings(c.Model),
	}
	if byRange.Len > 0 {
		result.Hints = []string{"A range includes those inside it, so do not add the rows."}
	}
	return result, nil
}

func graphsLead(report *graphs.Report) []string {
	if len(report.Graphs) == 0 {
		return nil
	}
	g := report.Graphs[0]
	lead := fmt.Sprintf("Graphs hold %s of the GPU's busy time. Graph %d takes %s (median of %s)",
		human.Share(report.InGraphs, report.Busy), g.Number,
		duration(g.Durations.Median()), human.Plural(g.Durations.N, "replay"))
	if g.Launches.N > 0 {
		lead += ", and its launch call " + duration(g.Launches.Median())
	}
	lead += "."
	if g.Inside != nil {
		lead += fmt.Sprintf(" For %s of its time, none of its nodes runs.", human.Share(g.Inside.Idle, g.Durations.Sum))
	}
	return []string{lead}
}

func graphNotes(report *graphs.Report, captured graphs.Captured) diag.List {
	var notes diag.List
	if report.Cut > 0 {
		notes.Addf(diag.LeftOut, "Table graphs leaves out %s of which the capture holds only a part.",
			human.Plural(report.Cut, "replay"))
	}
	if captured.Unknown > 0 {
		notes.Addf(diag.LeftOut, "For %s of the nodes' time, the export does not say where they were captured. "+
			"Start the profiler before the program builds its graphs.", human.Duration(captured.Unknown))
	}
	if captured.OutsideRanges > 0 {
		notes.Addf(diag.LeftOut, "%s of the nodes' time was captured in no range.", human.Duration(captured.OutsideRanges))
	}
	lacksID := func(g graphs.Graph) bool { return g.Inside == nil && g.ID <= 0 }
	if slices.ContainsFunc(report.Graphs, lacksID) {
		notes.Addf(diag.Method, "Graphs that were traced whole and have no id cannot be told apart, and share a row.")
	}
	return notes
}

type graphRow struct {
	graphs.Graph
	gpu gpuID
}

const tracedWhole = "the graph was traced whole"

var graphsTable = table.Define(
	table.Schema{
		Name:  "graphs",
		Title: "Graphs",
		Doc:   "A row per CUDA graph, the largest total first.",
		Brief: "graph pid* device* nodes? replays total_ns median_ns min_ns max_ns launch_ns idle_ns? range?",
		Limit: 25,
	},
	table.Fields(
		table.IntCol("graph", "Graph", id, "The graph's number, from 1 in the order of first replays.",
			func(r *graphRow) int64 { return int64(r.Number) }),
		table.Col("graph_id", "Graph id", id, "The export's id of a graph that was traced whole.",
			func(r *graphRow) table.Value { return table.IntIf(r.ID > 0, r.ID) }).OrNone("-"),
	),
	gpuColumns(func(r *graphRow) gpuID { return r.gpu }),
	table.Fields(
		table.IntCol("replays", "Replays", count, "How often the graph ran.",
			func(r *graphRow) int64 { return r.Durations.N }).Total(),
		table.IntCol("total_ns", "Total", nanos, "Sum of the replays, each from its first op to the end of its last.",
			func(r *graphRow) int64 { return r.Durations.Sum }).Total(),
	),
	spreadColumns("the replays' durations", func(r *graphRow) *sample.Sample { return &r.Durations }),
	table.AllUnless(noLaunch,
		table.Col("launch_ns", "Launch", nanos, "The median length of the call that launches the graph.",
			func(r *graphRow) table.Value { return table.Round(r.Launches.Median()) }),
		table.Col("launch_total_ns", "All launches", nanos, "Sum of those calls.",
			func(r *graphRow) table.Value { return table.IntIf(r.Launches.N > 0, r.Launches.Sum) }).Total(),
	),
	table.Within(func(r *graphRow) *graphs.Inside { return r.Inside }, table.AllUnless(tracedWhole,
		table.IntCol("nodes", "Nodes", count, "Kernels, copies and memsets in its first replay.",
			func(in *graphs.Inside) int64 { return in.Nodes }),
		table.IntCol("idle_ns", "Idle inside", nanos, "The time of all its replays in which none of their nodes ran.",
			func(in *graphs.Inside) int64 { return in.Idle }).Total(),
	)...),
	rangeColumns("The innermost range around its first launch.", func(r *graphRow) *trace.Label { return r.Range }),
)

func nodeSumColumn(name, title, what string, get func(*ranges.Work) int64) table.Field[ranges.Range] {
	return table.IntCol(name, title, nanos, "Sum of the replayed "+what+".",
		func(r *ranges.Range) int64 { return get(r.Work) }).Total()
}

var graphRangesTable = table.Define(
	table.Schema{
		Name:  "graph_ranges",
		Title: "Nodes, by the range in which they were captured",
		Doc:   "A row per range in which replayed nodes were captured, the most GPU time first.",
		Brief: "domain* name ops busy_ns kernel_ns memcpy_ns? memset_ns? self_ns",
		Limit: 25,
	},
	labelColumns(func(r *ranges.Range) *trace.Label { return &r.Label }),
	table.Fields(
		table.IntCol("ops", "Ops", count, "How often nodes that were captured in the range ran.",
			func(r *ranges.Range) int64 { return r.Work.Ops }).Total(),
		table.IntCol("busy_ns", "GPU busy", nanos, "The time in which any of those nodes ran, added over the GPUs.",
			func(r *ranges.Range) int64 { return r.Work.Busy }).Total(),
		nodeSumColumn("kernel_ns", "Kernel", "kernels", func(w *ranges.Work) int64 { return w.Kernel }),
		nodeSumColumn("memcpy_ns", "Memcpy", "copies", func(w *ranges.Work) int64 { return w.Memcpy }),
		nodeSumColumn("memset_ns", "Memset", "memsets", func(w *ranges.Work) int64 { return w.Memset }),
		nodeSumColumn("self_ns", "Self", "nodes for which this was the innermost range",
			func(w *ranges.Work) int64 { return w.Self }),
	),
)
