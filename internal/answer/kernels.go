package answer

import (
	"fmt"
	"slices"

	"github.com/nsysq/nsysq/internal/analysis/kernels"
	"github.com/nsysq/nsysq/internal/analysis/sample"
	"github.com/nsysq/nsysq/internal/diag"
	"github.com/nsysq/nsysq/internal/session"
	"github.com/nsysq/nsysq/internal/table"
	"github.com/nsysq/nsysq/trace"
)

// Kernels asks how long each kernel runs.
type Kernels struct {
	kernels.Options
	// Each gives a row per launch.
	Each bool
}

// KernelsTables are those that Kernels can answer with.
var KernelsTables = []*table.Schema{&kernelsTable.Schema, &rangeKernelsTable.Schema, &launchesTable.Schema}

// Needs implements [Question].
func (Kernels) Needs() session.Needs { return session.Needs{Parts: trace.OpDetails} }

func (q Kernels) answer(c *session.Capture) (*table.Result, error) {
	var t *table.Table
	switch {
	case q.Each:
		ops := kernels.Launches(c.Model, q.Options)
		t = launchesTable.Lazy(len(ops), opRows(c.Model, ops, q.Naming))
	case q.ByRange:
		t = rangeKernelsTable.Of(kernels.Summarise(c.Model, q.Options))
	default:
		t = kernelsTable.Of(kernels.Summarise(c.Model, q.Options))
	}
	if c.HasOps() {
		t.IfEmpty = "No kernel ran in what is selected."
	}
	result := &table.Result{Headline: headline(c), Tables: []*table.Table{t}, Warnings: diag.Warnings(c.Model)}
	if q.ByRange {
		result.Warnings.Add(diag.RangeWarnings(c.Model)...)
	}
	if !q.Each && t.Len > 0 {
		result.Hints = []string{"Totals are sums, so kernels that overlap all count. " +
			"Grid and block are each kernel's most frequent; --columns all shows more."}
	}
	return result, nil
}

// kernelTimeFields need only what every command loads.
var kernelTimeFields = slices.Concat(
	table.Fields(
		table.TextCol("name", "Kernel", "The kernel's name, in the form that `nsysq kernels --names` chooses.",
			func(k *kernels.Kernel) string { return k.Name }).Names(),
		table.IntCol("count", "Count", count, "How often the kernel ran.",
			func(k *kernels.Kernel) int64 { return k.Durations.N }).Total(),
		table.IntCol("total_ns", "Total", nanos, "Sum of the kernel's durations.",
			func(k *kernels.Kernel) int64 { return k.Durations.Sum }).Total(),
		table.Col("share_pct", "Share", percent, "Its share of the sum of all kernels' durations.",
			func(k *kernels.Kernel) table.Value { return table.Share(k.Durations.Sum, k.All) }),
	),
	spreadColumns("the kernel's durations", func(k *kernels.Kernel) *sample.Sample { return &k.Durations }),
	table.Fields(
		table.Col("delay_ns", "Delay", nanos,
			"The median time from the start of the launch call to the start of the kernel. "+
				"A long one means that the CPU ran ahead.",
			func(k *kernels.Kernel) table.Value { return table.Round(k.Delays.Median()) }).Unless(noLaunch),
	),
)

var kernelFields = slices.Concat(
	kernelTimeFields,
	configColumns(", in its most frequent launch configuration", (*kernels.Kernel).Usual),
	table.Fields(
		table.IntCol("configs", "Configs", count, "How many different launch configurations it had.",
			func(k *kernels.Kernel) int64 { return int64(len(k.Configs)) }),
	),
)

// configColumns takes words for the end of each column's definition.
func configColumns[T any](which string, config func(*T) kernels.Config) []table.Field[T] {
	return table.AllUnless(notRecorded,
		table.Col("grid", "Grid", text, "Blocks in the grid"+which+".",
			func(r *T) table.Value { return dimensions(config(r).Grid) }),
		table.Col("block", "Block", text, "Threads in a block"+which+".",
			func(r *T) table.Value { return dimensions(config(r).Block) }),
		table.Col("registers", "Regs", count, "Registers per thread"+which+".",
			func(r *T) table.Value { return known(config(r).Registers) }),
	)
}

func dimensions(xyz [3]int64) table.Value {
	if xyz[0] < 0 {
		return table.Null
	}
	return table.Str(fmt.Sprintf("%dx%dx%d", xyz[0], xyz[1], xyz[2]))
}

var kernelMerger = table.Merger[kernels.Kernel]{
	Key:    func(k *kernels.Kernel) string { return k.Name + "\x00" + labelKey(k.Range) },
	Add:    (*kernels.Kernel).Add,
	Before: func(a, b *kernels.Kernel) bool { return a.Durations.Sum > b.Durations.Sum },
	Settle: kernels.SetAll,
}

var kernelsTable = table.Define(
	table.Schema{
		Name:  "kernels",
		Title: "Kernels",
		Doc:   "A row per kernel name, the largest total first.",
		Brief: "name count total_ns share_pct median_ns p95_ns delay_ns grid block registers",
		Limit: 25,
	},
	kernelFields,
).Combining(kernelMerger)

var rangeKernelsTable = table.Define(
	table.Schema{
		Name:  "kernels",
		Title: "Kernels",
		Doc:   "With --by range: a row per innermost range and kernel name.",
		Brief: "range name count total_ns share_pct median_ns p95_ns delay_ns",
		Limit: 25,
	},
	rangeColumns("The innermost range that owns these launches.",
		func(k *kernels.Kernel) *trace.Label { return k.Range }),
	kernelFields,
).Combining(kernelMerger)

var launchesTable = table.Define(
	table.Schema{
		Name:  "kernels",
		Title: "Kernels",
		Doc:   "With --each: a row per kernel that ran, by start.",
		Brief: "pid* device* stream* start_ns call_ns queue_ns duration_ns name range?",
		Limit: 25,
	},
	opFields,
)
