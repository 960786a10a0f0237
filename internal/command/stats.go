package command

import (
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/nsysq/nsysq/internal/analysis/nsysstats"
	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/command/flagtype"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/table"
	"github.com/nsysq/nsysq/trace"
)

// nsysReport is a report of `nsys stats`, whose column names are its headers.
type nsysReport struct {
	schema *table.Schema
	needs  Needs
	make   func(c *Capture) *table.Table
}

func nsysColumn[T any](name string, unit table.Unit, doc string, get func(*T) table.Value) table.Field[T] {
	return table.Col(name, strings.TrimSuffix(name, " (ns)"), unit, doc, get)
}

func nsysInt[T any](name string, unit table.Unit, doc string, get func(*T) int64) table.Field[T] {
	return nsysColumn(name, unit, doc, func(r *T) table.Value { return table.Int(get(r)) })
}

func nsysText[T any](name, doc string, get func(*T) string) table.Field[T] {
	return nsysColumn(name, text, doc, func(r *T) table.Value { return table.StrOrNull(get(r)) })
}

func nsysReal[T any](name string, unit table.Unit, decimals int, doc string, get func(*T) float64) table.Field[T] {
	f := nsysColumn(name, unit, doc, func(r *T) table.Value { return table.Float(get(r)) })
	f.Decimals = decimals
	return f
}

type sumRow struct {
	nsysstats.Sum
	pid, tid int64
}

// nsysSpread is the five statistics of a summary, of durations or of sizes.
func nsysSpread(prefix string, sizes bool) (fields []table.Field[sumRow]) {
	for i, name := range []string{"Avg", "Med", "Min", "Max", "StdDev"} {
		doc := [...]string{"The mean.", "The median.", "The least.", "The greatest.", "The standard deviation, dividing by n-1; 0 for one value."}[i]
		get := func(r *sumRow) float64 {
			switch {
			case name == "Avg":
				return r.Mean()
			case name != "StdDev":
				return r.Quantile([...]float64{1: 0.5, 0, 1}[i])
			case r.N < 2:
				return 0
			}
			return r.StdDev()
		}
		switch {
		case sizes:
			fields = append(fields, nsysReal(name+" (MB)", number, 3, doc, func(r *sumRow) float64 { return get(r) / 1e6 }))
		case name == "Min" || name == "Max":
			fields = append(fields, nsysInt(prefix+name+" (ns)", nanos, doc, func(r *sumRow) int64 { return int64(get(r)) }))
		default:
			fields = append(fields, nsysReal(prefix+name+" (ns)", nanos, 1, doc, get))
		}
	}
	return fields
}

func nsysTotal(name string) table.Field[sumRow] {
	return nsysInt(name, nanos, "A plain sum, in which nesting and overlap count twice.", func(r *sumRow) int64 { return r.Sum.Sum })
}

func nsysCount(name string) table.Field[sumRow] {
	return nsysInt(name, count, "How many there were.", func(r *sumRow) int64 { return r.N })
}

func nsysName(name string) table.Field[sumRow] {
	return nsysText(name, "The name; a range's is domain:name.", func(r *sumRow) string { return r.Name }).Names()
}

var nsysStyle = nsysText("Style", "PushPop or StartEnd.", func(r *sumRow) string { return r.Style })

// timeSummary is the columns that most summaries have, and then their own.
func timeSummary(counted string, last ...table.Field[sumRow]) []table.Field[sumRow] {
	return slices.Concat(table.Fields(
		nsysReal("Time (%)", percent, 1, "The row's share of the table's total.", func(r *sumRow) float64 { return 100 * float64(r.Sum.Sum) / float64(r.All) }),
		nsysTotal("Total Time (ns)"), nsysCount(counted)), nsysSpread("", false), last)
}

func summaryReport(name, doc string, needs Needs, sums func(*model.Model) []nsysstats.Sum, fields ...[]table.Field[sumRow]) nsysReport {
	def := table.Define(table.Schema{Name: name, Title: name, Doc: doc, Limit: 25}, fields...)
	return nsysReport{&def.Schema, needs, func(c *Capture) *table.Table {
		rows := sums(c.Model)
		return def.Lazy(len(rows), func(i int) sumRow {
			row := sumRow{Sum: rows[i]}
			if rows[i].Kernel != "" {
				row.pid, row.tid = c.IDs(rows[i].Thread)
			}
			return row
		})
	}}
}

func perInstance(name string, get func(*sumRow) int64) table.Field[sumRow] {
	return nsysReal(name, number, 1, "The mean over the instances.", func(r *sumRow) float64 { return float64(get(r)) / float64(r.N) })
}

