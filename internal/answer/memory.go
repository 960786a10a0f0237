package answer

import (
	"slices"

	"github.com/nsysq/nsysq/internal/analysis/memory"
	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/diag"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/model/quality"
	"github.com/nsysq/nsysq/internal/session"
	"github.com/nsysq/nsysq/internal/table"
	"github.com/nsysq/nsysq/trace"
)

// Memory asks how much memory was allocated, and what was never freed.
type Memory struct{}

// MemoryTables are those that Memory answers with.
var MemoryTables = []*table.Schema{&peaksTable.Schema, &memoryRangesTable.Schema, &unfreedTable.Schema}

// Needs implements [Question].
func (Memory) Needs() session.Needs { return session.Needs{Parts: trace.Allocations} }

func (Memory) answer(c *session.Capture) (*table.Result, error) {
	use := memory.Follow(c.Model)
	peaks := peaksTable.Of(peakRows(c.Model, use))
	var leaks []leakRow
	for _, leak := range use.Leaks() {
		leaks = append(leaks, leakRow{leak, c.PID(leak.Process)})
	}
	unfreed := unfreedTable.Of(leaks)
	result := &table.Result{
		Headline: headline(c),
		Tables:   []*table.Table{peaks, memoryRangesTable.Of(use.Ranges()), unfreed},
		Warnings: memoryWarnings(c.Trace, use),
	}
	if len(c.Trace.Allocations) > 0 {
		unfreed.IfEmpty = nothingUnfreed(c.Model, use)
		result.Hints = []string{"These are CUDA's allocations. " +
			"A framework's caching allocator keeps its tensors inside them, and seldom frees them."}
	}
	return result, nil
}

// peakRows gives each GPU a row of unknowns if allocations were not traced.
func peakRows(m *model.Model, use *memory.Timeline) []peakRow {
	var rows []peakRow
	if len(m.Trace.Allocations) == 0 {
		for _, gpu := range m.GPUs() {
			rows = append(rows, peakRow{gpu: gpuIDOf(m.Facts, gpu)})
		}
	}
	for _, pool := range use.Pools {
		bytes, time := use.Peak(pool)
		rows = append(rows, peakRow{
			gpu:  gpuID{m.PID(pool.Process), pool.Device},
			peak: &poolPeak{Pool: pool, bytes: bytes, time: time},
		})
	}
	return rows
}

// nothingUnfreed speaks only of what the tables cover.
func nothingUnfreed(m *model.Model, use *memory.Timeline) string {
	switch {
	case !slices.ContainsFunc(use.Pools, func(p *memory.Pool) bool { return p.Allocations > 0 }):
		return "No allocation was made in what is selected."
	case m.Narrowed:
		return "No allocation that was made in the selection is left at the capture's end; others may be."
	}
	return "All that was allocated was freed."
}

func memoryWarnings(t *trace.Trace, use *memory.Timeline) diag.List {
	warnings := slices.Concat(diag.UnreadWarnings(t), diag.SizeWarnings(t))
	if len(t.Allocations) == 0 && t.BadSizes == 0 {
		cure := diag.CureFor(t, quality.AllocationData, "Capture with: nsys profile --cuda-memory-usage=true")
		warnings.Addf(diag.NoMemoryData, "No allocation event was read, so memory use is unknown, not zero. %s", cure)
	}
	if use.Untracked > 0 {
		warnings.Addf(diag.UntrackedFrees, "%s released memory from before the capture, so the peaks are too low. "+
			"Start the capture before the allocations.", human.Plural(use.Untracked, "free"))
	}
	var reserved int64
	for _, pool := range use.Pools {
		reserved = max(reserved, pool.Reserved)
	}
	if reserved > 0 {
		warnings.Addf(diag.MemoryPool, "Some allocations came from a cudaMallocAsync pool of up to %s. "+
			"The peaks count what was allocated from it, and the GPU held the whole pool: see column pool_bytes.",
			human.Bytes(reserved))
	}
	return warnings
}

