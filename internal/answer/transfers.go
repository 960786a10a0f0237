package answer

import (
	"slices"

	"github.com/nsysq/nsysq/internal/analysis/ranges"
	"github.com/nsysq/nsysq/internal/analysis/transfers"
	"github.com/nsysq/nsysq/internal/base/order"
	"github.com/nsysq/nsysq/internal/base/parallel"
	"github.com/nsysq/nsysq/internal/diag"
	"github.com/nsysq/nsysq/internal/session"
	"github.com/nsysq/nsysq/internal/table"
)

// Transfers asks what copies cost, and how much of that kernels hide.
type Transfers struct{}

// TransfersTables are those that Transfers answers with.
var TransfersTables = []*table.Schema{&transfersTable.Schema, &transferRangesTable.Schema}

// Needs implements [Question].
func (Transfers) Needs() session.Needs { return session.Needs{Local: true} }

func (Transfers) answer(c *session.Capture) (*table.Result, error) {
	var routes []transfers.Transfer
	var costs []ranges.Range
	parallel.Do(
		func() { routes = transfers.Summarise(c.Model) },
		func() { costs, _ = ranges.ByName(c.Model, ranges.Filter{}) },
	)
	costs = slices.DeleteFunc(costs, func(r ranges.Range) bool { return r.Work == nil || r.Work.Ops == 0 })
	order.Stable(costs, copiesLonger)

	copies := transfersTable.Of(routes)
	if c.HasOps() {
		copies.IfEmpty = "No copy ran in what is selected."
	}
	byRange := transferRangesTable.Of(costs)
	byRange.Footnotes = lostFootnote
	byRange.Quiet = len(routes) == 0
	return &table.Result{
		Headline: headline(c),
		Tables:   []*table.Table{copies, byRange},
		Warnings: diag.Warnings(c.Model),
	}, nil
}

// copiesLonger puts the ranges with most copy time first. All that it sees have Work.
func copiesLonger(a, b *ranges.Range) bool { return a.Work.Memcpy > b.Work.Memcpy }

func bandwidth(t *transfers.Transfer) table.Value {
	if t.Unsized > 0 {
		return table.Null
	}
	return table.Round(t.Bandwidth())
}

var transfersTable = table.Define(
	table.Schema{
		Name:  "transfers",
		Title: "Copies",
		Doc:   "A row per direction and kind of memory, the longest first.",
		Brief: "direction memory count bytes total_ns bandwidth hidden_pct",
		Limit: 25,
	},
	table.Fields(
		table.TextCol("direction", "Direction", "From where to where.",
			func(t *transfers.Transfer) string { return t.Direction.String() }),
		table.TextCol("memory", "Memory",
			"The host's side: pageable, pinned or managed. It is device if the copy stays on GPUs.",
			func(t *transfers.Transfer) string { return t.Memory }),
		table.IntCol("count", "Count", count, "Copies, each of a batch counted.",
			func(t *transfers.Transfer) int64 { return t.Count }).Total(),
		table.Col("bytes", "Bytes", size, "Bytes copied.",
			func(t *transfers.Transfer) table.Value { return table.IntIf(t.Unsized == 0, t.Bytes) },
		).Total().Unless(notRecorded),
		table.IntCol("total_ns", "Time", nanos, "Sum of the copies' durations on the GPU.",
			func(t *transfers.Transfer) int64 { return t.Time }).Total(),
		table.Col("bandwidth", "Bandwidth", rate, "Bytes per second of copying: bytes over time.",
			bandwidth).Unless(notRecorded),
		table.IntCol("hidden_ns", "Hidden time", nanos,
			"The part of the copies' time in which the same GPU ran a kernel.",
			func(t *transfers.Transfer) int64 { return t.Hidden }).Total(),
		table.Col("hidden_pct", "Behind kernels", percent, "That part as a share of the copies' time.",
			func(t *transfers.Transfer) table.Value { return table.Share(t.Hidden, t.Time) }),
	),
).Combining(table.Merger[transfers.Transfer]{
	Key:    func(t *transfers.Transfer) string { return t.Direction.String() + t.Memory },
	Add:    (*transfers.Transfer).Add,
	Before: func(a, b *transfers.Transfer) bool { return a.Time > b.Time },
})

var transferRangesTable = table.Define(
	table.Schema{
		Name:  "ranges",
		Title: "Transfer against compute, by range",
		Doc:   "A row per range that owns an op, the most copy time first.",
		Brief: "domain* name count memcpy_bytes memcpy_ns kernel_ns graph_ns? transfer_ratio",
		Limit: 12,
	},
	pick(rangeFields, "domain", "name", "count", "memcpy_bytes", "lost", "kernel_ns", "memcpy_ns", "graph_ns"),
	table.Fields(
		table.Col("transfer_ratio", "Copy ÷ compute", ratio,
			"The range's copy time over its kernel and graph time. Above 1, moving data costs more than using it.",
			func(r *ranges.Range) table.Value { return table.Float(r.Work.TransferRatio()) }).OrNone("no compute"),
	),
).Combining(rangeMerger(copiesLonger))
