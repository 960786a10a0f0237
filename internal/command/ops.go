package command

import (
	"fmt"
	"slices"

	"github.com/nsysq/nsysq/internal/analysis/idle"
	"github.com/nsysq/nsysq/internal/analysis/kernels"
	"github.com/nsysq/nsysq/internal/analysis/transfers"
	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/table"
	"github.com/nsysq/nsysq/stats"
	"github.com/nsysq/nsysq/trace"
)

// opRow is an op with its launch and owner resolved.
type opRow struct {
	*trace.Op
	shape    *trace.Shape
	name     string
	id       gpuID
	launch   *launchRow
	owner    *trace.Label
	instance int32
}

type launchRow struct {
	*trace.Call
	op   *trace.Op
	name string
	tid  int64
}

// opRows resolves the ops with the given indices on demand. Names are per shape.
func opRows(c *Capture, ops []int32, names []string) func(int) opRow {
	t, owner := c.Trace, c.Owners()
	launch := new(launchRow)
	return func(i int) opRow {
		op := &t.Ops[ops[i]]
		row := opRow{Op: op, shape: &t.Shapes[op.Shape], name: names[op.Shape], id: c.gpuID(op.GPU), instance: owner(int(ops[i]))}
		if row.owner = c.Label(row.instance); op.Launch != model.None {
			call := &t.Calls[op.Launch]
			*launch = launchRow{call, op, c.Classes[call.Name].Name, t.Threads[call.Thread].TID}
			row.launch = launch
		}
		return row
	}
}

const (
	noLaunch    = "its launch was not recorded"
	notRecorded = "the export does not record it"
)

func known(n int64) table.Value { return table.IntIf(n >= 0, n) }

func dimensions(xyz [3]int64) table.Value {
	if xyz[0] < 0 {
		return table.Null
	}
	return table.Str(fmt.Sprintf("%dx%dx%d", xyz[0], xyz[1], xyz[2]))
}

func configColumns[T any](of string, get func(*T) kernels.Config) []table.Field[T] {
	return table.Fields(
		table.Col("grid", "Grid", text, "Blocks in the grid"+of+".", func(r *T) table.Value { return dimensions(get(r).Grid) }).Unless(notRecorded),
		table.Col("block", "Block", text, "Threads in a block"+of+".", func(r *T) table.Value { return dimensions(get(r).Block) }).Unless(notRecorded),
		table.Col("registers", "Regs", count, "Registers per thread"+of+".", func(r *T) table.Value { return known(get(r).Registers) }).Unless(notRecorded))
}

var opFields = slices.Concat(
	table.Fields(table.TextCol("name", "Name", "The kernel's name, or the kind of copy.", func(r *opRow) string { return r.name }).Names()),
	gpuColumns(func(r *opRow) gpuID { return r.id }), table.Fields(
		table.Col("stream", "Stream", id, "The CUDA stream.", func(r *opRow) table.Value { return known(r.shape.Stream) }).Unless(notRecorded),
		table.IntCol("start_ns", "Start", instant, "When the op began on the GPU.", func(r *opRow) int64 { return r.Start }),
		table.IntCol("end_ns", "End", instant, "When it ended.", func(r *opRow) int64 { return r.End }),
		table.IntCol("duration_ns", "Duration", nanos, "How long the op ran.", func(r *opRow) int64 { return r.End - r.Start }),
		table.Col("correlation", "Correlation", id, "The id that ties the op to its launch, within one process.",
			func(r *opRow) table.Value { return table.IntIf(r.Correlation > 0, r.Correlation) }).OrNone("-")),
	table.Within(func(r *opRow) *launchRow { return r.launch },
		table.TextCol("call", "Call", "The CUDA call that launched the op.", func(l *launchRow) string { return l.name }).Names().Unless(noLaunch),
		table.IntCol("tid", "Thread", id, "The thread that launched the op.", func(l *launchRow) int64 { return l.tid }).Unless(noLaunch),
		table.IntCol("launch_ns", "Launched", instant, "When the launch call began.", func(l *launchRow) int64 { return l.Start }).Unless(noLaunch),
		table.IntCol("call_ns", "In call", nanos, "How long the launch call took.", func(l *launchRow) int64 { return l.End - l.Start }).Unless(noLaunch),
		table.IntCol("queue_ns", "Queued", nanos, "From the launch call's end to the op's start; 0 if the op began first.",
			func(l *launchRow) int64 { return max(l.op.Start-l.End, 0) }).Unless(noLaunch)),
	rangeColumns("The innermost range that owns the op.", func(r *opRow) *trace.Label { return r.owner }),
	configColumns("", func(r *opRow) kernels.Config {
		return kernels.Config{Grid: r.shape.Grid, Block: r.shape.Block, Registers: r.shape.Registers}
	}))

func rangeIDColumn[T any](get func(*T) int32) table.Field[T] {
	return table.Col("range_id", "Range id", id, "The `id` of the innermost owning instance in table ranges.", func(r *T) table.Value { return known(int64(get(r))) }).OrNone("-")
}

