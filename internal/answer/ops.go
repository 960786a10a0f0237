package answer

import (
	"slices"

	"github.com/nsysq/nsysq/internal/analysis/classes"
	"github.com/nsysq/nsysq/internal/analysis/kernels"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/symbol"
	"github.com/nsysq/nsysq/internal/table"
	"github.com/nsysq/nsysq/trace"
)

// opRow is an op with its launch and owner resolved.
type opRow struct {
	*trace.Op
	shape *trace.Shape
	name  string
	gpu   gpuID
	// reading is empty unless it is a kernel.
	reading classes.Reading
	setting kernels.Setting
	// launch is nil if it was not recorded.
	launch *launchRow
	// owner is the index of the innermost range, or model.None, and label its name.
	owner int32
	label *trace.Label
}

type launchRow struct {
	*trace.Call
	op   *trace.Op
	name string
	tid  int64
}

// opRows resolves the ops with the given indices on demand. A row is valid until the next.
func opRows(m *model.Model, ops []int32, naming symbol.Naming, overrides []classes.Override) func(int) opRow {
	t := m.Trace
	names := symbol.Names(t, naming)
	readings := classes.OfShapes(t, overrides)
	ownerOf := m.Owners()
	launch := new(launchRow) // one for all rows, of which there may be millions
	return func(i int) opRow {
		op := &t.Ops[ops[i]]
		owner := ownerOf(int(ops[i]))
		row := opRow{
			Op:    op,
			shape: &t.Shapes[op.Shape],
			name:  names[op.Shape],
			gpu:   gpuIDOf(m.Facts, op.GPU),
			owner: owner,
			label: m.Label(owner),
		}
		if op.Kind == trace.Kernel {
			row.reading = readings[op.Shape]
			row.setting = kernels.SettingOf(t, op)
		}
		if op.Launch != model.None {
			call := &t.Calls[op.Launch]
			*launch = launchRow{Call: call, op: op, name: m.Classes[call.Name].Name, tid: t.Threads[call.Thread].TID}
			row.launch = launch
		}
		return row
	}
}

var opFields = slices.Concat(
	table.Fields(
		table.TextCol("name", "Name", "The kernel's name, or the kind of copy.",
			func(r *opRow) string { return r.name }).Names(),
	),
	gpuColumns(func(r *opRow) gpuID { return r.gpu }),
	table.Fields(
		table.Col("stream", "Stream", id, "The CUDA stream.",
			func(r *opRow) table.Value { return known(r.shape.Stream) }).Unless(notRecorded),
		table.IntCol("start_ns", "Start", instant, "When the op began on the GPU.",
			func(r *opRow) int64 { return r.Start }),
		table.IntCol("end_ns", "End", instant, "When it ended.",
			func(r *opRow) int64 { return r.End }),
		table.IntCol("duration_ns", "Duration", nanos, "How long the op ran.",
			func(r *opRow) int64 { return r.End - r.Start }),
		table.Col("correlation", "Correlation", id, "The id that ties the op to its launch, within one process.",
			func(r *opRow) table.Value { return table.IntIf(r.Correlation > 0, r.Correlation) }).OrNone("-"),
	),
	table.Within(func(r *opRow) *launchRow { return r.launch }, launchFields...),
	rangeColumns("The innermost range that owns the op.", func(r *opRow) *trace.Label { return r.label }),
	configColumns("", func(r *opRow) kernels.Config { return kernels.ConfigOf(r.shape) }),
)

var opClassFields = readingColumns(func(r *opRow) classes.Reading { return r.reading })

var launchFields = table.AllUnless(noLaunch,
	table.TextCol("call", "Call", "The CUDA call that launched the op.",
		func(l *launchRow) string { return l.name }).Names(),
	table.IntCol("tid", "Thread", id, "The thread that launched the op.",
		func(l *launchRow) int64 { return l.tid }),
	table.IntCol("launch_ns", "Launched", instant, "When the launch call began.",
		func(l *launchRow) int64 { return l.Start }),
	table.IntCol("call_ns", "In call", nanos, "How long the launch call took.",
		func(l *launchRow) int64 { return l.End - l.Start }),
	table.IntCol("queue_ns", "Queued", nanos, "From the launch call's end to the op's start; 0 if the op began first.",
		func(l *launchRow) int64 { return max(l.op.Start-l.End, 0) }),
)
