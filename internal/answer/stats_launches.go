package answer

import (
	"fmt"
	"slices"
	"strings"

	"github.com/nsysq/nsysq/internal/analysis/nsysstats"
	"github.com/nsysq/nsysq/internal/base/order"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/session"
	"github.com/nsysq/nsysq/internal/symbol"
	"github.com/nsysq/nsysq/internal/table"
	"github.com/nsysq/nsysq/trace"
)

// This file has the report cuda_kern_exec_trace, and the rows that it shares with cuda_gpu_trace.

// tracedOp is an op with its GPU and launch call named as nsys does.
type tracedOp struct {
	opRow
	device, function string
}

// tracedOps resolves the ops with the given indices on demand.
func tracedOps(m *model.Model, ops []int32, naming symbol.Naming) func(int) tracedOp {
	var devices, functions []string
	for _, gpu := range m.Trace.GPUs {
		devices = append(devices, strings.TrimSpace(fmt.Sprintf("%s (%d)", gpu.Model, gpu.Device)))
	}
	for _, name := range m.Trace.CallNames {
		functions = append(functions, nsysstats.CallName(name))
	}
	resolve := opRows(m, ops, naming, nil)
	return func(i int) tracedOp {
		row := tracedOp{opRow: resolve(i)}
		row.device = devices[row.GPU]
		if row.launch != nil {
			row.function = functions[row.launch.Name]
		}
		return row
	}
}

var launchTraceReport = &NsysReport{
	schemas:      []*table.Schema{&launchTraceTable.Schema},
	needs:        session.Needs{Parts: trace.OpDetails},
	make:         listLaunches,
	namesKernels: true,
}

// listLaunches has the kernels with a launch, in the order of those.
func listLaunches(m *model.Model, naming symbol.Naming) *table.Table {
	all := m.Trace.Ops
	ops := slices.DeleteFunc(m.SelectedOps(trace.Kernel), func(i int32) bool { return all[i].Launch == model.None })
	order.Stable(ops, func(a, b *int32) bool { return all[*a].Launch < all[*b].Launch })
	return launchTraceTable.Lazy(len(ops), tracedOps(m, ops, naming))
}

var launchTraceTable = table.Define(
	nsysSchema("cuda_kern_exec_trace", "Every kernel with its launch."),
	table.Fields(
		nsysInt("API Start (ns)", instant, "When the launch call began.",
			func(r *tracedOp) int64 { return r.launch.Start }),
		nsysInt("API Dur (ns)", nanos, "How long the launch call took.",
			func(r *tracedOp) int64 { return r.launch.End - r.launch.Start }),
		nsysColumn("Queue Start (ns)", instant, "When the call returned; empty if the kernel began first.",
			func(r *tracedOp) table.Value { return table.IntIf(r.Start >= r.launch.End, r.launch.End) }).OrNone("-"),
		nsysColumn("Queue Dur (ns)", nanos, "From then to the kernel's start.",
			func(r *tracedOp) table.Value { return known(r.Start - r.launch.End) }).OrNone("-"),
		nsysInt("Kernel Start (ns)", instant, "When the kernel began.",
			func(r *tracedOp) int64 { return r.Start }),
		nsysInt("Kernel Dur (ns)", nanos, "How long the kernel ran.",
			func(r *tracedOp) int64 { return r.End - r.Start }),
		nsysInt("Total Dur (ns)", nanos, "From the call's start to the later of the two ends.",
			func(r *tracedOp) int64 { return max(r.End, r.launch.End) - r.launch.Start }),
		nsysInt("PID", id, "The process.", func(r *tracedOp) int64 { return r.gpu.pid }),
		nsysInt("TID", id, "The thread.", func(r *tracedOp) int64 { return r.launch.tid }),
		nsysInt("DevId", id, "The GPU's number.", func(r *tracedOp) int64 { return r.gpu.device }),
		nsysText("API Function", "The launch call.", func(r *tracedOp) string { return r.function }).Names(),
		nsysText("GridXYZ", "Blocks in the grid.",
			func(r *tracedOp) string { return nsysstats.Dimensions(r.shape.Grid) }),
		nsysText("BlockXYZ", "Threads in a block.",
			func(r *tracedOp) string { return nsysstats.Dimensions(r.shape.Block) }),
		nsysText("Kernel Name", "The kernel's full name.", func(r *tracedOp) string { return r.name }).Names(),
	),
)
