package command

import (
	"slices"

	"github.com/spf13/pflag"

	"github.com/nsysq/nsysq/internal/analysis/util"
	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/command/flagtype"
	"github.com/nsysq/nsysq/internal/table"
)

type utilRow struct {
	util.Usage
	id gpuID
}

func usageColumns[T any](of func(*T) *util.Usage) []table.Field[T] {
	pair := func(name, share, title, what string, get func(*util.Usage) int64) []table.Field[util.Usage] {
		return table.Fields(table.IntCol(name, title, nanos, "Time in which the GPU ran "+what+": a union, not a sum.", get),
			table.Col(share, title+" share", percent, "Share of the observed time in which the GPU ran "+what+".", func(u *util.Usage) table.Value { return table.Share(get(u), u.Observed) }))
	}
	return table.Within(of, slices.Concat(table.Fields(
		table.IntCol("observed_ns", "Observed", nanos, "The selected time between the GPU's first and last op.", func(u *util.Usage) int64 { return u.Observed }),
		table.IntCol("idle_ns", "Idle", nanos, "The observed time in which the GPU ran nothing.", func(u *util.Usage) int64 { return u.Observed - u.Busy })),
		pair("busy_ns", "busy_pct", "Busy", "any op", func(u *util.Usage) int64 { return u.Busy }),
		pair("kernel_busy_ns", "kernel_pct", "Kernel", "a kernel", func(u *util.Usage) int64 { return u.Kernel }),
		pair("copy_busy_ns", "copy_pct", "Copy", "a copy", func(u *util.Usage) int64 { return u.Copy }),
		pair("graph_busy_ns", "graph_pct", "Graph", "a CUDA graph that was traced whole", func(u *util.Usage) int64 { return u.Graph }))...)
}

var utilFields = slices.Concat(gpuColumns(func(r *utilRow) gpuID { return r.id }), table.Fields(
	table.IntCol("start_ns", "Start", instant, "When the observed time begins.", func(r *utilRow) int64 { return r.Start }),
	table.IntCol("end_ns", "End", instant, "When it ends.", func(r *utilRow) int64 { return r.End })),
	usageColumns(func(r *utilRow) *util.Usage { return &r.Usage }))

var (
	utilTable = table.Define(table.Schema{Name: "gpus", Title: "Utilisation", Doc: "A row per GPU, from its first op to its last.",
		Brief: "pid* device observed_ns kernel_pct copy_pct graph_pct? busy_pct idle_ns"}, utilFields)
	windowsTable = table.Define(table.Schema{Name: "windows", Title: "Over time", Doc: "With --window or --windows: a row per GPU and window.", Limit: 40,
		Brief: "pid* device* start_ns kernel_pct copy_pct graph_pct? busy_pct"}, utilFields)
)

const mostWindows = 100_000_000

var utilCommand = &Command{
	Name: "util", Args: "[FILE]", Short: "Share of the time in which the GPU ran kernels, copies, or anything",
	Long:    "Each share is a union over all streams, so none exceeds 100%. Kernels and copies overlap, so their shares do not add up to the busy share.",
	Example: "nsysq util report.sqlite\nnsysq util --window 100ms",
	Tables:  []*table.Schema{&utilTable.Schema, &windowsTable.Schema},
	PerCapture: func(flags *pflag.FlagSet) Analyser {
		width := flagtype.Duration(flags, "window", "", "also measure in windows of this length")
		parts := flagtype.Count(flags, "windows", "", "or in this many windows", 1, mostWindows)
		return Analyser{Needs: func() (Needs, error) {
			if width.Given && width.Is == 0 {
				return Needs{}, Usagef("--window must be longer than 0, such as 100ms")
			}
			return Needs{}, nil
		}, Analyse: func(c *Capture) (*table.Result, error) { return answerUtil(c, width.Is, int64(parts.Is)) }}
	},
}

func answerUtil(c *Capture, width, parts int64) (*table.Result, error) {
	gpus := util.GPUs(c.Model)
	result := &table.Result{Headline: c.headline(human.Plural(len(gpus), "GPU")), Warnings: warningsOf(c.Warnings())}
	var rows []utilRow
	copyBound, extent := false, interval.Nothing
	for i := range gpus {
		u := gpus[i].In(interval.Always)
		extent = extent.Hull(u.Span)
		rows, copyBound = append(rows, utilRow{Usage: u, id: c.gpuID(gpus[i].Index)}), copyBound || u.Kernel+u.Graph < u.Busy/2
	}
	result.Tables = []*table.Table{utilTable.Of(rows)}
	result.Tables[0].Footnotes = graphFootnote
	if width == 0 && parts > 0 {
		width = max((extent.Len()+parts-1)/parts, 1)
	}
	if width > 0 {
		windows := util.NewWindows(gpus, width)
		if windows.Len() > mostWindows {
			return nil, Usagef("--window %s makes %s windows; choose a longer one", human.Setting(width), human.Count(windows.Len()))
		}
		result.Main, result.Tables = windowsTable.Name, append(result.Tables, windowsTable.Lazy(int(windows.Len()), func(i int) utilRow {
			gpu, u := windows.At(int64(i))
			return utilRow{Usage: u, id: c.gpuID(gpu)}
		}))
	}
	if copyBound && c.BlindSpots(c.GPUs()...).MayHideWork() {
		result.Lead = []string{"The recorded work is mostly copies, but some work left no record and may have been kernels."}
	} else if copyBound {
		result.Lead = []string{"The GPU is busy mostly with copies, not kernels. That is how nvidia-smi can show a load where Nsight Systems shows almost no kernel."}
	}
	if c.HasOps() {
		result.Hints = []string{"nvidia-smi samples whether the GPU is active at all, for all processes together, and copies can count: compare it with the busy share, " +
			"not the kernel share. No share says how much of the GPU a kernel fills."}
	}
	return result, nil
}

func graphFootnote(r table.Row) []string {
	if r.Get("graph_busy_ns").Int > 0 {
		return []string{"The kernel and copy shares leave out what ran inside CUDA graphs that were traced whole."}
	}
	return nil
}
