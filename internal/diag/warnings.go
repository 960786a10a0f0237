package diag

import (
	"fmt"
	"slices"

	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/model/quality"
	"github.com/nsysq/nsysq/trace"
)

// Warnings qualify every analysis of a model. The caller may change the list.
func Warnings(m *model.Model) List { return slices.Clone(warningsOf(m)) }

// AllWarnings are those of an answer that is about ranges.
func AllWarnings(m *model.Model) List { return append(Warnings(m), RangeWarnings(m)...) }

var warningsOf = model.PerSelection(findWarnings)

func findWarnings(m *model.Model) List {
	return slices.Concat(
		UnreadWarnings(m.Trace),
		warnOfNoOps(m),
		warnOfOrphans(m),
		warnOfLosses(m),
		warnOfUntraced(m),
		warnOfSkew(m),
		warnOfWholeGraphs(m),
		warnOfSharing(m),
		warnOfBadRows(m.Trace),
		SizeWarnings(m.Trace),
		warnOfBatches(m),
		warnOfUnusedRecords(m.Trace),
	)
}

// warning is a list of one.
func warning(code Code, format string, args ...any) List { return List{Newf(code, format, args...)} }

// UnreadWarnings is the part of Warnings that is about tables which were not read.
func UnreadWarnings(t *trace.Trace) List {
	if len(t.Unread) == 0 {
		return nil
	}
	return warning(UnreadTable, "An expected table is absent, and %s is there but was not read: "+
		"its events are missing from every number. Export again with another version of nsys, or update nsysq.",
		human.List(t.Unread, 4))
}

// SizeWarnings is the part of Warnings that is about numbers of bytes.
func SizeWarnings(t *trace.Trace) List {
	if t.BadSizes == 0 {
		return nil
	}
	return warning(BadSizes, "Left out %s below 0 or above 35 TB, so sums of bytes are unknown "+
		"or too low. Export the report again.", human.Plural(t.BadSizes, "size"))
}

func warnOfNoOps(m *model.Model) List {
	if !m.HasOps() {
		return warning(NoGPUData, "No GPU work was read, so GPU numbers are unknown, not zero. %s",
			CureFor(m.Trace, quality.OpData, whyNoOps(m)))
	}
	if quality.SurveyOf(m).Ops > 0 {
		return nil
	}
	extent := interval.Nothing
	for gpu := range int32(len(m.Trace.GPUs)) {
		extent = extent.Hull(m.Busy(gpu).Extent())
	}
	return warning(EmptySelection, "No op was launched in the selection. The ops run from %s to %s; "+
		"widen --from and --to, or select another range.",
		human.Instant(extent.Start-m.Origin), human.Instant(extent.End-m.Origin))
}

func whyNoOps(m *model.Model) string {
	switch {
	case quality.HasLaunchCalls(m.Facts):
		return "Work was launched, but its records were lost. " +
			"Synchronise before the program exits, and use an nsys at least as new as the driver."
	case quality.TracedCUDA(m.Trace):
		return "CUDA was traced, and the job launched nothing. " +
			"Check that it uses the GPU, and that it does so inside the captured window. " + TraceChildren
	}
	return CureFor(m.Trace, quality.CallData, "CUDA was not traced. "+HowToTrace("cuda"))
}

func warnOfOrphans(m *model.Model) List {
	s := quality.SurveyOf(m)
	if s.Orphans == 0 {
		return nil
	}
	cure := CureFor(m.Trace, quality.CallData,
		"Migrations of unified memory have none; for other work, start the capture before it is launched.")
	return warning(NoLaunch, "No launch call was found for %s (%s), which count as GPU time, but in no range. %s",
		human.Plural(s.Orphans, "op"), human.Duration(s.OrphanTime), cure)
}

func warnOfLosses(m *model.Model) List {
	t := m.Trace
	lost := quality.SelectedLosses(m).Lost
	if len(lost) == 0 || !m.HasOps() { // without any op, another warning says more
		return nil
	}
	losses := quality.AllLosses(m.Facts)
	running := m.Running()
	midway := 0
	var withoutOps []string
	for _, call := range lost {
		if losses.Midway(call) {
			midway++
		}
		process := m.ProcessOf(t.Calls[call].Thread)
		if running[process].Count() > 0 {
			continue
		}
		if pid := fmt.Sprint(m.PID(process)); !slices.Contains(withoutOps, pid) {
			withoutOps = append(withoutOps, pid)
		}
	}
	effect := "They come after the last recorded launch, so the capture's end cut them off and idle time is " +
		"not affected. Synchronise before the capture ends."
	if midway > 0 {
		effect = fmt.Sprintf("Idle time may be too high as well: the capture's end does not explain %s of them. "+
			"Capture a shorter run, and synchronise before it ends.", human.Count(midway))
	}
	warnings := warning(LostOps, "%s left no GPU record, so GPU work is too low. %s",
		human.Plural(len(lost), "launch"), CureFor(t, quality.OpData, effect))
	if len(withoutOps) > 0 {
		warnings.Addf(ProcessWithoutOps,
			"No op was recorded for pid %s, despite launches: its zeros are not measurements. %s",
			human.List(withoutOps, 8),
			CureFor(t, quality.OpData, "Let every process exit normally, or leave it out with --pid."))
	}
	return warnings
}

