package answer

import (
	"github.com/nsysq/nsysq/internal/analysis/nsysstats"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/symbol"
	"github.com/nsysq/nsysq/internal/table"
	"github.com/nsysq/nsysq/trace"
)

var apiTraceReport = &NsysReport{schemas: []*table.Schema{&apiTraceTable.Schema}, make: listAPITrace}

type tracedCall struct {
	*trace.Call
	name   string
	thread *trace.Thread
	pid    int64
}

func listAPITrace(m *model.Model, _ symbol.Naming) *table.Table {
	t := m.Trace
	var names []string
	for _, name := range t.CallNames {
		names = append(names, nsysstats.CallName(name))
	}
	selected := m.SelectedCalls()
	return apiTraceTable.Lazy(len(selected), func(i int) tracedCall {
		call := &t.Calls[selected[i]]
		thread := &t.Threads[call.Thread]
		return tracedCall{call, names[call.Name], thread, m.PID(thread.Process)}
	})
}

var apiTraceTable = table.Define(
	nsysSchema("cuda_api_trace", "Every CUDA call."),
	table.Fields(
		nsysInt("Start (ns)", instant, "When the call began.", func(r *tracedCall) int64 { return r.Start }),
		nsysInt("Duration (ns)", nanos, "How long the call took.", func(r *tracedCall) int64 { return r.End - r.Start }),
		nsysText("Name", "The function.", func(r *tracedCall) string { return r.name }).Names(),
		nsysColumn("Result", id, "What it returned; 0 is success.",
			func(r *tracedCall) table.Value { return known(r.Result()) }).Unless("it is no code of CUDA's"),
		nsysColumn("CorrID", id, "The id that ties the call to its ops.",
			func(r *tracedCall) table.Value { return table.IntIf(r.Correlation > 0, r.Correlation) }).OrNone("-"),
		nsysInt("Pid", id, "The process.", func(r *tracedCall) int64 { return r.pid }),
		nsysInt("Tid", id, "The thread.", func(r *tracedCall) int64 { return r.thread.TID }),
		nsysColumn("T-Pri", id, "The thread's priority.",
			func(r *tracedCall) table.Value { return table.IntIf(r.thread.HasPriority, r.thread.Priority) }).OrNone("-"),
		nsysText("Thread Name", "The thread's name.",
			func(r *tracedCall) string { return r.thread.Name }).Names().OrNone("-"),
	),
)