var opsTable = table.Define(table.Schema{Name: "ops", Doc: "A row per kernel, copy, memset and whole graph, by start."},
	table.Fields(table.TextCol("kind", "Kind", "kernel, memcpy, memset or graph.", func(r *opRow) string { return r.Kind.String() })), opFields, table.Fields(
		table.TextCol("full_name", "Full name", "A kernel's demangled name.", func(r *opRow) string { return r.shape.FullName }).Names(),
		table.Col("bytes", "Bytes", size, "The size of a copy or memset.", func(r *opRow) table.Value { return known(r.shape.Bytes) }).OrNone("-"),
		table.Col("memory", "Memory", text, "For a copy: pageable, pinned, managed, device or unknown.", func(r *opRow) table.Value {
			if r.Kind != trace.Memcpy {
				return table.Null
			}
			return table.Str(transfers.RouteOf(r.shape).Memory)
		}).OrNone("-"),
		rangeIDColumn(func(r *opRow) int32 { return r.instance })))

type instanceRow struct {
	stats.Instance
	id, parent int32
}

var instancesTable = table.Define(table.Schema{Name: "ranges", Doc: "A row per range instance, by start."},
	table.Fields(table.IntCol("id", "Id", id, "The instance's number within its export.", func(r *instanceRow) int64 { return int64(r.id) }),
		table.Col("parent_id", "Parent", id, "The `id` of the innermost instance that holds it whole.", func(r *instanceRow) table.Value { return known(int64(r.parent)) }).OrNone("-")),
	table.Within(func(r *instanceRow) *stats.Instance { return &r.Instance }, instanceFields(rangeFields)...),
	table.Fields(table.IntCol("end_ns", "End", instant, "When the instance ended.", func(r *instanceRow) int64 { return r.Start + r.Wall })))

type callRow struct {
	*trace.Call
	name     string
	pid, tid int64
	wait     model.WaitKind
	owner    *trace.Label
	instance int32
}

var callEventsTable = table.Define(table.Schema{Name: "calls", Doc: "A row per CUDA call, by start."},
	table.Fields(table.TextCol("name", "Call", "The function, without its version suffix.", func(r *callRow) string { return r.name }).Names()),
	threadColumns(func(r *callRow) (int64, int64) { return r.pid, r.tid }), table.Fields(
		table.IntCol("start_ns", "Start", instant, "When the call began.", func(r *callRow) int64 { return r.Start }),
		table.IntCol("end_ns", "End", instant, "When it returned.", func(r *callRow) int64 { return r.End }),
		table.IntCol("duration_ns", "Duration", nanos, "How long the call took.", func(r *callRow) int64 { return r.End - r.Start }),
		table.Col("correlation", "Correlation", id, "The id that ties the call to the ops that it launched, within one process.",
			func(r *callRow) table.Value { return table.IntIf(r.Correlation > 0, r.Correlation) }).OrNone("-"),
		table.Col("failed", "Failed", flag, "Whether it returned something other than 0.", func(r *callRow) table.Value { return table.Bool(r.Failed()) }),
		table.Col("wait", "Wait", text, "sync, copy or blocked, if the call is such a wait.", func(r *callRow) table.Value { return table.StrOrNull(r.wait.String()) }).OrNone("-")),
	rangeColumns("The innermost range in which the call began.", func(r *callRow) *trace.Label { return r.owner }),
	table.Fields(rangeIDColumn(func(r *callRow) int32 { return r.instance })))

var allGapsTable = table.Define(table.Schema{Name: "gaps", Doc: "A row per GPU gap of any length, longest first."}, gapFields)

// EventParts is what the event tables need.
const EventParts = trace.OpDetails | idle.Parts

// EventTable is a tidy table of a capture's events, for SQL and Parquet.
type EventTable struct {
	Schema *table.Schema
	Make   func(c *Capture) *table.Table
}

// EventTables lists them.
var EventTables = []EventTable{
	{&opsTable.Schema, func(c *Capture) *table.Table {
		ops := c.SelectedOps(model.AllKinds...)
		return opsTable.Lazy(len(ops), opRows(c, ops, kernels.Names(c.Trace, "short")))
	}},
	{&callEventsTable.Schema, func(c *Capture) *table.Table {
		var selected []int32
		for i := range c.Trace.Calls {
			if c.CallSelected(&c.Trace.Calls[i]) {
				selected = append(selected, int32(i))
			}
		}
		owners := c.CallOwners()
		return callEventsTable.Lazy(len(selected), func(k int) callRow {
			i := selected[k]
			call := &c.Trace.Calls[i]
			pid, tid := c.IDs(call.Thread)
			wait := c.WaitKind(int(i))
			if wait == model.BlockedWait && c.Running(c.ProcessOf(call.Thread)).Within(model.CallSpan(call), new(interval.Cursor)) == 0 {
				wait = model.NoWait
			}
			return callRow{call, c.Classes[call.Name].Name, pid, tid, wait, c.Label(owners[i]), owners[i]}
		})
	}},
	{&instancesTable.Schema, func(c *Capture) *table.Table {
		all, _ := stats.Each(c.Attribution())
		parents := c.Parents(true)
		return instancesTable.Lazy(all.Len(), func(i int) instanceRow { return instanceRow{all.At(i), int32(i), parents[i]} })
	}},
	{&allGapsTable.Schema, func(c *Capture) *table.Table {
		t := GapTable(c, idle.Analyse(c.Model, idle.Options{MinWait: idle.Never, Evidence: true}))
		t.Schema = allGapsTable.Schema
		return t
	}},
}
