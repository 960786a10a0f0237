package command

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/nsysq/nsysq/internal/analysis/kernels"
	"github.com/nsysq/nsysq/internal/analysis/nsysstats"
	"github.com/nsysq/nsysq/internal/base/order"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/table"
	"github.com/nsysq/nsysq/trace"
)

// The reports of `nsys stats` that have a row per event.

type tracedOp struct {
	opRow
	gpu, function string
}

func tracedOps(def *table.Def[tracedOp], kinds ...trace.OpKind) nsysReport {
	return nsysReport{&def.Schema, Needs{Parts: trace.OpDetails}, func(c *Capture) *table.Table {
		t, ops := c.Trace, c.SelectedOps(kinds...)
		if def.Index("API Function") >= 0 {
			ops = slices.DeleteFunc(ops, func(i int32) bool { return t.Ops[i].Launch == model.None })
			order.Stable(ops, func(a, b *int32) bool { return t.Ops[*a].Launch < t.Ops[*b].Launch })
		}
		var gpus, functions []string
		for _, g := range t.GPUs {
			gpus = append(gpus, strings.TrimSpace(fmt.Sprintf("%s (%d)", g.Model, g.Device)))
		}
		for _, name := range t.CallNames {
			functions = append(functions, nsysstats.CallName(name))
		}
		resolve := opRows(c, ops, kernels.Names(t, "full"))
		return def.Lazy(len(ops), func(i int) tracedOp {
			row := tracedOp{opRow: resolve(i)}
			if row.gpu = gpus[row.GPU]; row.launch != nil {
				row.function = functions[row.launch.Name]
			}
			return row
		})
	}}
}

func tracedShape(name, doc string, get func(*trace.Shape) int64) table.Field[tracedOp] {
	return nsysColumn(name, id, doc, func(r *tracedOp) table.Value { return known(get(r.shape)) }).OrNone("-")
}

func megabytes(name, doc string, get func(*tracedOp) float64) table.Field[tracedOp] {
	return nsysReal(name, number, 3, doc, func(r *tracedOp) float64 {
		if get(r) < 0 {
			return math.NaN()
		}
		return get(r) / 1e6
	}).OrNone("-")
}

func spaced(xyz [3]int64) string {
	if xyz[0] < 0 {
		return ""
	}
	return fmt.Sprintf("%4d %4d %4d", xyz[0], xyz[1], xyz[2])
}

var launchTraceReport = tracedOps(table.Define(table.Schema{Name: "cuda_kern_exec_trace", Title: "cuda_kern_exec_trace", Doc: "Every kernel with its launch.", Limit: 25}, table.Fields(
	nsysInt("API Start (ns)", instant, "When the launch call began.", func(r *tracedOp) int64 { return r.launch.Start }),
	nsysInt("API Dur (ns)", nanos, "How long the launch call took.", func(r *tracedOp) int64 { return r.launch.End - r.launch.Start }),
	nsysColumn("Queue Start (ns)", instant, "When the call returned; empty if the kernel began first.",
		func(r *tracedOp) table.Value { return table.IntIf(r.Start >= r.launch.End, r.launch.End) }).OrNone("-"),
	nsysColumn("Queue Dur (ns)", nanos, "From then to the kernel's start.", func(r *tracedOp) table.Value { return known(r.Start - r.launch.End) }).OrNone("-"),
	nsysInt("Kernel Start (ns)", instant, "When the kernel began.", func(r *tracedOp) int64 { return r.Start }),
	nsysInt("Kernel Dur (ns)", nanos, "How long the kernel ran.", func(r *tracedOp) int64 { return r.End - r.Start }),
	nsysInt("Total Dur (ns)", nanos, "From the call's start to the later of the two ends.", func(r *tracedOp) int64 { return max(r.End, r.launch.End) - r.launch.Start }),
	nsysInt("PID", id, "The process.", func(r *tracedOp) int64 { return r.id.pid }),
	nsysInt("TID", id, "The thread.", func(r *tracedOp) int64 { return r.launch.tid }),
	nsysInt("DevId", id, "The GPU's number.", func(r *tracedOp) int64 { return r.id.device }),
	nsysText("API Function", "The launch call.", func(r *tracedOp) string { return r.function }).Names(),
	nsysText("GridXYZ", "Blocks in the grid.", func(r *tracedOp) string { return spaced(r.shape.Grid) }),
	nsysText("BlockXYZ", "Threads in a block.", func(r *tracedOp) string { return spaced(r.shape.Block) }),
	nsysText("Kernel Name", "The kernel's full name.", func(r *tracedOp) string { return r.name }).Names())), trace.Kernel)

