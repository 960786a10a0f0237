package answer

import (
	"slices"

	"github.com/nsysq/nsysq/internal/analysis/nsysstats"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/session"
	"github.com/nsysq/nsysq/internal/symbol"
	"github.com/nsysq/nsysq/internal/table"
	"github.com/nsysq/nsysq/trace"
)

// This file has the reports of `nsys stats` that have a row per name.

type sumRow struct {
	nsysstats.Sum
	// thread is set only in a report by kernel and thread.
	thread threadID
	// shapes are the trace's.
	shapes []trace.Shape
}

func (r *sumRow) total() int64      { return r.Sum.Sum }
func (r *sumRow) least() float64    { return r.Quantile(0) }
func (r *sumRow) greatest() float64 { return r.Quantile(1) }

func (r *sumRow) stdDev() float64 {
	if r.N < 2 {
		return 0
	}
	return r.StdDev()
}

const (
	meanDoc     = "The mean."
	medianDoc   = "The median."
	leastDoc    = "The least."
	greatestDoc = "The greatest."
	stdDevDoc   = "The standard deviation, dividing by n-1; 0 for one value."
)

// timeSpread is the five statistics of some durations.
func timeSpread(prefix string) []table.Field[sumRow] {
	return table.Fields(
		nsysReal(prefix+"Avg (ns)", nanos, meanDoc, (*sumRow).Mean),
		nsysReal(prefix+"Med (ns)", nanos, medianDoc, (*sumRow).Median),
		nsysInt(prefix+"Min (ns)", nanos, leastDoc, func(r *sumRow) int64 { return int64(r.least()) }),
		nsysInt(prefix+"Max (ns)", nanos, greatestDoc, func(r *sumRow) int64 { return int64(r.greatest()) }),
		nsysReal(prefix+"StdDev (ns)", nanos, stdDevDoc, (*sumRow).stdDev),
	)
}

func totalColumn(name string) table.Field[sumRow] {
	return nsysInt(name, nanos, "A plain sum, in which nesting and overlap count twice.", (*sumRow).total)
}

func countColumn(name string) table.Field[sumRow] {
	return nsysInt(name, count, "How many there were.", func(r *sumRow) int64 { return r.N })
}

func nameColumn(name string) table.Field[sumRow] {
	return nsysText(name, "The name; a range's is domain:name.", func(r *sumRow) string { return r.Name }).Names()
}

func perInstanceColumn(name string, total func(*sumRow) int64) table.Field[sumRow] {
	return nsysReal(name, number, "The mean over the instances.",
		func(r *sumRow) float64 { return float64(total(r)) / float64(r.N) })
}

var styleColumn = nsysText("Style", "PushPop or StartEnd.", func(r *sumRow) string { return r.Style })

// timeSummary is the columns that most summaries have, and then their own.
func timeSummary(counted string, own ...table.Field[sumRow]) []table.Field[sumRow] {
	share := nsysReal("Time (%)", percent, "The row's share of the table's total.",
		func(r *sumRow) float64 { return 100 * float64(r.total()) / float64(r.All) })
	return slices.Concat(table.Fields(share, totalColumn("Total Time (ns)"), countColumn(counted)), timeSpread(""), own)
}

// summer gives the rows of a report. The naming is that of kernels.
type summer func(m *model.Model, naming symbol.Naming) *nsysstats.Sums

func sumsOfOps(options nsysstats.OpOptions, kinds ...trace.OpKind) summer {
	return func(m *model.Model, naming symbol.Naming) *nsysstats.Sums {
		chosen := options
		chosen.Kinds = kinds
		chosen.Naming = naming
		return nsysstats.Ops(m, chosen)
	}
}

func sumsOfRanges(style string) summer {
	return func(m *model.Model, _ symbol.Naming) *nsysstats.Sums { return nsysstats.Ranges(m, style) }
}

// sumReport declares one of these reports.
type sumReport struct {
	name, doc    string
	needs        session.Needs
	sums         summer
	fields       []table.Field[sumRow]
	namesKernels bool
}

