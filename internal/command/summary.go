package command

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/nsysq/nsysq/internal/analysis/check"
	"github.com/nsysq/nsysq/internal/analysis/comm"
	"github.com/nsysq/nsysq/internal/analysis/kernels"
	"github.com/nsysq/nsysq/internal/analysis/util"
	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/base/parallel"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/table"
	"github.com/nsysq/nsysq/stats"
	"github.com/nsysq/nsysq/trace"
)

// fact is something that is known of a capture; an empty value is not recorded.
type fact struct{ key, title, value string }

var factsTable = table.Define(table.Schema{Name: "capture", Title: "Capture", Doc: "Hardware, versions and settings, a row each.", Brief: "item value"}, table.Fields(
	table.TextCol("key", "Key", "A stable name for the item.", func(f *fact) string { return f.key }),
	table.TextCol("item", "Item", "What is described.", func(f *fact) string { return f.title }),
	table.Col("value", "Value", text, "What the export says of it.", func(f *fact) table.Value { return table.StrOrNull(f.value) }).OrNone("not recorded")))

// factParts is what captureFacts needs to tell what was traced.
const factParts = trace.OSCalls | trace.Stalls | trace.Allocations

// tally writes "2 × A, B".
func tally(names []string) string {
	var parts []string
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		if n := len(slices.DeleteFunc(slices.Clone(names), func(other string) bool { return other != name })); name != "" && n > 1 {
			parts = append(parts, fmt.Sprintf("%d × %s", n, name))
		} else if name != "" {
			parts = append(parts, name)
		}
	}
	return strings.Join(parts, ", ")
}

// gpuModels names the GPUs that were used or, if none was, those of the machine.
func gpuModels(c *Capture) string {
	var models []string
	seen := map[model.Hardware]bool{}
	for gpu, g := range c.Trace.GPUs {
		if h := c.Hardware(int32(gpu)); !seen[h] {
			seen[h], models = true, append(models, g.Model)
		}
	}
	if !c.HasOps() {
		models = c.Trace.Info.GPUModels
	}
	return tally(models)
}

func cpuModel(c *Capture) string {
	if info := c.Trace.Info; info.CPUCores != "" {
		return strings.TrimPrefix(info.CPU+", "+info.CPUCores+" cores", ", ")
	}
	return c.Trace.Info.CPU
}

