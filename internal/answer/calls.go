package answer

import (
	"slices"

	"github.com/nsysq/nsysq/internal/analysis/calls"
	"github.com/nsysq/nsysq/internal/analysis/sample"
	"github.com/nsysq/nsysq/internal/diag"
	"github.com/nsysq/nsysq/internal/session"
	"github.com/nsysq/nsysq/internal/table"
	"github.com/nsysq/nsysq/trace"
)

// Calls asks what the CUDA and MPI calls cost, or the OS calls.
type Calls struct{ calls.Options }

// CallsTables are those that Calls can answer with.
var CallsTables = []*table.Schema{&callsTable.Schema, &mpiCallsTable.Schema, &osCallsTable.Schema}

// Needs implements [Question].
func (q Calls) Needs() session.Needs {
	needs := session.Needs{Parts: trace.MPICalls, Local: true, Reach: calls.Reach}
	if q.OS {
		needs.Parts = trace.OSCalls
	}
	return needs
}

func (q Calls) answer(c *session.Capture) (*table.Result, error) {
	rows := functionRows(c, calls.Summarise(c.Model, q.Options))
	result := &table.Result{Headline: headline(c)}
	var hint string
	if q.OS {
		result.Tables = []*table.Table{osCallsTable.Of(rows)}
		result.Warnings = diag.OSCallWarnings(c.Trace)
		hint = "Times are added over all threads, sleeping helpers included. " +
			"`nsysq idle` shows the OS calls that held up launches."
	} else {
		inMPI := mpiCallsTable.Of(functionRows(c, calls.SummariseMPI(c.Model)))
		result.Tables = []*table.Table{callsTable.Of(rows), inMPI}
		result.Warnings = diag.CallWarnings(c.Trace)
		hint = "Waiting is time spent on the GPU's account, not the call's own cost: " +
			"that is how a cudaMalloc or cudaFree can be slow."
	}
	result.Warnings.Add(diag.Warnings(c.Model)...)
	if len(rows) > 0 {
		result.Hints = []string{hint}
	}
	return result, nil
}

type functionRow struct {
	calls.Function
	hasOps bool
}

func functionRows(c *session.Capture, functions []calls.Function) []functionRow {
	var rows []functionRow
	for _, function := range functions {
		rows = append(rows, functionRow{function, c.HasOps()})
	}
	return rows
}

var functionFields = slices.Concat(
	table.Fields(
		table.TextCol("name", "Call", "The function, without its version suffix.",
			func(f *functionRow) string { return f.Name }).Names(),
		table.IntCol("count", "Count", count, "How often it was called.",
			func(f *functionRow) int64 { return f.Durations.N }).Total(),
		table.IntCol("total_ns", "CPU time", nanos, "Sum of the calls' durations, over all threads.",
			func(f *functionRow) int64 { return f.Durations.Sum }).Total(),
	),
	spreadColumns("the calls' durations", func(f *functionRow) *sample.Sample { return &f.Durations }),
	table.Fields(
		table.Col("gpu_busy_ns", "GPU running", nanos, "The part of the calls' time in which an op of the process ran.",
			func(f *functionRow) table.Value { return table.IntIf(f.hasOps, f.Running) }).Total().Unless(noOps),
	),
)

var callsTable = table.Define(
	table.Schema{
		Name:  "calls",
		Title: "CUDA calls",
		Doc:   "A row per CUDA function, the largest total first.",
		Brief: "name count total_ns median_ns max_ns waiting_ns launched_ns failed?",
		Limit: 25,
	},
	functionFields,
	table.Fields(
		table.Col("waiting_ns", "Waiting", nanos,
			"The part of the calls' time that is a wait: all of a synchronisation or blocking copy, "+
				"and of any other long call the part with an op running.",
			func(f *functionRow) table.Value { return table.IntIf(f.hasOps || f.Sync, f.Waiting) },
		).Total().Unless(noOps),
		table.Col("ops", "Ops", count, "Ops that the calls launched.",
			func(f *functionRow) table.Value { return table.IntIf(f.hasOps, f.Ops) }).Total().Unless(noOps),
		table.Col("launched_ns", "GPU work", nanos, "Sum of the durations of the ops that the calls launched.",
			func(f *functionRow) table.Value { return table.IntIf(f.hasOps, f.Launched) }).Total().Unless(noOps),
		table.IntCol("failed", "Failed or not ready", count,
			"Calls that returned something other than 0. A Query does so while the work is not ready.",
			func(f *functionRow) int64 { return f.Failed }).Total(),
	),
)

var osCallsTable = table.Define(
	table.Schema{
		Name:  "calls",
		Title: "OS calls",
		Doc:   "With --os: a row per OS function, the largest total first.",
		Brief: "name count total_ns median_ns max_ns gpu_busy_ns",
		Limit: 25,
	},
	functionFields,
)

var mpiCallsTable = table.Define(
	table.Schema{
		Name:  "mpi_calls",
		Title: "MPI calls",
		Doc:   "A row per MPI function, the largest total first.",
		Brief: "name count total_ns median_ns max_ns gpu_busy_ns",
		Limit: 25,
	},
	functionFields,
)
