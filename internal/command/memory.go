package command

import (
	"fmt"
	"slices"

	"github.com/spf13/pflag"

	"github.com/nsysq/nsysq/internal/analysis/memory"
	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/diag"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/table"
	"github.com/nsysq/nsysq/trace"
)

const noAllocations = "allocations were not traced; capture with --cuda-memory-usage=true"

type peakRow struct {
	id   gpuID
	pool *poolFacts
}

type poolFacts struct {
	*memory.Pool
	peak, when int64
}

func poolColumn(name, title string, unit table.Unit, doc string, get func(*poolFacts) int64) table.Field[poolFacts] {
	return table.IntCol(name, title, unit, doc, get).Unless(noAllocations)
}

var peaksTable = table.Define(table.Schema{Name: "peaks", Title: "Peak memory", Doc: "A row per GPU and kind of memory.",
	Brief: "pid* device kind peak_bytes peak_ns allocations frees unfreed_bytes pool_bytes?"}, gpuColumns(func(r *peakRow) gpuID { return r.id }),
	table.Within(func(r *peakRow) *poolFacts { return r.pool },
		table.TextCol("kind", "Kind", "The kind of memory. Only device, which includes arrays, is the GPU's own.", func(p *poolFacts) string { return p.Kind.String() }).Unless(noAllocations),
		poolColumn("peak_bytes", "Peak", size, "The most bytes that were allocated at one time.", func(p *poolFacts) int64 { return p.peak }),
		table.Col("peak_ns", "Reached", instant, "When the peak was first reached.", func(p *poolFacts) table.Value { return table.IntIf(p.peak > 0, p.when) }).Unless(noAllocations),
		poolColumn("allocations", "Allocations", count, "Allocations that were made in the selected time.", func(p *poolFacts) int64 { return p.Allocations }),
		poolColumn("frees", "Frees", count, "How many of them were freed before the capture ended.", func(p *poolFacts) int64 { return p.Frees }),
		poolColumn("unfreed_bytes", "Never freed", size, "Bytes of those that were still allocated when the capture ended.", func(p *poolFacts) (sum int64) {
			for _, a := range p.Unfreed {
				sum += a.Bytes
			}
			return sum
		}),
		table.Col("pool_bytes", "Pool", size, "The largest size of a cudaMallocAsync pool that they came from. A pool keeps freed memory, so the GPU can hold more than the peak.",
			func(p *poolFacts) table.Value { return table.IntIf(p.Reserved > 0, p.Reserved) }).OrNone("-")))

var memoryRangesTable = table.Define(table.Schema{Name: "ranges", Title: "Device memory by range", Doc: "A row per range, the highest peak first.", Limit: 12,
	Brief: "domain* name count peak_bytes rise_bytes"}, labelColumns(func(r *memory.InRange) *trace.Label { return &r.Label }), table.Fields(
	table.IntCol("count", "Calls", count, "Instances of the range.", func(r *memory.InRange) int64 { return r.Count }),
	table.IntCol("peak_bytes", "Peak", size, "The most device memory that the process held on one GPU while an instance was open.", func(r *memory.InRange) int64 { return r.Peak }),
	table.IntCol("rise_bytes", "Rise", size, "The most by which that use rose above its level at an instance's start.", func(r *memory.InRange) int64 { return r.Rise })))

type leakRow struct {
	memory.Leak
	pid int64
}

var unfreedTable = table.Define(table.Schema{Name: "unfreed", Title: "Never freed", Doc: "A row per selected allocation that was live when the capture ended, the largest first.", Limit: 8,
	Brief: "pid* device kind bytes start_ns range"}, gpuColumns(func(r *leakRow) gpuID { return gpuID{r.pid, r.Device} }), table.Fields(
	table.TextCol("kind", "Kind", "The kind of memory.", func(r *leakRow) string { return r.Kind.String() }),
	table.IntCol("bytes", "Bytes", size, "The allocation's size.", func(r *leakRow) int64 { return r.Bytes }),
	table.IntCol("start_ns", "Allocated", instant, "When it was allocated.", func(r *leakRow) int64 { return r.Time })),
	rangeColumns("The innermost range in which it was allocated.", func(r *leakRow) *trace.Label { return r.Range }))

