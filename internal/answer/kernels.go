package answer

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/nsysq/nsysq/internal/analysis/kernels"
	"github.com/nsysq/nsysq/internal/analysis/sample"
	"github.com/nsysq/nsysq/internal/diag"
	"github.com/nsysq/nsysq/internal/model"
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
var KernelsTables = []*table.Schema{
	&kernelsTable.Schema, &rangeKernelsTable.Schema, &launchesTable.Schema,
	&classesTable.Schema, &rangeClassesTable.Schema,
}

// Needs implements [Question].
func (Kernels) Needs() session.Needs { return session.Needs{Parts: trace.OpDetails, Local: true} }

func (q Kernels) answer(c *session.Capture) (*table.Result, error) {
	t := q.tabulate(c.Model)
	if c.HasOps() {
		t.IfEmpty = "No kernel ran in what is selected."
	}
	result := &table.Result{Headline: headline(c), Tables: []*table.Table{t}, Warnings: diag.Warnings(c.Model)}
	if q.ByRange {
		result.Warnings.Add(diag.RangeWarnings(c.Model)...)
	}
	switch {
	case q.Each || t.Len == 0:
	case q.ByClass:
		result.Notes.Addf(diag.Method, "Classes, precision and tensor cores are read from the kernels' names.")
		result.Hints = []string{"--class 'REGEX=NAME' adds a class."}
		result.UsageHints = []string{
			"`nsysq kernels --columns name,class,decided_by` says which part of a name decided.",
		}
	default:
		result.Hints = []string{"Totals are sums, so kernels that overlap all count. " +
			"Grid, block and occupancy are of each kernel's most frequent launch."}
		result.UsageHints = []string{"--by class groups the kernels, and --columns all shows more."}
	}
	return result, nil
}

func (q Kernels) tabulate(m *model.Model) *table.Table {
	if q.Each {
		ops := kernels.Launches(m, q.Options)
		return launchesTable.Lazy(len(ops), opRows(m, ops, q.Naming, q.Classes))
	}
	rows := kernels.Summarise(m, q.Options)
	switch {
	case q.ByClass && q.ByRange:
		return rangeClassesTable.Of(rows)
	case q.ByClass:
		return classesTable.Of(rows)
	case q.ByRange:
		return rangeKernelsTable.Of(rows)
	}
	return kernelsTable.Of(rows)
}

// kernelTimeFields need only what every command loads.
var kernelTimeFields = slices.Concat(
	table.Fields(
		table.TextCol("name", "Kernel", "The kernel's name, in the form that --names chooses.",
			func(k *kernels.Kernel) string { return k.Name }).Names(),
		table.IntCol("count", "Count", count, "How often the kernel ran.",
			func(k *kernels.Kernel) int64 { return k.Durations.N }).Total(),
		table.IntCol("total_ns", "Total", nanos, "Sum of the kernel's durations.",
			func(k *kernels.Kernel) int64 { return k.Durations.Sum }).Total(),
		table.Col("share_pct", "Share", percent, "Its share of the sum of all kernels' durations.",
			func(k *kernels.Kernel) table.Value { return table.Share(k.Durations.Sum, k.All) }).
			Unless("a pattern leaves out kernels of combined exports"),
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
	configColumns(inUsualLaunch, func(k *kernels.Kernel) kernels.Config { return k.Usual().Config }),
	table.Fields(
		table.IntCol("configs", "Configs", count, "How many different launch configurations it had.",
			func(k *kernels.Kernel) int64 { return int64(len(k.Configs())) }),
	),
	readingColumns((*kernels.Kernel).Reading),
	fillColumns(inUsualLaunch, (*kernels.Kernel).Usual),
	table.Fields(
		table.Col("full_name", "Full name", text, "The kernel's name with all arguments.",
			func(k *kernels.Kernel) table.Value {
				if len(k.Members) > 1 {
					return table.Null
				}
				return table.Str(k.Costliest().Full)
			}).Names().OrNone("several"),
	),
)

const inUsualLaunch = ", in its most frequent launch configuration"

// fillColumns takes words as configColumns does.
func fillColumns[T any](which string, setting func(*T) kernels.Setting) []table.Field[T] {
	const undescribed = "the export does not describe the GPU or the launch"
	blocks := table.Col("blocks_per_sm", "Blocks/SM", number,
		"Blocks in the grid for each of the GPU's multiprocessors"+which+". Below 1, some get no work.",
		func(r *T) table.Value { return table.Float(setting(r).BlocksPerMultiprocessor()) }).Unless(undescribed)
	return append(table.Fields(blocks), table.Within(func(r *T) *kernels.Occupancy { return setting(r).Occupancy() },
		table.Col("occupancy_pct", "Occupancy", percent,
			"The share of a multiprocessor's warps that registers, shared memory and block size allow"+which+
				". It is an upper bound, and no measurement.",
			func(o *kernels.Occupancy) table.Value { return table.Float(100 * o.Share) }).Unless(undescribed),
		table.Col("occupancy_limit", "Limited by", text,
			"What holds the occupancy below 100%: registers, shared memory or block size.",
			func(o *kernels.Occupancy) table.Value { return table.StrOrNull(o.Limit) }).OrNone("-"),
	)...)
}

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
	// Every kernel of an export may come here, and Sprintf takes three times as long.
	text := strconv.AppendInt(make([]byte, 0, 32), xyz[0], 10)
	for _, size := range xyz[1:] {
		text = strconv.AppendInt(append(text, 'x'), size, 10)
	}
	return table.Str(string(text))
}

var kernelMerger = table.Merger[kernels.Kernel]{
	Key:    func(k *kernels.Kernel) string { return fmt.Sprintf("%#v", k.Key) + labelKey(k.Range) },
	Add:    (*kernels.Kernel).Add,
	Before: func(a, b *kernels.Kernel) bool { return a.Durations.Sum > b.Durations.Sum },
	Settle: kernels.Settle,
}

var kernelsTable = table.Define(
	table.Schema{
		Name:  "kernels",
		Title: "Kernels",
		Doc:   "A row per kernel name, the largest total first.",
		Brief: "name count total_ns share_pct median_ns grid block occupancy_pct?",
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
	kernelRangeFields,
	kernelFields,
).Combining(kernelMerger)

var kernelRangeFields = rangeColumns("The innermost range that owns these launches.",
	func(k *kernels.Kernel) *trace.Label { return k.Range })

var launchesTable = table.Define(
	table.Schema{
		Name:  "kernels",
		Title: "Kernels",
		Doc:   "With --each: a row per kernel that ran, by start.",
		Brief: "pid* device* stream* start_ns call_ns queue_ns duration_ns name range?",
		Limit: 25,
	},
	opFields,
	opClassFields,
	fillColumns("", func(r *opRow) kernels.Setting { return r.setting }),
)
