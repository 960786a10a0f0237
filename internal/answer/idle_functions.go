package answer

import (
	"fmt"
	"slices"
	"strings"

	"github.com/nsysq/nsysq/internal/analysis/idle"
	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/diag"
	"github.com/nsysq/nsysq/internal/table"
	"github.com/nsysq/nsysq/trace"
)

// leastSamples is how many a function needs for chance not to have put it first.
const leastSamples = 10

// topFunction names what the CPU ran most in a GPU's host time. It is "" unless that is a tenth of the idle time.
func topFunction(g *idle.GPU) string {
	const leastPart = 10
	var all []idle.Function
	var samples int64
	for _, f := range g.Functions {
		f.Callers = ""
		all = append(all, f)
		samples += f.Samples
	}
	all = slices.DeleteFunc(idle.MergeFunctions(all), func(f idle.Function) bool { return f.Samples < leastSamples })
	if len(all) == 0 || leastPart*g.Causes[idle.Host] < g.Idle {
		return ""
	}
	top := all[0]
	sentence := fmt.Sprintf("In the program's own code, the CPU was most often in %s (%s of %s, or about %s)",
		human.Clip(top.Name), human.Count(top.Samples), human.Plural(samples, "sample"), human.Duration(int64(top.Idle)))
	isNamed := func(f idle.Function) bool { return !strings.HasPrefix(f.Name, "[") }
	if i := slices.IndexFunc(all, isNamed); i > 0 {
		sentence += fmt.Sprintf("; of the functions with a name, in %s (%s)",
			human.Clip(all[i].Name), human.Count(all[i].Samples))
	}
	return sentence + "."
}

type sampledRow struct {
	idle.Function
	// all is the idle time of all rows.
	all float64
}

func addFunctions(result *table.Result, t *trace.Trace, report *idle.Report) {
	functions := tabulateFunctions(report)
	if len(t.Ops) > 0 {
		functions.IfEmpty = "No idle time was due to the program's own code."
	}
	if len(t.Samples) > 0 && functions.Len > 0 && functions.Row(0).Get("samples").Int < leastSamples {
		result.Notes.Addf(diag.TooLittle, "No function has %d samples, so their order is mostly chance.", leastSamples)
	}
	result.Tables = append(result.Tables, functions)
	result.Main = functions.Name
	result.Warnings.Add(diag.SampleWarnings(t)...)
}

func tabulateFunctions(report *idle.Report) *table.Table {
	var all []idle.Function
	for _, gpu := range report.GPUs {
		all = append(all, gpu.Functions...)
	}
	var rows []sampledRow
	for _, f := range idle.MergeFunctions(all) {
		rows = append(rows, sampledRow{Function: f})
	}
	return sampledTable.Of(settleFunctions(rows))
}

func settleFunctions(rows []sampledRow) []sampledRow {
	var all float64
	for _, row := range rows {
		all += row.Idle
	}
	for i := range rows {
		rows[i].all = all
	}
	return rows
}

var sampledTable = table.Define(
	table.Schema{
		Name:  "idle_functions",
		Title: "What the CPU ran in host time",
		Doc:   "With --by function: a row per function that launching threads ran in host time, the most samples first.",
		Brief: "function module samples idle_ns share_pct callers?",
		Limit: 12,
	},
	table.Fields(
		table.TextCol("function", "Function",
			"The innermost frame outside the operating system's kernel; if that is unresolved, its module in brackets. "+
				idle.NotSampled+" is host time with too few samples to tell.",
			func(r *sampledRow) string { return r.Name }).Names(),
		table.Col("module", "Module", text, "The program or library that holds it, without its folder.",
			func(r *sampledRow) table.Value { return table.StrOrNull(r.Module) }).Names().OrNone("-"),
		table.IntCol("samples", "Samples", count, "The samples that found it, added over the idle GPUs.",
			func(r *sampledRow) int64 { return r.Samples }).Total(),
		table.Col("idle_ns", "Idle (estimate)", nanos, "An estimate: its samples' share of their thread's host time.",
			func(r *sampledRow) table.Value { return table.Round(r.Idle) }).Total(),
		table.Col("share_pct", "Share", percent, "That as a share of all host time.",
			func(r *sampledRow) table.Value { return table.Float(100 * r.Idle / r.all) }),
		table.Col("callers", "Called from", text, "With `nsysq idle --callers`: the functions that called it, outwards.",
			func(r *sampledRow) table.Value { return table.StrOrNull(r.Callers) }).Names().OrNone("-"),
	),
).Combining(table.Merger[sampledRow]{
	Key: func(r *sampledRow) string { return fmt.Sprintf("%q", r.Code) },
	Add: func(into, r *sampledRow) {
		into.Samples += r.Samples
		into.Idle += r.Idle
	},
	Before: func(a, b *sampledRow) bool { return a.Samples > b.Samples },
	Settle: settleFunctions,
})
