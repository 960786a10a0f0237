package answer

import (
	"slices"
	"strings"

	"github.com/nsysq/nsysq/internal/analysis/classes"
	"github.com/nsysq/nsysq/internal/analysis/kernels"
	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/table"
)

// readingColumns are what a kernel's name says.
func readingColumns[T any](reading func(*T) classes.Reading) []table.Field[T] {
	const untold = "the name does not tell, or the kernels of the row differ"
	return table.Fields(
		table.Col("class", "Class", text,
			"What the kernel does, by its name: gemm (matrix products), convolution, attention, normalisation, softmax, "+
				"reduction, elementwise, copy, indexing, optimiser, communication, embedding, loss, pooling, "+
				"sort, scan, random, solver, sparse, fft, other, or one from `nsysq kernels --class`.",
			func(r *T) table.Value { return table.StrOrNull(reading(r).Class) }).Names().OrNone("-"),
		table.Col("precision", "Precision", text,
			"The type that it computes in, by its name: fp64, fp32, tf32, fp16, bf16, fp8 or int8.",
			func(r *T) table.Value { return table.StrOrNull(reading(r).Precision) }).Unless(untold),
		table.Col("tensor_cores", "Tensor cores", flag, "Whether it uses tensor cores, by its name.",
			func(r *T) table.Value { return usesTensorCores(reading(r).Cores) }).Unless(untold),
		table.Col("decided_by", "Decided by", text, "The parts of the name that gave the class, cores and precision.",
			func(r *T) table.Value { return table.StrOrNull(reading(r).Evidence) }).Names().OrNone("-"),
	)
}

func usesTensorCores(cores classes.Cores) table.Value {
	if cores == classes.Untold {
		return table.Null
	}
	return table.Bool(cores == classes.Tensor)
}

var classFields = slices.Concat(
	pick(kernelFields, "class", "precision", "tensor_cores"),
	pick(kernelFields, "count", "total_ns", "share_pct", "mean_ns", "median_ns", "p95_ns", "min_ns", "max_ns"),
	table.Fields(
		table.IntCol("kernels", "Kernels", count, "How many different kernels the class holds.",
			func(k *kernels.Kernel) int64 { return int64(len(k.Members)) }),
		table.TextCol("top_kernel", "Costliest", "The one of them with the largest total.",
			func(k *kernels.Kernel) string { return k.Name }).Names(),
	),
)

const classBrief = "class precision tensor_cores count total_ns share_pct"

var classesTable = table.Define(
	table.Schema{
		Name:  "kernels",
		Title: "Kernels by class",
		Doc:   "With --by class: a row per class, precision and use of tensor cores, the largest total first.",
		Brief: classBrief + " top_kernel",
		Limit: 25,
	},
	classFields,
).Combining(kernelMerger)

var rangeClassesTable = table.Define(
	table.Schema{
		Name:  "kernels",
		Title: "Kernels by class",
		Doc:   "With --by class,range: those rows for each innermost range.",
		Brief: "range " + classBrief,
		Limit: 25,
	},
	kernelRangeFields,
	classFields,
).Combining(kernelMerger)

var summaryClassesTable = table.Define(
	table.Schema{
		Name:  "classes",
		Title: "Kernels by class",
		Doc:   "A row per class, precision and use of tensor cores, the largest total first.",
		Brief: classBrief + " top_kernel",
	},
	classFields,
).Combining(kernelMerger)

// mixLead names the largest classes.
// It is empty if the names say little, or if most of the work is in whole graphs, whose kernels are unseen.
func mixLead(rows []kernels.Kernel, graphTime int64) []string {
	const shown, leastPart = 3, 20
	mix := kernels.Mix(rows)
	named := func(part kernels.Portion) bool {
		return part.Class != classes.Other && leastPart*part.Time >= rows[0].All
	}
	if !slices.ContainsFunc(mix, named) || graphTime > rows[0].All {
		return nil
	}
	var parts []string
	for _, part := range mix[:min(len(mix), shown)] {
		parts = append(parts, human.Share(part.Time, rows[0].All)+" "+human.Clip(part.String()))
	}
	return []string{"Kernel time: " + strings.Join(parts, " · ")}
}
