package answer

import (
	"slices"

	"github.com/nsysq/nsysq/internal/analysis/idle"
	"github.com/nsysq/nsysq/internal/analysis/ranges"
	"github.com/nsysq/nsysq/internal/analysis/transfers"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/model/waits"
	"github.com/nsysq/nsysq/internal/symbol"
	"github.com/nsysq/nsysq/internal/table"
	"github.com/nsysq/nsysq/trace"
)

// EventTable is a tidy table of a capture's events, for SQL and Parquet.
type EventTable struct {
	Schema *table.Schema
	Make   func(m *model.Model) *table.Table
}

// EventTables lists them.
var EventTables = []EventTable{
	{&opsTable.Schema, listOps},
	{&callEventsTable.Schema, listCalls},
	{&instancesTable.Schema, listInstances},
	{&allGapsTable.Schema, listGaps},
	{&mpiEventsTable.Schema, listMPICalls},
	{&marksTable.Schema, listMarks},
}

// EventParts is what they need.
const EventParts = trace.OpDetails | idle.Parts | trace.Marks | trace.Annotations

func rangeIDColumn[T any](get func(*T) int32) table.Field[T] {
	return table.Col("range_id", "Range id", id, "The `id` of the innermost owning instance in table ranges.",
		func(r *T) table.Value { return known(int64(get(r))) }).OrNone("-")
}

func listOps(m *model.Model) *table.Table {
	ops := m.SelectedOps(model.AllKinds[:]...)
	return opsTable.Lazy(len(ops), opRows(m, ops, symbol.Short, nil))
}

func (r *opRow) memory() table.Value {
	if r.Kind != trace.Memcpy {
		return table.Null
	}
	return table.Str(transfers.RouteOf(r.shape).Memory)
}

var opsTable = table.Define(
	table.Schema{Name: "ops", Doc: "A row per kernel, copy, memset and whole graph, by start."},
	table.Fields(
		table.TextCol("kind", "Kind", "kernel, memcpy, memset or graph.",
			func(r *opRow) string { return r.Kind.String() }),
	),
	opFields,
	table.Fields(
		table.TextCol("full_name", "Full name", "A kernel's demangled name.",
			func(r *opRow) string { return r.shape.FullName }).Names(),
		table.Col("bytes", "Bytes", size, "The size of a copy or memset.",
			func(r *opRow) table.Value { return known(r.shape.Bytes) }).OrNone("-"),
		table.Col("memory", "Memory", text, "For a copy: pageable, pinned, managed, device or unknown.",
			(*opRow).memory).OrNone("-"),
		rangeIDColumn(func(r *opRow) int32 { return r.owner }),
	),
	pick(opClassFields, "class", "precision", "tensor_cores"),
	axisColumns("grid", "Grid", "Blocks in a kernel's grid", func(r *opRow) [3]int64 { return r.shape.Grid }),
	axisColumns("block", "Block", "Threads in a kernel's block", func(r *opRow) [3]int64 { return r.shape.Block }),
	table.AllUnless(noKernelSetting,
		table.Col("static_shared_bytes", "Static shared", size, "Shared memory per block that the kernel declares.",
			func(r *opRow) table.Value { return known(r.shape.StaticShared) }),
		table.Col("dynamic_shared_bytes", "Dynamic shared", size, "Shared memory per block that its launch asked for.",
			func(r *opRow) table.Value { return known(r.shape.DynamicShared) }),
	),
)

const noKernelSetting = "the op is no kernel, or the export does not record it"

// axisColumns has a number for each of x, y and z.
func axisColumns(name, title, doc string, get func(*opRow) [3]int64) []table.Field[opRow] {
	var fields []table.Field[opRow]
	for k, axis := range []string{"x", "y", "z"} {
		fields = append(fields, table.Col(name+"_"+axis, title+" "+axis, count, doc+", along "+axis+".",
			func(r *opRow) table.Value { return known(get(r)[k]) }).Unless(noKernelSetting))
	}
	return fields
}

type callRow struct {
	*trace.Call
	name   string
	thread threadID
	wait   waits.Kind
	owner  int32
	label  *trace.Label
}

func listCalls(m *model.Model) *table.Table {
	calls := m.Trace.Calls
	selected := m.SelectedCalls()
	owners := m.CallOwners()
	kinds := waits.InCalls(m.Facts)
	return callEventsTable.Lazy(len(selected), func(row int) callRow {
		i := selected[row]
		call := &calls[i]
		return callRow{
			Call:   call,
			name:   m.Classes[call.Name].Name,
			thread: threadIDOf(m.Facts, call.Thread),
			wait:   kinds.Counted(int(i)),
			owner:  owners[i],
			label:  m.Label(owners[i]),
		}
	})
}

// callFields are those of CUDA's calls and of MPI's.
var callFields = slices.Concat(
	table.Fields(
		table.TextCol("name", "Call", "The function, without its version suffix.",
			func(r *callRow) string { return r.name }).Names(),
	),
	threadColumns(func(r *callRow) threadID { return r.thread }),
	table.Fields(
		table.IntCol("start_ns", "Start", instant, "When the call began.",
			func(r *callRow) int64 { return r.Start }),
		table.IntCol("end_ns", "End", instant, "When it returned.",
			func(r *callRow) int64 { return r.End }),
		table.IntCol("duration_ns", "Duration", nanos, "How long the call took.",
			func(r *callRow) int64 { return r.End - r.Start }),
	),
)