var memoryCommand = &Command{
	Name: "memory", Args: "[FILE]", Short: "Peak memory per GPU and per range, and what was never freed",
	Long:    "It needs a capture made with --cuda-memory-usage=true. It sees CUDA's allocations: a framework's caching allocator holds its tensors inside those.",
	Example: "nsysq memory report.sqlite",
	Tables:  []*table.Schema{&peaksTable.Schema, &memoryRangesTable.Schema, &unfreedTable.Schema},
	PerCapture: func(*pflag.FlagSet) Analyser {
		return Analyser{Needs: needing(trace.Allocations), Analyse: func(c *Capture) (*table.Result, error) { return answerMemory(c), nil }}
	},
}

func answerMemory(c *Capture) *table.Result {
	use := memory.Follow(c.Model)
	result := &table.Result{Headline: c.headline()}
	var peaks []peakRow
	for _, p := range use.Pools {
		facts := &poolFacts{Pool: p}
		facts.peak, facts.when = use.Peak(p)
		peaks = append(peaks, peakRow{gpuID{c.PID(p.Process), p.Device}, facts})
	}
	var leaks []leakRow
	for _, leak := range use.Leaks() {
		leaks = append(leaks, leakRow{leak, c.PID(leak.Process)})
	}
	unfreed := unfreedTable.Of(leaks)
	if len(c.Trace.Allocations) == 0 {
		for _, gpu := range c.GPUs() {
			peaks = append(peaks, peakRow{id: c.gpuID(gpu)})
		}
	} else {
		unfreed.IfEmpty = nothingUnfreed(c, use)
		result.Hints = []string{"These are CUDA's allocations. A framework's caching allocator keeps its tensors inside them, and seldom frees them."}
	}
	result.Warnings = memoryWarnings(c, use)
	result.Tables = []*table.Table{peaksTable.Of(peaks), memoryRangesTable.Of(use.Ranges()), unfreed}
	return result
}

// nothingUnfreed speaks only of what the tables cover.
func nothingUnfreed(c *Capture, use *memory.Timeline) string {
	switch {
	case !slices.ContainsFunc(use.Pools, func(p *memory.Pool) bool { return p.Allocations > 0 }):
		return "No allocation was made in what is selected."
	case c.Narrowed:
		return "No allocation that was made in the selection is left at the capture's end; others may be."
	}
	return "All that was allocated was freed."
}

func memoryWarnings(c *Capture, use *memory.Timeline) []diag.Remark {
	warnings := warningsOf(c.UnreadWarnings(), c.SizeWarnings())
	if len(c.Trace.Allocations) == 0 && c.Trace.BadSizes == 0 {
		cure := c.CureFor(model.AllocationData, "Capture with: nsys profile --cuda-memory-usage=true")
		warnings = append(warnings, diag.Remark{
			Code:    "no-memory-data",
			Message: "No allocation event was read, so memory use is unknown, not zero. " + cure,
		})
	}
	if use.Untracked > 0 {
		warnings = append(warnings, diag.Remark{
			Code: "untracked-frees",
			Message: fmt.Sprintf("%s released memory from before the capture, so the peaks are too low. "+
				"Start the capture before the allocations.", human.Plural(use.Untracked, "free")),
		})
	}
	var reserved int64
	for _, p := range use.Pools {
		reserved = max(reserved, p.Reserved)
	}
	if reserved > 0 {
		warnings = append(warnings, diag.Remark{
			Code: "memory-pool",
			Message: fmt.Sprintf("Some allocations came from a cudaMallocAsync pool of up to %s. The peaks count what "+
				"was allocated from it, and the GPU held the whole pool: see column pool_bytes.", human.Bytes(reserved)),
		})
	}
	return warnings
}