type projectedRange struct {
	nsysstats.Projection
	original *trace.Range
	nesting  []nsysstats.Nesting
	name     string
	pid, tid int64
}

var projectionTraceTable = table.Define(table.Schema{Name: "nvtx_gpu_proj_trace", Title: "nvtx_gpu_proj_trace", Doc: "Every range that owns an op, with its projection.", Limit: 25}, table.Fields(
	nsysText("Name", "The name; a range's is domain:name.", func(r *projectedRange) string { return r.name }).Names(),
	nsysInt("Projected Start (ns)", instant, "When its first op began.", func(r *projectedRange) int64 { return r.Start }),
	nsysInt("Projected Duration (ns)", nanos, "From then to its last op's end.", func(r *projectedRange) int64 { return r.Len() }),
	nsysInt("Orig Start (ns)", instant, "When the range opened.", func(r *projectedRange) int64 { return r.original.Start }),
	nsysInt("Orig Duration (ns)", nanos, "How long it was open.", func(r *projectedRange) int64 { return r.original.End - r.original.Start }),
	nsysText("Style", "PushPop or StartEnd.", func(r *projectedRange) string { return nsysstats.Style(r.original) }),
	nsysInt("PID", id, "The process.", func(r *projectedRange) int64 { return r.pid }),
	nsysInt("TID", id, "The thread.", func(r *projectedRange) int64 { return r.tid }),
	nsysInt("NumGPUOps", count, "Ops that it owns.", func(r *projectedRange) int64 { return int64(r.Ops) }),
	nsysInt("Lvl", count, "Its depth among the push/pop ranges of its thread and domain, from 0.", func(r *projectedRange) int64 { return int64(r.nesting[r.Range].Level) }),
	nsysInt("NumChild", count, "Ranges directly inside it.", func(r *projectedRange) int64 { return int64(r.nesting[r.Range].Children) }),
	nsysInt("RangeId", id, "Its number, from 1, in order of start.", func(r *projectedRange) int64 { return int64(r.Range) + 1 }),
	nsysColumn("ParentId", id, "The number of the range around it.", func(r *projectedRange) table.Value {
		return table.IntIf(r.nesting[r.Range].Parent != model.None, int64(r.nesting[r.Range].Parent)+1)
	}).OrNone("-"),
	nsysText("RangeStack", "The numbers from the outermost range to this one, each after a colon.", func(r *projectedRange) string {
		var ids []string
		for i := r.Range; i != model.None; i = r.nesting[i].Parent {
			ids = append(ids, strconv.Itoa(int(i)+1))
		}
		slices.Reverse(ids)
		return ":" + strings.Join(ids, ":")
	})))

var projectionTraceReport = nsysReport{&projectionTraceTable.Schema, Needs{AsNsys: true}, func(c *Capture) *table.Table {
	var all []nsysstats.Projection
	nsysstats.Project(c.Model, func(p nsysstats.Projection) { all = append(all, p) })
	order.Stable(all, func(a, b *nsysstats.Projection) bool { return a.Start < b.Start })
	nesting := nsysstats.Nest(c.Model)
	return projectionTraceTable.Lazy(len(all), func(i int) projectedRange {
		r := &c.Ranges[all[i].Range]
		pid, tid := c.IDs(r.Thread())
		return projectedRange{all[i], r, nesting, nsysstats.RangeName(*c.Label(all[i].Range)), pid, tid}
	})
}}
