package command

import (
	"maps"
	"slices"

	"github.com/spf13/pflag"

	"github.com/nsysq/nsysq/internal/analysis/kernels"
	"github.com/nsysq/nsysq/internal/analysis/sample"
	"github.com/nsysq/nsysq/internal/command/flagtype"
	"github.com/nsysq/nsysq/internal/table"
	"github.com/nsysq/nsysq/trace"
)

type kernelRow struct {
	kernels.Kernel
	all int64
}

// spreadColumns describe the durations of something.
func spreadColumns[T any](what string, of func(*T) *sample.Sample) []table.Field[T] {
	quantile := func(name, title, doc string, q float64) table.Field[sample.Sample] {
		return table.Col(name, title, nanos, doc+" of "+what+".", func(s *sample.Sample) table.Value { return table.Round(s.Quantile(q)) })
	}
	return table.Within(of,
		table.Col("mean_ns", "Mean", nanos, "The mean of "+what+".", func(s *sample.Sample) table.Value { return table.Round(s.Mean()) }),
		quantile("median_ns", "Median", "The median", 0.5), quantile("p95_ns", "p95", "The 95th percentile", 0.95),
		quantile("min_ns", "Min", "The least", 0), quantile("max_ns", "Max", "The greatest", 1))
}

var kernelFields = slices.Concat(table.Fields(
	table.TextCol("name", "Kernel", "The kernel's name, in the form that `nsysq kernels --names` chooses.", func(k *kernelRow) string { return k.Name }).Names(),
	table.IntCol("count", "Count", count, "How often the kernel ran.", func(k *kernelRow) int64 { return k.Durations.N }),
	table.IntCol("total_ns", "Total", nanos, "Sum of the kernel's durations.", func(k *kernelRow) int64 { return k.Durations.Sum }),
	table.Col("share_pct", "Share", percent, "Its share of the sum of all kernels' durations.", func(k *kernelRow) table.Value { return table.Share(k.Durations.Sum, k.all) })),
	spreadColumns("the kernel's durations", func(k *kernelRow) *sample.Sample { return &k.Durations }), table.Fields(
		table.Col("delay_ns", "Delay", nanos, "The median time from the start of the launch call to the start of the kernel. A long one means that the CPU ran ahead.",
			func(k *kernelRow) table.Value { return table.Round(k.Delays.Median()) }).Unless(noLaunch)),
	configColumns(", in its most frequent launch configuration", func(k *kernelRow) kernels.Config { return k.Usual() }),
	table.Fields(table.IntCol("configs", "Configs", count, "How many different launch configurations it had.", func(k *kernelRow) int64 { return int64(len(k.Configs)) })))

func shareKernels(rows []kernelRow) []kernelRow {
	shareOut(rows, func(k *kernelRow) (*int64, *int64) { return &k.Durations.Sum, &k.all })
	return rows
}

var kernelMerger = table.Merger[kernelRow]{Key: func(k *kernelRow) string { return k.Name + "\x00" + labelKey(k.Range) }, Add: func(into, k *kernelRow) {
	into.Durations, into.Delays, into.Configs = into.Durations.Merge(k.Durations), into.Delays.Merge(k.Delays), maps.Clone(into.Configs)
	for config, n := range k.Configs {
		into.Configs[config] += n
	}
}, Before: func(a, b *kernelRow) bool { return a.Durations.Sum > b.Durations.Sum }, Settle: shareKernels}

var (
	kernelsTable = table.Define(table.Schema{Name: "kernels", Title: "Kernels", Doc: "A row per kernel name, the largest total first.", Limit: 25,
		Brief: "name count total_ns share_pct median_ns p95_ns delay_ns grid block registers"}, kernelFields).Combining(kernelMerger)
	rangeKernelsTable = table.Define(table.Schema{Name: "kernels", Title: "Kernels", Doc: "With --by range: a row per innermost range and kernel name.", Limit: 25,
		Brief: "range name count total_ns share_pct median_ns p95_ns delay_ns"},
		rangeColumns("The innermost range that owns these launches.", func(k *kernelRow) *trace.Label { return k.Range }), kernelFields).Combining(kernelMerger)
	launchesTable = table.Define(table.Schema{Name: "kernels", Title: "Kernels", Doc: "With --each: a row per kernel that ran, by start.", Limit: 25,
		Brief: "pid* device* stream* start_ns call_ns queue_ns duration_ns name range?"}, opFields)
)

var kernelsCommand = &Command{
	Name: "kernels", Args: "[FILE...]", Several: true, Short: "Time, spread and launch configuration of each kernel",
	Example: "nsysq kernels report.sqlite\nnsysq kernels --by range --names base\nnsysq kernels --each --within backward -o launches.csv",
	Tables:  []*table.Schema{&kernelsTable.Schema, &rangeKernelsTable.Schema, &launchesTable.Schema},
	PerCapture: func(flags *pflag.FlagSet) Analyser {
		by := flagtype.Choice(flags, "by", "", "also tell kernels apart by their innermost owner", "range")
		each := flags.Bool("each", false, "a row per launch: call, queue and kernel time, with the owning range")
		naming := namesFlag(flags)
		pattern := flagtype.Regexp(flags, "name", "only the kernels whose name matches")
		return Analyser{Needs: needing(trace.OpDetails), Analyse: func(c *Capture) (*table.Result, error) {
			names := kernels.Names(c.Trace, naming.Is)
			dropped := func(name string) bool { return pattern.Is != nil && !pattern.Is.MatchString(name) }
			result := &table.Result{Headline: c.headline(), Warnings: warningsOf(c.Warnings())}
			var t *table.Table
			if *each {
				unwanted := make([]bool, len(names))
				for i, name := range names {
					unwanted[i] = dropped(name)
				}
				ops := slices.DeleteFunc(c.SelectedOps(trace.Kernel), func(i int32) bool { return unwanted[c.Trace.Ops[i].Shape] })
				t = launchesTable.Lazy(len(ops), opRows(c, ops, names))
			} else {
				rows := slices.DeleteFunc(kernelRows(c, names, by.Given), func(k kernelRow) bool { return dropped(k.Name) })
				if t = kernelsTable.Of(rows); by.Given {
					t = rangeKernelsTable.Of(rows)
				}
				if len(rows) > 0 {
					result.Hints = []string{"Totals are sums, so kernels that overlap all count. Grid and block are each kernel's most frequent; --columns all shows more."}
				}
			}
			if by.Given {
				result.Warnings = c.AllWarnings()
			}
			if result.Tables = []*table.Table{t}; c.HasOps() {
				t.IfEmpty = "No kernel ran in what is selected."
			}
			return result, nil
		}}
	},
}

func namesFlag(flags *pflag.FlagSet) *flagtype.Value[string] {
	return flagtype.Choice(flags, "names", "short", "kernel names: bare, with namespaces, or with all arguments", kernels.Namings...)
}

func kernelRows(c *Capture, names []string, byRange bool) (rows []kernelRow) {
	for _, k := range kernels.Summarise(c.Model, names, byRange) {
		rows = append(rows, kernelRow{Kernel: k})
	}
	return shareKernels(rows)
}
