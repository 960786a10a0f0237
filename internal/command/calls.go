package command

import (
	"slices"

	"github.com/spf13/pflag"

	"github.com/nsysq/nsysq/internal/analysis/calls"
	"github.com/nsysq/nsysq/internal/analysis/sample"
	"github.com/nsysq/nsysq/internal/diag"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/table"
	"github.com/nsysq/nsysq/trace"
)

type functionRow struct {
	calls.Function
	hasOps bool
}

func functionOpsColumn(name, title string, unit table.Unit, doc string, get func(*functionRow) int64) table.Field[functionRow] {
	return table.Col(name, title, unit, doc, func(f *functionRow) table.Value { return table.IntIf(f.hasOps, get(f)) }).Unless(noOps)
}

var functionFields = slices.Concat(table.Fields(
	table.TextCol("name", "Call", "The function, without its version suffix.", func(f *functionRow) string { return f.Name }).Names(),
	table.IntCol("count", "Count", count, "How often it was called.", func(f *functionRow) int64 { return f.Durations.N }),
	table.IntCol("total_ns", "CPU time", nanos, "Sum of the calls' durations, over all threads.", func(f *functionRow) int64 { return f.Durations.Sum })),
	spreadColumns("the calls' durations", func(f *functionRow) *sample.Sample { return &f.Durations }), table.Fields(
		functionOpsColumn("gpu_busy_ns", "GPU running", nanos, "The part of the calls' time in which an op of the process ran.", func(f *functionRow) int64 { return f.Running })))

var (
	callsTable = table.Define(table.Schema{Name: "calls", Title: "CUDA calls", Doc: "A row per CUDA function, the largest total first.", Limit: 25,
		Brief: "name count total_ns median_ns max_ns waiting_ns launched_ns failed?"}, functionFields, table.Fields(
		table.Col("waiting_ns", "Waiting", nanos, "The part of the calls' time that is a wait: all of a synchronisation or blocking copy, and of any other long call the part with an op running.",
			func(f *functionRow) table.Value { return table.IntIf(f.hasOps || f.Sync, f.Waiting) }).Unless(noOps),
		functionOpsColumn("ops", "Ops", count, "Ops that the calls launched.", func(f *functionRow) int64 { return f.Ops }),
		functionOpsColumn("launched_ns", "GPU work", nanos, "Sum of the durations of the ops that the calls launched.", func(f *functionRow) int64 { return f.Launched }),
		table.IntCol("failed", "Not 0", count, "Calls that returned something other than 0. A Query does so while the work is not ready.", func(f *functionRow) int64 { return f.Failed })))
	osCallsTable = table.Define(table.Schema{Name: "calls", Title: "OS calls", Doc: "With --os: a row per OS function, the largest total first.", Limit: 25,
		Brief: "name count total_ns median_ns max_ns gpu_busy_ns"}, functionFields)
)

var callsCommand = &Command{
	Name: "calls", Args: "[FILE]", Short: "CPU time of each CUDA call, how much of it was waiting, and the GPU work it launched",
	Example: "nsysq calls report.sqlite\nnsysq calls --os",
	Tables:  []*table.Schema{&callsTable.Schema, &osCallsTable.Schema},
	PerCapture: func(flags *pflag.FlagSet) Analyser {
		os := flags.Bool("os", false, "OS calls in place of CUDA calls")
		return Analyser{Needs: func() (Needs, error) {
			if *os {
				return Needs{Parts: trace.OSCalls}, nil
			}
			return Needs{}, nil
		}, Analyse: func(c *Capture) (*table.Result, error) {
			var rows []functionRow
			for _, f := range calls.Summarise(c.Model, *os) {
				rows = append(rows, functionRow{f, c.HasOps()})
			}
			result := &table.Result{Headline: c.headline(), Tables: []*table.Table{callsTable.Of(rows)}, Warnings: append(missingCalls(c, *os), warningsOf(c.Warnings())...)}
			hint := "Waiting is time spent on the GPU's account, not the call's own cost: that is how a cudaMalloc or cudaFree can be slow."
			if *os {
				result.Tables[0], hint = osCallsTable.Of(rows), "Times are added over all threads, sleeping helpers included. `nsysq idle` shows the OS calls that held up launches."
			}
			if len(rows) > 0 {
				result.Hints = []string{hint}
			}
			return result, nil
		}}
	},
}

func missingCalls(c *Capture, os bool) []diag.Remark {
	switch {
	case os && len(c.Trace.OSCalls) == 0:
		cure := c.CureFor(model.OSCallData, "They are traced on Linux only. "+model.HowToTrace("osrt"))
		return []diag.Remark{{Code: "no-os-calls", Message: "No OS call was read, so their time is unknown. " + cure}}
	case !os && len(c.Trace.Calls) == 0:
		cure := model.HowToTrace("cuda")
		if c.TracedCUDA() || c.HasOps() {
			cure = "CUDA was traced, so check that the program calls it inside the captured window."
		}
		return []diag.Remark{{Code: "no-calls", Message: "No CUDA call was read. " + c.CureFor(model.CallData, cure)}}
	}
	return nil
}
