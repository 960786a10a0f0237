package answer

import (
	"slices"

	"github.com/nsysq/nsysq/internal/analysis/util"
	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/diag"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/model/quality"
	"github.com/nsysq/nsysq/internal/session"
	"github.com/nsysq/nsysq/internal/table"
)

// Util asks in how much of the time each GPU ran something.
type Util struct {
	util.Options
	// MergeProcesses treats the processes on one physical GPU as one.
	MergeProcesses bool
}

// UtilTables are those that Util can answer with.
var UtilTables = []*table.Schema{&utilTable.Schema, &windowsTable.Schema}

// MostWindows is the most rows that table windows may have.
const MostWindows = 100_000_000

// Needs implements [Question].
func (Util) Needs() session.Needs { return session.Needs{Local: true} }

func (q Util) answer(c *session.Capture) (*table.Result, error) {
	gpus := util.GPUs(c.Model, model.MergeIf(q.MergeProcesses))
	var rows []utilRow
	for i := range gpus {
		rows = append(rows, utilRow{gpus[i].In(interval.Always), groupID(c.Facts, gpus[i].Members)})
	}
	whole := utilTable.Of(rows)
	whole.Footnotes = graphFootnote
	result := &table.Result{
		Headline: headline(c, countGPUs(c.Model)),
		Lead:     utilLead(c.Model, rows),
		Tables:   []*table.Table{whole},
		Warnings: afterMerging(c.Model, diag.Warnings(c.Model), q.MergeProcesses),
	}
	if !q.MergeProcesses {
		result.Lead = append(sharingLead(c.Model), result.Lead...)
	}
	if width := q.Width(gpus); width > 0 {
		windows, err := tabulateWindows(c.Model, gpus, width)
		if err != nil {
			return nil, err
		}
		result.Tables = append(result.Tables, windows)
		result.Main = windows.Name
	}
	if c.HasOps() {
		result.Hints = []string{"nvidia-smi samples whether the GPU is active at all, for all processes together, " +
			"and copies can count: compare it with the busy share, not the kernel share. " +
			"No share says how much of the GPU a kernel fills."}
	}
	return result, nil
}

func tabulateWindows(m *model.Model, gpus []util.GPU, width int64) (*table.Table, error) {
	windows := util.NewWindows(gpus, width)
	if windows.Len() > MostWindows {
		return nil, diag.Usagef("--window %s makes %s windows; choose a longer one",
			human.Setting(width), human.Count(windows.Len()))
	}
	return windowsTable.Lazy(int(windows.Len()), func(i int) utilRow {
		gpu, usage := windows.At(int64(i))
		return utilRow{usage, groupID(m.Facts, gpu.Members)}
	}), nil
}

func utilLead(m *model.Model, rows []utilRow) []string {
	if !slices.ContainsFunc(rows, func(r utilRow) bool { return r.MostlyCopies() }) {
		return nil
	}
	if quality.BlindSpotsOf(m, m.GPUs()...).MayHideWork() {
		return []string{"The recorded work is mostly copies, but some work left no record and may have been kernels."}
	}
	return []string{"The GPU is busy mostly with copies, not kernels. " +
		"That is how nvidia-smi can show a load where Nsight Systems shows almost no kernel."}
}

func graphFootnote(r table.Row) []table.Footnote {
	if r.Get("graph_busy_ns").Int > 0 {
		return []table.Footnote{
			{Text: "The kernel and copy shares leave out what ran inside CUDA graphs that were traced whole."},
		}
	}
	return nil
}

type utilRow struct {
	util.Usage
	gpu gpuID
}

var usageFields = slices.Concat(
	table.Fields(
		table.IntCol("observed_ns", "Observed", nanos, "The selected time between the GPU's first and last op.",
			func(u *util.Usage) int64 { return u.Observed }),
		table.IntCol("idle_ns", "Idle", nanos, "The observed time in which the GPU ran nothing.",
			func(u *util.Usage) int64 { return u.Observed - u.Busy }),
	),
	timeAndShare("busy_ns", "busy_pct", "Busy", "any op", func(u *util.Usage) int64 { return u.Busy }),
	timeAndShare("kernel_busy_ns", "kernel_pct", "Kernel", "a kernel", func(u *util.Usage) int64 { return u.Kernel }),
	timeAndShare("copy_busy_ns", "copy_pct", "Copy", "a copy", func(u *util.Usage) int64 { return u.Copy }),
	timeAndShare("graph_busy_ns", "graph_pct", "Graph", "a CUDA graph that was traced whole",
		func(u *util.Usage) int64 { return u.Graph }),
)

func timeAndShare(time, share, title, what string, get func(*util.Usage) int64) []table.Field[util.Usage] {
	return table.Fields(
		table.IntCol(time, title, nanos, "Time in which the GPU ran "+what+": a union, not a sum.", get),
		table.Col(share, title+" share", percent, "Share of the observed time in which the GPU ran "+what+".",
			func(u *util.Usage) table.Value { return table.Share(get(u), u.Observed) }),
	)
}

var utilFields = slices.Concat(
	gpuColumns(func(r *utilRow) gpuID { return r.gpu }),
	table.Fields(
		table.IntCol("start_ns", "Start", instant, "When the observed time begins.",
			func(r *utilRow) int64 { return r.Start }),
		table.IntCol("end_ns", "End", instant, "When it ends.",
			func(r *utilRow) int64 { return r.End }),
	),
	table.Within(func(r *utilRow) *util.Usage { return &r.Usage }, usageFields...),
)

var utilTable = table.Define(
	table.Schema{
		Name:  "gpus",
		Title: "Utilisation",
		Doc:   "A row per GPU, from its first op to its last.",
		Brief: "pid* device observed_ns kernel_pct copy_pct graph_pct? busy_pct idle_ns",
	},
	utilFields,
)

var windowsTable = table.Define(
	table.Schema{
		Name:  "windows",
		Title: "Over time",
		Doc:   "With --window or --windows: a row per GPU and window.",
		Brief: "pid* device* start_ns kernel_pct copy_pct graph_pct? busy_pct",
		Limit: 40,
	},
	utilFields,
)