var callOwnerFields = append(
	rangeColumns("The innermost range in which the call began.", func(r *callRow) *trace.Label { return r.label }),
	rangeIDColumn(func(r *callRow) int32 { return r.owner }),
)

var callEventsTable = table.Define(
	table.Schema{Name: "calls", Doc: "A row per CUDA call, by start."},
	callFields,
	table.Fields(
		table.Col("correlation", "Correlation", id,
			"The id that ties the call to the ops that it launched, within one process.",
			func(r *callRow) table.Value { return table.IntIf(r.Correlation > 0, r.Correlation) }).OrNone("-"),
		table.Col("failed", "Failed", flag, "Whether it returned something other than 0.",
			func(r *callRow) table.Value { return table.Bool(r.Failed()) }),
		table.Col("wait", "Wait", text, "sync, copy or blocked, if the call is such a wait.",
			func(r *callRow) table.Value { return table.StrOrNull(r.wait.String()) }).OrNone("-"),
	),
	callOwnerFields,
)

type mpiCallRow struct {
	callRow
	*trace.MPIArguments
}

func listMPICalls(m *model.Model) *table.Table {
	t := m.Trace
	var selected, owners []int32
	sweep := model.NewSweep(m)
	for i := range t.MPICalls {
		if call := &t.MPICalls[i]; m.CallSelected(call) {
			selected = append(selected, int32(i))
			owners = append(owners, sweep.Owner(model.Point{Time: call.Start, Thread: call.Thread}))
		}
	}
	return mpiEventsTable.Lazy(len(selected), func(row int) mpiCallRow {
		call := &t.MPICalls[selected[row]]
		shared := callRow{
			Call:   call,
			name:   t.CallNames[call.Name],
			thread: threadIDOf(m.Facts, call.Thread),
			owner:  owners[row],
			label:  m.Label(owners[row]),
		}
		return mpiCallRow{shared, &t.MPIArguments[selected[row]]}
	})
}

var mpiEventsTable = table.Define(
	table.Schema{
		Name: "mpi_calls",
		Doc:  "A row per MPI call, by start. One with several messages or requests may have a row for each.",
	},
	table.Within(func(r *mpiCallRow) *callRow { return &r.callRow }, slices.Concat(callFields, callOwnerFields)...),
	table.Fields(
		table.Col("bytes", "Bytes", size, "The size of the message, or of what the rank sends in a collective.",
			func(r *mpiCallRow) table.Value { return known(r.Bytes) }).OrNone("-"),
		table.Col("peer", "Peer", id, "The other rank's number in the call's communicator.",
			func(r *mpiCallRow) table.Value { return known(r.Peer) }).OrNone("-"),
		table.Col("tag", "Tag", id, "The message's tag.",
			func(r *mpiCallRow) table.Value { return known(r.Tag) }).OrNone("-"),
	),
)

type instanceRow struct {
	ranges.Instance
	id, parent int32
}

func listInstances(m *model.Model) *table.Table {
	all, _ := ranges.Each(m, ranges.Filter{})
	parents := m.Parents()
	return instancesTable.LazyInPlace(all.Len(), func(i int, row *instanceRow) {
		all.Read(i, &row.Instance)
		row.id = int32(i)
		row.parent = parents[i]
	})
}

var instancesTable = table.Define(
	table.Schema{Name: "ranges", Doc: "A row per range instance, by start."},
	table.Fields(
		table.IntCol("id", "Id", id, "The instance's number within its export.",
			func(r *instanceRow) int64 { return int64(r.id) }),
		table.Col("parent_id", "Parent", id, "The `id` of the innermost instance that holds it whole.",
			func(r *instanceRow) table.Value { return known(int64(r.parent)) }).OrNone("-"),
	),
	table.Within(func(r *instanceRow) *ranges.Range { return &r.Range }, rangeFields...),
	table.Within(func(r *instanceRow) *ranges.Instance { return &r.Instance }, instancePlaceFields...),
	table.Fields(
		table.IntCol("end_ns", "End", instant, "When the instance ended.",
			func(r *instanceRow) int64 { return r.Start + r.Wall }),
	),
	table.Within(func(r *instanceRow) *ranges.Instance { return &r.Instance }, lastInstanceFields...),
	eventAnnotationColumns(func(r *instanceRow) *trace.Annotation { return &r.Annotation }),
)

func listGaps(m *model.Model) *table.Table {
	report := idle.Analyse(m, idle.Options{MinWait: idle.Never, Evidence: true})
	return allGapsTable.Lazy(len(report.Gaps), gapRows(m, report, symbol.Names(m.Trace, symbol.Short)))
}

var allGapsTable = table.Define(
	table.Schema{Name: "gaps", Doc: "A row per GPU gap of any length, longest first."},
	gapFields,
)
