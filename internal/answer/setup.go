package answer

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/model/quality"
	"github.com/nsysq/nsysq/internal/table"
	"github.com/nsysq/nsysq/trace"
)

// setup is what an export says of the machine and the capture, in words. What it does not record is "".
type setup struct {
	gpu, driver, cuda, nsys, cpu, os, length, traced, settings string
}

// setupParts is what setupOf needs to tell what was traced.
const setupParts = trace.OSCalls | trace.MPICalls | trace.Stalls | trace.Allocations

func setupOf(f *model.Facts) setup {
	info := &f.Trace.Info
	s := setup{
		gpu:      gpuModels(f),
		driver:   info.DriverVersion,
		cuda:     info.CUDAVersion,
		nsys:     info.NsysVersion,
		cpu:      cpuModel(info),
		os:       info.OS,
		traced:   tracedData(f.Trace),
		settings: captureSettings(info),
	}
	if info.Duration > 0 {
		s.length = human.Duration(info.Duration)
	}
	return s
}

// item is one thing that is known of a capture.
type item struct {
	key, title string
	value      *string
}

// items lists the fields, so that they can be shown and changed in turn. The keys are released.
func (s *setup) items() []item {
	return []item{
		{"gpu", "GPU", &s.gpu},
		{"driver", "Driver", &s.driver},
		{"cuda", "CUDA (driver API)", &s.cuda},
		{"nsys", "Nsight Systems (exporter)", &s.nsys},
		{"cpu", "CPU", &s.cpu},
		{"os", "Operating system", &s.os},
		{"length", "Capture length", &s.length},
		{"traced", "Traced", &s.traced},
		{"settings", "Capture settings", &s.settings},
	}
}

var itemFields = table.Fields(
	table.TextCol("key", "Key", "A stable name for the item.", func(i *item) string { return i.key }),
	table.TextCol("item", "Item", "What is described.", func(i *item) string { return i.title }),
	table.Col("value", "Value", text, "What the export says of it.",
		func(i *item) table.Value { return table.StrOrNull(*i.value) }).OrNone("not recorded"),
)

// joinSetups makes one of several. Join gets the distinct values that are recorded of each item.
func joinSetups(setups []setup, join func(values []string) string) setup {
	var joined setup
	for i, into := range joined.items() {
		var values []string
		for _, s := range setups {
			if value := *s.items()[i].value; value != "" && !slices.Contains(values, value) {
				values = append(values, value)
			}
		}
		*into.value = join(values)
	}
	return joined
}

// ifRecorded puts a value into a phrase, and is "" without one.
func ifRecorded(format, value string) string {
	if value == "" {
		return ""
	}
	return fmt.Sprintf(format, value)
}

// gpuModels names the GPUs that were used or, if none was, those of the machine.
func gpuModels(f *model.Facts) string {
	if !f.HasOps() {
		return tally(f.Trace.Info.GPUModels)
	}
	var models []string
	seen := map[model.Hardware]bool{}
	for index, gpu := range f.Trace.GPUs {
		if hardware := f.Hardware(int32(index)); !seen[hardware] {
			seen[hardware] = true
			models = append(models, gpu.Model)
		}
	}
	return tally(models)
}

// tally writes "2 × A, B".
func tally(names []string) string {
	counts := map[string]int{}
	for _, name := range names {
		counts[name]++
	}
	delete(counts, "")
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		if counts[name] > 1 {
			name = fmt.Sprintf("%d × %s", counts[name], name)
		}
		parts = append(parts, name)
	}
	return strings.Join(parts, ", ")
}

func cpuModel(info *trace.Info) string {
	if info.CPUCores == "" {
		return info.CPU
	}
	return ifRecorded("%s, ", info.CPU) + info.CPUCores + " cores"
}

func tracedData(t *trace.Trace) string {
	var traced []string
	addIf := func(present bool, name string) {
		if present {
			traced = append(traced, name)
		}
	}
	addIf(quality.TracedCUDA(t) || len(t.Ops) > 0, "CUDA")
	addIf(t.RangeList().Len() > 0, "NVTX")
	addIf(len(t.MPICalls) > 0, "MPI")
	addIf(len(t.OSCalls) > 0, "OS calls")
	addIf(t.HasScheduling, "scheduling")
	addIf(len(t.Allocations) > 0, "allocations")
	return strings.Join(traced, ", ")
}

// captureSettings lists those that are on.
func captureSettings(info *trace.Info) string {
	var settings []string
	for _, name := range slices.Sorted(maps.Keys(info.Settings)) {
		value := info.Settings[name]
		// The per-process copies are placeholders in current exports, and would contradict what was traced.
		if value == "false" || value == "0" || strings.HasPrefix(name, "PROCESS_0:") {
			continue
		}
		settings = append(settings, strings.TrimSuffix(strings.ToLower(name+"="+value), "=true"))
	}
	return strings.Join(settings, ", ")
}

// settingsInWords has those that are on and that bear on the results, for a reader who does not know nsys.
func settingsInWords(info *trace.Info) []string {
	var words []string
	addIf := func(name, value, text string) {
		if info.Settings[name] == value {
			words = append(words, text)
		}
	}
	addIf("CUDA_GRAPH_TRACE_OPTIONS:MODE", "Graph", "CUDA graphs traced whole")
	addIf("CUDA_GRAPH_TRACE_OPTIONS:MODE", "Node", "CUDA graphs traced node by node")
	addIf("CUDA_SKIP_SOME_API_CALLS", "true", "minor CUDA calls not traced")
	addIf("CUDA_TRACE_SCOPE", "SystemWide", "CUDA traced on the whole machine")
	addIf("OS_RUNTIME_OPTIONS:COLLECT_BACKTRACES", "true", "call stacks of OS calls recorded")
	threshold := info.Settings["OS_RUNTIME_OPTIONS:DURATION_THRESHOLD_NS"]
	if ns, err := strconv.ParseInt(threshold, 10, 64); err == nil && ns > 0 {
		words = append(words, "OS calls under "+human.Setting(ns)+" not traced")
	}
	return words
}