func captureFacts(c *Capture) []fact {
	t, info := c.Trace, c.Trace.Info
	var traced, settings []string
	for i, name := range []string{"CUDA", "NVTX", "OS calls", "scheduling", "allocations"} {
		if []bool{c.TracedCUDA() || c.HasOps(), len(t.Ranges) > 0, len(t.OSCalls) > 0, t.HasScheduling, len(t.Allocations) > 0}[i] {
			traced = append(traced, name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(info.Settings)) {
		// The per-process copies are placeholders in current exports, and would contradict what was traced.
		if value := info.Settings[name]; value != "false" && value != "0" && !strings.HasPrefix(name, "PROCESS_0:") {
			settings = append(settings, strings.TrimSuffix(strings.ToLower(name+"="+value), "=true"))
		}
	}
	length := ""
	if info.Duration > 0 {
		length = human.Duration(info.Duration)
	}
	return []fact{{"gpu", "GPU", gpuModels(c)}, {"driver", "Driver", info.DriverVersion}, {"cuda", "CUDA (driver API)", info.CUDAVersion},
		{"nsys", "Nsight Systems (exporter)", info.NsysVersion}, {"cpu", "CPU", cpuModel(c)}, {"os", "Operating system", info.OS}, {"length", "Capture length", length},
		{"traced", "Traced", strings.Join(traced, ", ")}, {"settings", "Capture settings", strings.Join(settings, ", ")}}
}

// factLines puts the facts into the few lines that a summary has room for.
func factLines(facts []fact) (lines []string) {
	for _, keys := range [][]string{{"gpu", "GPU: %s", "driver", "driver %s", "cuda", "CUDA %s", "nsys", "nsys %s"}, {"cpu", "CPU: %s", "os", "OS: %s"},
		{"length", "%s captured", "traced", "traced %s"}} {
		var parts []string
		for i := 0; i < len(keys); i += 2 {
			if value := facts[slices.IndexFunc(facts, func(f fact) bool { return f.key == keys[i] })].value; value != "" {
				parts = append(parts, fmt.Sprintf(keys[i+1], value))
			}
		}
		if len(parts) > 0 {
			lines = append(lines, strings.Join(parts, " · "))
		}
	}
	return lines
}

type summaryGPU struct {
	utilRow
	model       string
	exposedComm int64
}

var summaryGPUsTable = table.Define(table.Schema{Name: "gpus", Title: "Where the GPU's time went", Doc: "A row per GPU, from its first op to its last.", Limit: 8,
	Brief: "pid* device observed_ns busy_ns kernel_busy_ns copy_busy_ns graph_busy_ns? idle_ns exposed_comm_ns? busy_pct"},
	gpuColumns(func(g *summaryGPU) gpuID { return g.id }),
	table.Fields(table.Col("model", "Model", text, "The GPU's product name.", func(g *summaryGPU) table.Value { return table.StrOrNull(g.model) }).Names().Unless(notRecorded)),
	usageColumns(func(g *summaryGPU) *util.Usage { return &g.Usage }), table.Fields(exposedCommColumn(func(g *summaryGPU) int64 { return g.exposedComm })),
).Combining(table.Merger[summaryGPU]{Add: func(into, g *summaryGPU) {
	addInto(&into.Observed, &g.Observed, &into.Busy, &g.Busy, &into.Kernel, &g.Kernel, &into.Copy, &g.Copy, &into.Graph, &g.Graph, &into.exposedComm, &g.exposedComm)
	if into.id = (gpuID{-1, -1}); into.model != g.model {
		into.model = ""
	}
}})

// summaryRows is how many ranges, kernels and findings a terminal gets.
const summaryRows = 4

var summaryCommand = &Command{
	Name: "summary", Args: "[FILE...]", Several: true, Short: "One screen: the hardware, where the time went, and the worst findings",
	Example: "nsysq report.sqlite\nnsysq summary report.sqlite --table capture",
	Tables:  []*table.Schema{&summaryGPUsTable.Schema, &factsTable.Schema, &plainRanges.named.Schema, &summaryKernelsTable.Schema, &findingsTable.Schema},
	PerCapture: func(flags *pflag.FlagSet) Analyser {
		extra := commFlag(flags)
		return Analyser{Needs: needing(factParts | checkParts), Analyse: func(c *Capture) (*table.Result, error) { return answerSummary(c, extra.Is), nil }}
	},
}

var summaryKernelsTable = table.Define(table.Schema{Name: "kernels", Title: "Top kernels", Doc: "A row per kernel name, the largest total first.",
	Brief: "name count total_ns share_pct median_ns p95_ns"}, kernelFields[:slices.IndexFunc(kernelFields, func(f table.Field[kernelRow]) bool { return f.Name == "grid" })]).Combining(kernelMerger)

func answerSummary(c *Capture, extraComm *regexp.Regexp) *table.Result {
	var gpus []summaryGPU
	var ranges []stats.Range
	var report stats.Report
	var top []kernelRow
	var found []check.Finding
	parallel.Do(func() { ranges, report = stats.Ranges(c.Attribution()) }, func() {
		top = kernelRows(c, kernels.Names(c.Trace, "short"), false)
		isComm := comm.Kernels(c.Trace, extraComm)
		for _, g := range util.GPUs(c.Model) {
			gpus = append(gpus, summaryGPU{utilRow{g.In(interval.Always), c.gpuID(g.Index)}, c.Trace.GPUs[g.Index].Model, comm.Measure(c.Model, isComm, g.Index).Exposed})
		}
	}, func() { found = check.Run(c.Model, thresholdFlags(pflag.NewFlagSet("", pflag.ContinueOnError))()) })
	facts := captureFacts(c)
	capture, rangeTable, kernelTable, findingTable := factsTable.Of(facts), plainRanges.named.Of(ranges), summaryKernelsTable.Of(top), findings(c, found)
	capture.Quiet, rangeTable.Title, rangeTable.Footnotes = true, "Top ranges", rangeFootnotes(c)
	rangeTable.Limit, kernelTable.Limit, findingTable.Limit = summaryRows, summaryRows, 1
	result := &table.Result{Headline: c.headline(), Lead: factLines(facts), Warnings: warningsOf(report.Warnings),
		Tables: []*table.Table{summaryGPUsTable.Of(gpus), capture, rangeTable, kernelTable, findingTable},
		Hints:  []string{"More: nsysq ranges, idle, kernels, check; --table capture lists the settings."}}
	if report.Totals != nil {
		result.Headline = c.headline(human.Plural(len(gpus), "GPU"), human.Plural(report.Totals.Ops, "op"), human.Plural(len(c.Ranges), "range"))
	}
	return result
}