func (r sumReport) define() *NsysReport {
	def := table.Define(nsysSchema(r.name, r.doc), r.fields)
	tabulate := func(m *model.Model, naming symbol.Naming) *table.Table {
		sums := r.sums(m, naming)
		return def.Lazy(sums.Len(), func(i int) sumRow {
			row := sumRow{Sum: sums.At(i), shapes: m.Trace.Shapes}
			if row.Kernel != "" {
				row.thread = threadIDOf(m.Facts, row.Thread)
			}
			return row
		})
	}
	return &NsysReport{schemas: []*table.Schema{&def.Schema}, needs: r.needs, make: tabulate, namesKernels: r.namesKernels}
}

var apiSumReport = sumReport{
	name:   "cuda_api_sum",
	doc:    "CUDA calls by name.",
	sums:   func(m *model.Model, _ symbol.Naming) *nsysstats.Sums { return nsysstats.Calls(m, m.Trace.Calls) },
	fields: timeSummary("Num Calls", nameColumn("Name")),
}.define()

var osSumReport = sumReport{
	name:   "osrt_sum",
	doc:    "OS calls by name.",
	needs:  session.Needs{Parts: trace.OSCalls},
	sums:   func(m *model.Model, _ symbol.Naming) *nsysstats.Sums { return nsysstats.Calls(m, m.Trace.OSCalls) },
	fields: timeSummary("Num Calls", nameColumn("Name")),
}.define()

var kernelSumReport = sumReport{
	name:         "cuda_gpu_kern_sum",
	doc:          "Kernels by full name.",
	needs:        session.Needs{Parts: trace.OpDetails},
	sums:         sumsOfOps(nsysstats.OpOptions{}, trace.Kernel),
	namesKernels: true,
	fields:       timeSummary("Instances", nameColumn("Name")),
}.define()

var launchSumReport = sumReport{
	name:  "cuda_gpu_kern_gb_sum",
	doc:   "Kernels by full name, grid and block.",
	needs: session.Needs{Parts: trace.OpDetails},
	sums:  sumsOfOps(nsysstats.OpOptions{ByLaunch: true}, trace.Kernel),
	fields: timeSummary("Instances",
		nsysText("GridXYZ", "Blocks in the grid.",
			func(r *sumRow) string { return nsysstats.Dimensions(r.shapes[r.Launch].Grid) }),
		nsysText("BlockXYZ", "Threads in a block.",
			func(r *sumRow) string { return nsysstats.Dimensions(r.shapes[r.Launch].Block) }),
		nameColumn("Name"),
	),
	namesKernels: true,
}.define()

var categoryColumn = nsysText("Category", "CUDA_KERNEL, MEMORY_OPER or CUDA_API.",
	func(r *sumRow) string { return r.Category.String() })

var gpuSumReport = sumReport{
	name:         "cuda_gpu_sum",
	doc:          "Kernels, copies and memsets in one table.",
	needs:        session.Needs{Parts: trace.FullNames},
	sums:         sumsOfOps(nsysstats.OpOptions{}, trace.Kernel, trace.Memcpy, trace.Memset),
	fields:       timeSummary("Instances", categoryColumn, nameColumn("Operation")),
	namesKernels: true,
}.define()

var apiAndGPUSumReport = sumReport{
	name:         "cuda_api_gpu_sum",
	doc:          "CUDA calls, kernels, copies and memsets in one table.",
	needs:        session.Needs{Parts: trace.FullNames},
	sums:         sumsOfOps(nsysstats.OpOptions{WithCalls: true}, trace.Kernel, trace.Memcpy, trace.Memset),
	fields:       timeSummary("Instances", categoryColumn, nameColumn("Operation")),
	namesKernels: true,
}.define()

var memoryTimeReport = sumReport{
	name:   "cuda_gpu_mem_time_sum",
	doc:    "Copies and memsets by time.",
	sums:   sumsOfOps(nsysstats.OpOptions{}, trace.Memcpy, trace.Memset),
	fields: timeSummary("Count", nameColumn("Operation")),
}.define()

