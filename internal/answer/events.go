package answer

import (
	"github.com/nsysq/nsysq/internal/analysis/idle"
	"github.com/nsysq/nsysq/internal/analysis/kernels"
	"github.com/nsysq/nsysq/internal/analysis/ranges"
	"github.com/nsysq/nsysq/internal/analysis/transfers"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/model/waits"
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
}

// EventParts is what they need.
const EventParts = trace.OpDetails | idle.Parts

func rangeIDColumn[T any](get func(*T) int32) table.Field[T] {
	return table.Col("range_id", "Range id", id, "The `id` of the innermost owning instance in table ranges.",
		func(r *T) table.Value { return known(int64(get(r))) }).OrNone("-")
}

func listOps(m *model.Model) *table.Table {
	ops := m.SelectedOps(model.AllKinds[:]...)
	return opsTable.Lazy(len(ops), opRows(m, ops, kernels.Short))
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
)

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
	var selected []int32
	for i := range calls {
		if m.CallSelected(&calls[i]) {
			selected = append(selected, int32(i))
		}
	}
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

var callEventsTable = table.Define(
	table.Schema{Name: "calls", Doc: "A row per CUDA call, by start."},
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
		table.Col("correlation", "Correlation", id,
			"The id that ties the call to the ops that it launched, within one process.",
			func(r *callRow) table.Value { return table.IntIf(r.Correlation > 0, r.Correlation) }).OrNone("-"),
		table.Col("failed", "Failed", flag, "Whether it returned something other than 0.",
			func(r *callRow) table.Value { return table.Bool(r.Failed()) }),
		table.Col("wait", "Wait", text, "sync, copy or blocked, if the call is such a wait.",
			func(r *callRow) table.Value { return table.StrOrNull(r.wait.String()) }).OrNone("-"),
	),
	rangeColumns("The innermost range in which the call began.", func(r *callRow) *trace.Label { return r.label }),
	table.Fields(rangeIDColumn(func(r *callRow) int32 { return r.owner })),
)

type instanceRow struct {
	ranges.Instance
	id, parent int32
}

func listInstances(m *model.Model) *table.Table {
	all, _ := ranges.Each(m, ranges.Filter{})
	parents := m.Parents()
	return instancesTable.Lazy(all.Len(), func(i int) instanceRow {
		return instanceRow{Instance: all.At(i), id: int32(i), parent: parents[i]}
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
	table.Within(func(r *instanceRow) *ranges.Instance { return &r.Instance }, instanceFields(rangeFields)...),
	table.Fields(
		table.IntCol("end_ns", "End", instant, "When the instance ended.",
			func(r *instanceRow) int64 { return r.Start + r.Wall }),
	),
)

func listGaps(m *model.Model) *table.Table {
	report := idle.Analyse(m, idle.Options{MinWait: idle.Never, Evidence: true})
	return allGapsTable.Lazy(len(report.Gaps), gapRows(m, report))
}

var allGapsTable = table.Define(
	table.Schema{Name: "gaps", Doc: "A row per GPU gap of any length, longest first."},
	gapFields,
)