func warnOfUntraced(m *model.Model) List {
	var pids []string
	for process, untraced := range quality.Untraced(m.Facts) {
		if untraced && m.ProcessSelected(int32(process)) {
			pids = append(pids, fmt.Sprint(m.PID(int32(process))))
		}
	}
	if len(pids) == 0 {
		return nil
	}
	return warning(UntracedProcess, "No CUDA call was recorded for pid %s, which runs ranges in which others launch "+
		"kernels: its GPU work is unknown, and missing from sums. %s", human.List(pids, 8), TraceChildren)
}

// TraceChildren is the cure for processes whose CUDA work is not in a capture.
const TraceChildren = "Child processes may not have been traced: start them with spawn in place of fork, " +
	"let them exit normally, or profile each by itself."

func warnOfSkew(m *model.Model) List {
	s := quality.SurveyOf(m)
	if s.Early == 0 {
		return nil
	}
	return warning(Skew, "The CPU and GPU clocks disagree: %s began up to %s before being launched. "+
		"Ownership and GPU durations hold; do not rely on CPU-to-GPU differences that small.",
		human.Plural(s.Early, "op"), human.Duration(s.Skew))
}

func warnOfWholeGraphs(m *model.Model) List {
	s := quality.SurveyOf(m)
	if s.Graphs == 0 {
		return nil
	}
	return warning(WholeGraphs, "CUDA graphs were traced whole (%s, %s): their kernels, and the idle time "+
		"between them, are unseen and count as busy. Capture with --cuda-graph-trace=node to see inside, "+
		"with `nsysq graphs`.",
		human.Plural(s.Graphs, "replay"), human.Duration(s.GraphTime))
}

// warnOfSharing names the first selected GPU that several processes use.
func warnOfSharing(m *model.Model) List {
	users := map[model.Hardware][]string{}
	for gpu, g := range m.Trace.GPUs {
		hardware := m.Hardware(int32(gpu))
		users[hardware] = append(users[hardware], fmt.Sprint(m.PID(g.Process)))
	}
	for gpu := range int32(len(m.Trace.GPUs)) {
		hardware := m.Hardware(gpu)
		if len(m.Watching(gpu)) == 0 || len(users[hardware]) == 1 {
			continue
		}
		share := "share one physical GPU"
		if !hardware.Certain {
			share = fmt.Sprintf("each use device %d, which may be one physical GPU", hardware.ID)
		}
		return warning(SharedGPU, "Processes %s %s: one's idle time may be the other's work. "+
			"`nsysq idle --merge-processes` treats them as one.", human.List(users[hardware], 8), share)
	}
	return nil
}

// AfterMerging replaces the warning that advises merging processes by what is then left to doubt, if anything.
func AfterMerging(warnings List, surelyOneGPU bool) List {
	i := slices.IndexFunc(warnings, func(w Remark) bool { return w.Code == SharedGPU })
	switch {
	case i < 0:
	case surelyOneGPU:
		warnings = slices.Delete(warnings, i, i+1)
	default:
		warnings[i].Message = "Processes were merged because they use the same device number, and the export " +
			"cannot tell whether that is one physical GPU. If it is not, the idle time is too low: do not merge them."
	}
	return warnings
}

func warnOfBadRows(t *trace.Trace) List {
	if t.Dropped == 0 {
		return nil
	}
	return warning(BadRows, "Dropped %s with no duration or an end before the start, "+
		"so totals may be too low. If they are many, capture again.", human.Plural(t.Dropped, "row"))
}

func warnOfBatches(m *model.Model) List {
	s := quality.SurveyOf(m)
	if s.Batches == 0 {
		return nil
	}
	return warning(BatchedCopies, "%s were traced in %s, and each batch counts as one op. "+
		"Bytes and times hold, and `nsysq transfers` counts the copies.",
		human.Plural(s.BatchedCopies, "copy"), human.Plural(s.Batches, "batch"))
}

func warnOfUnusedRecords(t *trace.Trace) List {
	var warnings List
	if t.HasJIT {
		warnings.Addf(JIT, "The program compiled GPU code while it ran (JIT), and those records are not read: "+
			"that time counts under the CUDA call that asked for it, and may be missing from cause load. "+
			"Warm up before measuring, or leave it out with --from.")
	}
	if t.HasHostCallbacks {
		warnings.Addf(HostCallbacks, "The program ran host callbacks in its streams or graphs, and those records "+
			"are not read: while a stream waits for one, the GPU counts as idle, mostly with cause queued. "+
			"Put an NVTX range inside a callback to measure it.")
	}
	return warnings
}
