package answer

import (
	"slices"
	"strconv"
	"strings"

	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/session"
	"github.com/nsysq/nsysq/internal/symbol"
	"github.com/nsysq/nsysq/internal/table"
	"github.com/nsysq/nsysq/trace"
)

// This file has the report cuda_gpu_trace, whose header differs between versions of nsys.

const (
	oldThroughput = "Throughput (MBps)"
	newThroughput = "Throughput (MB/s)"
	// newHeaderYear is the first year of nsys that gets the new header. Published output shows the old one
	// in 2023.1 and the new one in 2024.6; exports have green contexts, which it adds, from 2024 on.
	newHeaderYear = 2024
)

var (
	gpuTraceTable    = defineGPUTrace("Every kernel, copy and memset.", true)
	oldGPUTraceTable = defineGPUTrace("For an export from before nsys 2024, or without a version.", false)
)

var gpuTraceReport = &NsysReport{
	schemas:      []*table.Schema{&gpuTraceTable.Schema, &oldGPUTraceTable.Schema},
	needs:        session.Needs{Parts: trace.OpDetails},
	make:         listGPUTrace,
	namesKernels: true,
}

func listGPUTrace(m *model.Model, naming symbol.Naming) *table.Table {
	def := oldGPUTraceTable
	if releaseYear(m.Trace.Info.NsysVersion) >= newHeaderYear {
		def = gpuTraceTable
	}
	ops := m.SelectedOps(trace.Kernel, trace.Memcpy, trace.Memset)
	return def.Lazy(len(ops), tracedOps(m, ops, naming))
}

func tracedShape(name, doc string, get func(*trace.Shape) int64) table.Field[tracedOp] {
	return nsysColumn(name, id, doc, func(r *tracedOp) table.Value { return known(get(r.shape)) }).OrNone("-")
}

func megabytes(name, doc string, bytes func(*tracedOp) float64) table.Field[tracedOp] {
	return nsysMegabytes(name, doc, bytes).OrNone("-")
}

func greenContext(r *tracedOp) table.Value {
	return table.IntIf(r.shape.GreenContext > 0, r.shape.GreenContext)
}

// releaseYear reads the year of a version such as 2024.6.2.225, and is 0 if there is none.
func releaseYear(version string) int {
	first, _, _ := strings.Cut(version, ".")
	year, _ := strconv.Atoi(first)
	return year
}

func defineGPUTrace(doc string, newHeader bool) *table.Def[tracedOp] {
	throughput := megabytes(oldThroughput,
		"Its size times how often its duration fits whole into a second, as nsys rounds it: too low for a long copy.",
		nsysThroughput)
	contexts := table.Fields(tracedShape("Ctx", "The CUDA context.", func(s *trace.Shape) int64 { return s.Context }))
	if newHeader {
		throughput.Name = newThroughput
		throughput.Title = newThroughput
		throughput.FormerName = oldThroughput
		green := nsysColumn("GreenCtx", id, "The green context, if there is one.", greenContext).OrNone("-")
		contexts = append(contexts, green)
	}
	return table.Define(
		nsysSchema("cuda_gpu_trace", doc),
		table.Fields(
			nsysInt("Start (ns)", instant, "When the op began.", func(r *tracedOp) int64 { return r.Start }),
			nsysInt("Duration (ns)", nanos, "How long it ran.", func(r *tracedOp) int64 { return r.End - r.Start }),
			nsysInt("CorrId", id, "Its correlation id.", func(r *tracedOp) int64 { return r.Correlation }),
		),
		gridAndBlock(),
		table.Fields(
			tracedShape("Reg/Trd", "Registers per thread.", func(s *trace.Shape) int64 { return s.Registers }),
			megabytes("StcSMem (MB)", "Static shared memory.",
				func(r *tracedOp) float64 { return float64(r.shape.StaticShared) }),
			megabytes("DymSMem (MB)", "Dynamic shared memory.",
				func(r *tracedOp) float64 { return float64(r.shape.DynamicShared) }),
			megabytes("Bytes (MB)", "The size of a copy or memset.",
				func(r *tracedOp) float64 { return float64(r.shape.Bytes) }),
			throughput,
			nsysText("SrcMemKd", "The kind of memory that a copy reads, or that a memset fills.",
				sourceMemory).OrNone("-"),
			nsysText("DstMemKd", "The kind of memory that a copy writes.", destinationMemory).OrNone("-"),
			nsysText("Device", "The GPU's name and number.", func(r *tracedOp) string { return r.device }).Names(),
		),
		contexts,
		table.Fields(
			tracedShape("Strm", "The CUDA stream.", func(s *trace.Shape) int64 { return s.Stream }),
			nsysText("Name", "The op's full name.", func(r *tracedOp) string { return r.name }).Names(),
		),
	)
}

// nsysThroughput is bytes a second, or negative if the size is unknown. nsys divides whole numbers:
// 96 MB in 11.53 ms, which fits 86 times into a second, is 8,256 MB/s and not 8,326.
func nsysThroughput(r *tracedOp) float64 {
	const second = 1_000_000_000
	if r.shape.Bytes < 0 {
		return -1
	}
	return float64(r.shape.Bytes) * float64(second/(r.End-r.Start))
}

var nsysMemoryKinds = [...]string{
	trace.Pageable:      "Pageable",
	trace.Pinned:        "Pinned",
	trace.Device:        "Device",
	trace.Array:         "Array",
	trace.Managed:       "Managed",
	trace.DeviceStatic:  "Device Static",
	trace.ManagedStatic: "Managed Static",
	trace.UnknownMemory: "Unknown",
}

func sourceMemory(r *tracedOp) string {
	switch r.Kind {
	case trace.Memcpy:
		return nsysMemoryKinds[r.shape.Source]
	case trace.Memset:
		return nsysMemoryKinds[r.shape.Destination]
	}
	return ""
}

func destinationMemory(r *tracedOp) string {
	if r.Kind != trace.Memcpy {
		return ""
	}
	return nsysMemoryKinds[r.shape.Destination]
}

func gridAndBlock() []table.Field[tracedOp] {
	var grid, block []table.Field[tracedOp]
	for i, axis := range "XYZ" {
		grid = append(grid, tracedShape("Grd"+string(axis), "Blocks in the grid along this axis.",
			func(s *trace.Shape) int64 { return s.Grid[i] }))
		block = append(block, tracedShape("Blk"+string(axis), "Threads in a block along this axis.",
			func(s *trace.Shape) int64 { return s.Block[i] }))
	}
	return slices.Concat(grid, block)
}