type peakRow struct {
	gpu gpuID
	// peak is nil if allocations were not traced.
	peak *poolPeak
}

type poolPeak struct {
	*memory.Pool
	bytes, time int64
}

var peaksTable = table.Define(
	table.Schema{
		Name:  "peaks",
		Title: "Peak memory",
		Doc:   "A row per GPU and kind of memory.",
		Brief: "pid* device kind peak_bytes peak_ns allocations frees unfreed_bytes pool_bytes?",
	},
	gpuColumns(func(r *peakRow) gpuID { return r.gpu }),
	table.Within(func(r *peakRow) *poolPeak { return r.peak }, poolFields...),
)

var poolFields = append(
	table.AllUnless(noAllocations,
		table.TextCol("kind", "Kind", "The kind of memory. Only device, which includes arrays, is the GPU's own.",
			func(p *poolPeak) string { return p.Kind.String() }),
		table.IntCol("peak_bytes", "Peak", size, "The most bytes that were allocated at one time.",
			func(p *poolPeak) int64 { return p.bytes }),
		table.Col("peak_ns", "Reached", instant, "When the peak was first reached.",
			func(p *poolPeak) table.Value { return table.IntIf(p.bytes > 0, p.time) }),
		table.IntCol("allocations", "Allocations", count, "Allocations that were made in the selected time.",
			func(p *poolPeak) int64 { return p.Allocations }),
		table.IntCol("frees", "Frees", count, "How many of them were freed before the capture ended.",
			func(p *poolPeak) int64 { return p.Frees }),
		table.IntCol("unfreed_bytes", "Never freed", size,
			"Bytes of those that were still allocated when the capture ended.",
			(*poolPeak).UnfreedBytes),
	),
	table.Col("pool_bytes", "Pool", size,
		"The largest size of a cudaMallocAsync pool that they came from. "+
			"A pool keeps freed memory, so the GPU can hold more than the peak.",
		func(p *poolPeak) table.Value { return table.IntIf(p.Reserved > 0, p.Reserved) }).OrNone("-"),
)

var memoryRangesTable = table.Define(
	table.Schema{
		Name:  "ranges",
		Title: "Device memory by range",
		Doc:   "A row per range, the highest peak first.",
		Brief: "domain* name count peak_bytes rise_bytes",
		Limit: 12,
	},
	labelColumns(func(r *memory.InRange) *trace.Label { return &r.Label }),
	table.Fields(
		table.IntCol("count", "Calls", count, "Instances of the range.",
			func(r *memory.InRange) int64 { return r.Count }),
		table.IntCol("peak_bytes", "Peak", size,
			"The most device memory that the process held on one GPU while an instance was open.",
			func(r *memory.InRange) int64 { return r.Peak }),
		table.IntCol("rise_bytes", "Rise", size,
			"The most by which that use rose above its level at an instance's start.",
			func(r *memory.InRange) int64 { return r.Rise }),
	),
)

type leakRow struct {
	memory.Leak
	pid int64
}

var unfreedTable = table.Define(
	table.Schema{
		Name:  "unfreed",
		Title: "Never freed",
		Doc:   "A row per selected allocation that was live when the capture ended, the largest first.",
		Brief: "pid* device kind bytes start_ns range",
		Limit: 8,
	},
	gpuColumns(func(r *leakRow) gpuID { return gpuID{r.pid, r.Device} }),
	table.Fields(
		table.TextCol("kind", "Kind", "The kind of memory.",
			func(r *leakRow) string { return r.Kind.String() }),
		table.IntCol("bytes", "Bytes", size, "The allocation's size.",
			func(r *leakRow) int64 { return r.Bytes }),
		table.IntCol("start_ns", "Allocated", instant, "When it was allocated.",
			func(r *leakRow) int64 { return r.Time }),
	),
	rangeColumns("The innermost range in which it was allocated.", func(r *leakRow) *trace.Label { return r.Range }),
)