var memorySizeReport = sumReport{
	name: "cuda_gpu_mem_size_sum",
	doc:  "Copies and memsets by size.",
	sums: sumsOfOps(nsysstats.OpOptions{Sizes: true}, trace.Memcpy, trace.Memset),
	fields: table.Fields(
		nsysMegabytes("Total (MB)", "Millions of bytes.", func(r *sumRow) float64 { return float64(r.total()) }),
		countColumn("Count"),
		nsysMegabytes("Avg (MB)", meanDoc, (*sumRow).Mean),
		nsysMegabytes("Med (MB)", medianDoc, (*sumRow).Median),
		nsysMegabytes("Min (MB)", leastDoc, (*sumRow).least),
		nsysMegabytes("Max (MB)", greatestDoc, (*sumRow).greatest),
		nsysMegabytes("StdDev (MB)", stdDevDoc, (*sumRow).stdDev),
		nameColumn("Operation"),
	),
}.define()

var rangeSumReport = sumReport{
	name:   "nvtx_sum",
	doc:    "Ranges by name: their time on the CPU.",
	needs:  session.Needs{AsNsys: true},
	sums:   sumsOfRanges(""),
	fields: timeSummary("Instances", styleColumn, nameColumn("Range")),
}.define()

var pushPopSumReport = sumReport{
	name:   "nvtx_pushpop_sum",
	doc:    "Push/pop ranges by name.",
	needs:  session.Needs{AsNsys: true},
	sums:   sumsOfRanges(nsysstats.PushPop),
	fields: timeSummary("Instances", nameColumn("Range")),
}.define()

var startEndSumReport = sumReport{
	name:   "nvtx_startend_sum",
	doc:    "Start/end ranges by name.",
	needs:  session.Needs{AsNsys: true},
	sums:   sumsOfRanges(nsysstats.StartEnd),
	fields: timeSummary("Instances", nameColumn("Range")),
}.define()

var rangeKernelsReport = sumReport{
	name:         "nvtx_kern_sum",
	doc:          "Kernels by the range and thread that launched them.",
	needs:        session.Needs{Parts: trace.OpDetails, AsNsys: true},
	sums:         nsysstats.RangeKernels,
	namesKernels: true,
	fields: slices.Concat(
		table.Fields(
			nameColumn("NVTX Range"),
			styleColumn,
			nsysInt("PID", id, "The process.", func(r *sumRow) int64 { return r.thread.pid }),
			nsysInt("TID", id, "The thread.", func(r *sumRow) int64 { return r.thread.tid }),
			nsysInt("NVTX Inst", count, "Instances of the range that launched this kernel.",
				func(r *sumRow) int64 { return r.Instances }),
			countColumn("Kern Inst"),
			totalColumn("Total Time (ns)"),
		),
		timeSpread(""),
		table.Fields(
			nsysText("Kernel Name", "The kernel's full name.", func(r *sumRow) string { return r.Kernel }).Names(),
		),
	),
}.define()

var projectionSumReport = sumReport{
	name:  "nvtx_gpu_proj_sum",
	doc:   "Ranges by name: their projection on the GPU, which includes its pauses.",
	needs: session.Needs{AsNsys: true},
	sums:  func(m *model.Model, _ symbol.Naming) *nsysstats.Sums { return nsysstats.Projections(m) },
	fields: slices.Concat(
		table.Fields(
			nameColumn("Range"),
			styleColumn,
			totalColumn("Total Proj Time (ns)"),
			nsysInt("Total Range Time (ns)", nanos, "Sum of those instances' durations on the CPU.",
				func(r *sumRow) int64 { return r.RangeTime }),
			countColumn("Range Instances"),
		),
		timeSpread("Proj "),
		table.Fields(
			nsysInt("Total GPU Ops", count, "Ops that the instances own.", func(r *sumRow) int64 { return r.Ops }),
			perInstanceColumn("Avg GPU Ops", func(r *sumRow) int64 { return r.Ops }),
			perInstanceColumn("Avg Range Lvl", func(r *sumRow) int64 { return r.Levels }),
			perInstanceColumn("Avg Num Child", func(r *sumRow) int64 { return r.Children }),
		),
	),
}.define()