var nsysReports = []nsysReport{
	summaryReport("cuda_api_sum", "CUDA calls by name.", Needs{},
		func(m *model.Model) []nsysstats.Sum { return nsysstats.Calls(m, m.Trace.Calls) }, timeSummary("Num Calls", nsysName("Name"))),
	summaryReport("osrt_sum", "OS calls by name.", Needs{Parts: trace.OSCalls},
		func(m *model.Model) []nsysstats.Sum { return nsysstats.Calls(m, m.Trace.OSCalls) }, timeSummary("Num Calls", nsysName("Name"))),
	summaryReport("cuda_gpu_kern_sum", "Kernels by full name.", Needs{Parts: trace.OpDetails},
		func(m *model.Model) []nsysstats.Sum { return nsysstats.Ops(m, false, trace.Kernel) }, timeSummary("Instances", nsysName("Name"))),
	summaryReport("cuda_gpu_mem_time_sum", "Copies and memsets by time.", Needs{},
		func(m *model.Model) []nsysstats.Sum { return nsysstats.Ops(m, false, trace.Memcpy, trace.Memset) }, timeSummary("Count", nsysName("Operation"))),
	summaryReport("cuda_gpu_mem_size_sum", "Copies and memsets by size.", Needs{},
		func(m *model.Model) []nsysstats.Sum { return nsysstats.Ops(m, true, trace.Memcpy, trace.Memset) },
		table.Fields(nsysReal("Total (MB)", number, 3, "Millions of bytes.", func(r *sumRow) float64 { return float64(r.Sum.Sum) / 1e6 }), nsysCount("Count")),
		nsysSpread("", true), table.Fields(nsysName("Operation"))),
	summaryReport("nvtx_sum", "Ranges by name: their time on the CPU.", Needs{AsNsys: true}, nsysstats.Ranges, timeSummary("Instances", nsysStyle, nsysName("Range"))),
	summaryReport("nvtx_kern_sum", "Kernels by the range and thread that launched them.", Needs{Parts: trace.OpDetails, AsNsys: true}, nsysstats.RangeKernels,
		table.Fields(nsysName("NVTX Range"), nsysStyle, nsysInt("PID", id, "The process.", func(r *sumRow) int64 { return r.pid }),
			nsysInt("TID", id, "The thread.", func(r *sumRow) int64 { return r.tid }),
			nsysInt("NVTX Inst", count, "Instances of the range that launched this kernel.", func(r *sumRow) int64 { return r.Instances }),
			nsysCount("Kern Inst"), nsysTotal("Total Time (ns)")), nsysSpread("", false),
		table.Fields(nsysText("Kernel Name", "The kernel's full name.", func(r *sumRow) string { return r.Kernel }).Names())),
	summaryReport("nvtx_gpu_proj_sum", "Ranges by name: their projection on the GPU, which includes its pauses.", Needs{AsNsys: true}, nsysstats.Projections,
		table.Fields(nsysName("Range"), nsysStyle, nsysTotal("Total Proj Time (ns)"),
			nsysInt("Total Range Time (ns)", nanos, "Sum of those instances' durations on the CPU.", func(r *sumRow) int64 { return r.RangeTime }), nsysCount("Range Instances")),
		nsysSpread("Proj ", false), table.Fields(nsysInt("Total GPU Ops", count, "Ops that the instances own.", func(r *sumRow) int64 { return r.Ops }),
			perInstance("Avg GPU Ops", func(r *sumRow) int64 { return r.Ops }), perInstance("Avg Range Lvl", func(r *sumRow) int64 { return r.Levels }),
			perInstance("Avg Num Child", func(r *sumRow) int64 { return r.Children }))),
	gpuTraceReport, launchTraceReport, projectionTraceReport,
}

var statsCommand = &Command{
	Name: "stats", Args: "[FILE] --report NAME", Short: "The reports of nsys stats, with the same CSV, where there is no nsys",
	Long: "These follow Nsight Systems' definitions, not nsysq's: totals are plain sums, names are not folded, and a range sees only its own thread. " +
		"Giving --fold or --scope changes that.",
	Example: "nsysq stats report.sqlite --report cuda_gpu_kern_sum --format csv",
	Tables: func() (schemas []*table.Schema) {
		for _, r := range nsysReports {
			schemas = append(schemas, r.schema)
			if r.schema == &gpuTraceTable.Schema {
				schemas = append(schemas, &oldGPUTraceTable.Schema)
			}
		}
		return schemas
	}(),
	PerCapture: func(flags *pflag.FlagSet) Analyser {
		var names []string
		for _, r := range nsysReports {
			names = append(names, r.schema.Name)
		}
		wanted := flags.StringSliceP("report", "r", nil, "the report's `NAME`, from the tables above; CSV and TSV print the first of several")
		flags.Lookup("report").Annotations = map[string][]string{flagtype.Choices: names}
		return Analyser{Needs: func() (needs Needs, err error) {
			if len(*wanted) == 0 {
				return needs, Usagef("name a report with --report: %s", strings.Join(names, ", "))
			}
			for _, name := range *wanted {
				if err := human.Choose("report", name, names); err != nil {
					return needs, UsageError{err}
				}
				own := nsysReports[slices.Index(names, name)].needs
				needs.Parts, needs.AsNsys = needs.Parts|own.Parts, needs.AsNsys || own.AsNsys
			}
			return needs, nil
		}, Analyse: func(c *Capture) (*table.Result, error) {
			result := &table.Result{Warnings: warningsOf(c.Warnings())}
			for _, name := range *wanted {
				if result.Table(name) != nil {
					continue
				}
				t := nsysReports[slices.Index(names, name)].make(c)
				t.IfEmpty, result.Tables = name+" has no rows.", append(result.Tables, t)
				t.AskedBy = "--report " + name
				if strings.HasPrefix(name, "nvtx") && len(*wanted) == 1 {
					result.Warnings = c.AllWarnings()
				} else if name == "osrt_sum" {
					result.Warnings = append(result.Warnings, missingCalls(c, true)...)
				}
			}
			aboutRanges := func(name string) bool { return strings.HasPrefix(name, "nvtx") }
			if !slices.ContainsFunc(*wanted, aboutRanges) && !flags.Changed("within") {
				result.Notes = NoEffect(flags, "only the nvtx reports are about ranges", ownershipFlags...)
			}
			return result, nil
		}}
	},
}
