package command

import (
	"slices"

	"github.com/spf13/pflag"

	"github.com/nsysq/nsysq/internal/analysis/transfers"
	"github.com/nsysq/nsysq/internal/base/order"
	"github.com/nsysq/nsysq/internal/base/parallel"
	"github.com/nsysq/nsysq/internal/table"
	"github.com/nsysq/nsysq/stats"
)

var transfersTable = table.Define(table.Schema{Name: "transfers", Title: "Copies", Doc: "A row per direction and kind of memory, the longest first.", Limit: 25,
	Brief: "direction memory count bytes total_ns bandwidth hidden_pct"}, table.Fields(
	table.TextCol("direction", "Direction", "From where to where.", func(t *transfers.Transfer) string { return t.Direction.String() }),
	table.TextCol("memory", "Memory", "The host's side: pageable, pinned or managed. It is device if the copy stays on GPUs.", func(t *transfers.Transfer) string { return t.Memory }),
	table.IntCol("count", "Count", count, "Copies, each of a batch counted.", func(t *transfers.Transfer) int64 { return t.Count }),
	table.Col("bytes", "Bytes", size, "Bytes copied.", func(t *transfers.Transfer) table.Value { return table.IntIf(t.Unsized == 0, t.Bytes) }).Unless(notRecorded),
	table.IntCol("total_ns", "Time", nanos, "Sum of the copies' durations on the GPU.", func(t *transfers.Transfer) int64 { return t.Time }),
	table.Col("bandwidth", "Bandwidth", rate, "Bytes per second of copying: bytes over time.", func(t *transfers.Transfer) table.Value {
		if t.Unsized > 0 {
			return table.Null
		}
		return table.Round(float64(t.Bytes) / float64(t.Time) * 1e9)
	}).Unless(notRecorded),
	table.IntCol("hidden_ns", "Hidden time", nanos, "The part of the copies' time in which the same GPU ran a kernel.", func(t *transfers.Transfer) int64 { return t.Hidden }),
	table.Col("hidden_pct", "Behind kernels", percent, "That part as a share of the copies' time.", func(t *transfers.Transfer) table.Value { return table.Share(t.Hidden, t.Time) })),
).Combining(table.Merger[transfers.Transfer]{Key: func(t *transfers.Transfer) string { return t.Direction.String() + t.Memory }, Add: func(into, t *transfers.Transfer) {
	addInto(&into.Count, &t.Count, &into.Bytes, &t.Bytes, &into.Time, &t.Time, &into.Unsized, &t.Unsized, &into.Hidden, &t.Hidden)
}, Before: func(a, b *transfers.Transfer) bool { return a.Time > b.Time }})

// copyHeavier puts the ranges with most copy time first. All that it sees have Work.
func copyHeavier(a, b *stats.Range) bool { return a.Work.Memcpy > b.Work.Memcpy }

var transferRangesTable = table.Define(table.Schema{Name: "ranges", Title: "Transfer against compute, by range", Doc: "A row per range that owns an op, the most copy time first.", Limit: 12,
	Brief: "domain* name count memcpy_bytes memcpy_ns kernel_ns graph_ns? transfer_ratio"},
	rangeFieldsNamed("domain name count lost memcpy_bytes kernel_ns memcpy_ns graph_ns"), table.Fields(
		table.Col("transfer_ratio", "Copy ÷ compute", ratio, "The range's copy time over its kernel and graph time. Above 1, moving data costs more than using it.",
			func(r *stats.Range) table.Value {
				return table.Float(float64(r.Work.Memcpy) / float64(r.Work.Kernel+r.Work.Graph))
			}).OrNone("no compute")),
).Combining(table.Merger[stats.Range]{Key: rangeKey, Add: addRange, Before: copyHeavier})

var transfersCommand = &Command{
	Name: "transfers", Args: "[FILE...]", Several: true, Short: "Bytes, time and bandwidth of copies, and how much kernels hide them",
	Example: "nsysq transfers report.sqlite",
	Tables:  []*table.Schema{&transfersTable.Schema, &transferRangesTable.Schema},
	PerCapture: func(*pflag.FlagSet) Analyser {
		return Analyser{Needs: needing(0), Analyse: func(c *Capture) (*table.Result, error) {
			var routes []transfers.Transfer
			var ranges []stats.Range
			parallel.Do(func() { routes = transfers.Summarise(c.Model) }, func() { ranges, _ = stats.Ranges(c.Attribution()) })
			ranges = slices.DeleteFunc(ranges, func(r stats.Range) bool { return r.Work == nil || r.Work.Ops == 0 })
			order.Stable(ranges, copyHeavier)
			copies, byRange := transfersTable.Of(routes), transferRangesTable.Of(ranges)
			if byRange.Footnotes, byRange.Quiet = rangeFootnotes(c), len(routes) == 0; c.HasOps() {
				copies.IfEmpty = "No copy ran in what is selected."
			}
			return &table.Result{Headline: c.headline(), Tables: []*table.Table{copies, byRange}, Warnings: warningsOf(c.Warnings())}, nil
		}}
	},
}
