package model

import (
	"fmt"
	"slices"
	"strings"

	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/base/interval"
)

// Warning says what something in the export does to the numbers, and what to do.
type Warning struct {
	Code    string `json:"code"`
	Message string `json:"message"`
}

type warnings []Warning

func (w *warnings) addIf(raised bool, code, format string, args ...any) {
	if raised {
		*w = append(*w, Warning{code, fmt.Sprintf(format, args...)})
	}
}

// Warnings qualify every analysis of the model.
func (m *Model) Warnings() []Warning { return m.warnings() }

func (m *Model) findWarnings() []Warning {
	t := m.Trace
	s := m.Survey()
	w := warnings(m.UnreadWarnings())
	if !m.HasOps() {
		w.addIf(true, "no-gpu-data", "No GPU work was read, so GPU numbers are unknown, not zero. %s",
			m.CureFor(OpData, m.whyNoOps()))
	} else if s.Ops == 0 {
		extent := m.opExtent()
		w.addIf(true, "empty-selection", "No op was launched in the selection. The ops run from %s to %s; "+
			"widen --from and --to, or select another range.",
			human.Instant(extent.Start-m.Origin), human.Instant(extent.End-m.Origin))
	}
	w.addIf(s.Orphans > 0, "no-launch", "No launch call was found for %s (%s), which count as GPU time, but in no range. %s",
		human.Plural(s.Orphans, "op"), human.Duration(s.OrphanTime), m.CureFor(CallData,
			"Migrations of unified memory have none; for other work, start the capture before it is launched."))
	if m.HasOps() {
		m.warnOfLosses(&w)
	}
	w.addIf(s.Early > 0, "skew", "The CPU and GPU clocks disagree: %s began up to %s before being launched. "+
		"Ownership and GPU durations hold; do not rely on CPU-to-GPU differences that small.",
		human.Plural(s.Early, "op"), human.Duration(s.Skew))
	w.addIf(s.Graphs > 0, "whole-graphs", "CUDA graphs were traced whole (%s, %s): their kernels, and the idle time "+
		"between them, are unseen and count as busy. Capture with --cuda-graph-trace=node to see inside.",
		human.Plural(s.Graphs, "replay"), human.Duration(s.GraphTime))
	m.warnOfSharing(&w)
	w.addIf(t.Dropped > 0, "bad-rows", "Dropped %s with no duration or an end before the start, "+
		"so totals may be too low. If they are many, capture again.", human.Plural(t.Dropped, "row"))
	w = append(w, m.SizeWarnings()...)
	w.addIf(s.Batches > 0, "batched-copies", "%s were traced in %s, and each batch counts as one op. "+
		"Bytes and times hold, and `nsysq transfers` counts the copies.",
		human.Plural(s.BatchedCopies, "copy"), human.Plural(s.Batches, "batch"))
	w.addIf(t.HasJIT, "jit", "The program compiled GPU code while it ran (JIT), and those records are not read: "+
		"that time counts under the CUDA call that asked for it, and may be missing from cause load. "+
		"Warm up before measuring, or leave it out with --from.")
	w.addIf(t.HasHostCallbacks, "host-callbacks", "The program ran host callbacks in its streams or graphs, and those "+
		"records are not read: while a stream waits for one, the GPU counts as idle, mostly with cause queued. "+
		"Put an NVTX range inside a callback to measure it.")
	return w
}

// UnreadWarnings is the part of Warnings that is about tables which were not read.
func (f *Facts) UnreadWarnings() []Warning {
	var w warnings
	w.addIf(len(f.Trace.Unread) > 0, "unread-table", "An expected table is absent, and %s is there but was not read: "+
		"its events are missing from every number. Export again with another version of nsys, or update nsysq.",
		human.List(f.Trace.Unread, 4))
	return w
}

// SizeWarnings is the part of Warnings that is about numbers of bytes.
func (f *Facts) SizeWarnings() []Warning {
	var w warnings
	w.addIf(f.Trace.BadSizes > 0, "bad-sizes", "Left out %s below 0 or above 35 TB, so sums of bytes are unknown "+
		"or too low. Export the report again.", human.Plural(f.Trace.BadSizes, "size"))
	return w
}

// opExtent runs from the first op's start to the latest end of any.
func (m *Model) opExtent() interval.Span {
	extent := interval.Nothing
	for gpu := range int32(len(m.Trace.GPUs)) {
		extent = extent.Hull(m.Busy(gpu).Extent())
	}
	return extent
}

// TracedCUDA reports whether the profiler was watching CUDA, so that no launch means that there was none.
func (f *Facts) TracedCUDA() bool { return len(f.Trace.Calls) > 0 || f.Trace.Info.SawNoCUDA }

func (m *Model) whyNoOps() string {
	switch {
	case m.HasLaunchCalls():
		return "Work was launched, but its records were lost. Synchronise before the program exits, and use an nsys at least as new as the driver."
	case m.TracedCUDA():
		return "CUDA was traced, and the job launched nothing. Check that it uses the GPU, and that it does so inside the captured window."
	}
	return m.CureFor(CallData, "CUDA was not traced. "+HowToTrace("cuda"))
}

// HowToTrace is the cure for an interface that nsys traces unless it is told otherwise.
func HowToTrace(name string) string {
	return "If the capture had a --trace list, add " + name + " to it."
}

func (m *Model) warnOfLosses(w *warnings) {
	t, lost := m.Trace, m.Losses().Lost
	if len(lost) == 0 {
		return
	}
	trailing := 0
	var silent []string
	for _, i := range lost {
		process := m.ProcessOf(t.Calls[i].Thread)
		if m.Running(process).Count() == 0 {
			if pid := fmt.Sprint(m.PID(process)); !slices.Contains(silent, pid) {
				silent = append(silent, pid)
			}
		} else if !m.LostMidway(i) {
			trailing++
		}
	}
	effect := "They come after the last recorded launch, so the capture's end cut them off and idle time is " +
		"not affected. Synchronise before the capture ends."
	if trailing < len(lost) {
		effect = fmt.Sprintf("Idle time may be too high as well: the capture's end does not explain %s of them. "+
			"Capture a shorter run, and synchronise before it ends.", human.Count(len(lost)-trailing))
	}
	w.addIf(true, "lost-ops", "%s left no GPU record, so GPU work is too low. %s",
		human.Plural(len(lost), "launch"), m.CureFor(OpData, effect))
	w.addIf(len(silent) > 0, "process-without-ops", "No op was recorded for pid %s, despite launches: "+
		"its zeros are not measurements. %s", human.List(silent, 8),
		m.CureFor(OpData, "Let every process exit normally, or leave it out with --pid."))
}

func (m *Model) warnOfSharing(w *warnings) {
	users := map[Hardware][]string{}
	var inOrder []Hardware
	for gpu, g := range m.Trace.GPUs {
		h := m.Hardware(int32(gpu))
		users[h] = append(users[h], fmt.Sprint(m.PID(g.Process)))
		if len(m.Watching(int32(gpu))) > 0 {
			inOrder = append(inOrder, h)
		}
	}
	if i := slices.IndexFunc(inOrder, func(h Hardware) bool { return len(users[h]) > 1 }); i >= 0 {
		h := inOrder[i]
		shared := "share one physical GPU"
		if !h.Certain {
			shared = fmt.Sprintf("each use device %d, which may be one physical GPU", h.id)
		}
		w.addIf(true, "shared-gpu", "Processes %s %s: one's idle time may be the other's work. `nsysq idle --merge-processes` treats them as one.",
			human.List(users[h], 8), shared)
	}
}

// HowToAddRanges ends the warning for an export without ranges.
const HowToAddRanges = `Wrap the code in nvtxRangePush("name") and nvtxRangePop(), or in Python in ` +
	`torch.cuda.nvtx.range("name") or nvtx.annotate("name"). If the capture had a --trace list, it needs nvtx.`

// RangeWarnings qualify whatever is reported by range.
func (m *Model) RangeWarnings() []Warning {
	t := m.Trace
	var w warnings
	if len(t.Ranges) == 0 {
		w.addIf(true, "no-ranges", "No NVTX range was read, so nothing can be told by range. %s",
			m.CureFor(RangeData, HowToAddRanges))
		return w
	}
	unclosed := 0
	for i := range m.Ranges {
		if m.Ranges[i].Unclosed() {
			unclosed++
		}
	}
	w.addIf(unclosed > 0, "unclosed", "%s never closed: each runs to the end of the capture and owns all that was launched until then. "+
		"Close them, or end the capture later.", human.Plural(unclosed, "range"))
	m.warnOfOtherThreads(&w)
	captured := 0
	for _, call := range m.Losses().Captured {
		if m.CallOwners()[call] != None {
			captured++
		}
	}
	w.addIf(captured > 0, "captured-ranges", "Ranges enclose %s captured into a CUDA graph: that work counts under the range around the graph's launch, not theirs. "+
		"Put a range around each replay.", human.Plural(captured, "launch"))
	return w
}

func (m *Model) warnOfOtherThreads(w *warnings) {
	owner := m.Owners()
	var open []interval.Set
	var missed, cursor int
	var time int64
	threads := map[int32]bool{}
	for i := range m.Trace.Ops {
		if m.Scope == Process || !m.OpSelected(i) || owner(i) != None || m.Launch(i).Thread == None {
			continue
		}
		if open == nil {
			open = m.OpenAnywhere()
		}
		at := m.Launch(i)
		set := open[m.ProcessOf(at.Thread)]
		if cursor = set.Seek(cursor, at.Time); cursor < len(set) && set[cursor].Start <= at.Time {
			missed, time, threads[at.Thread] = missed+1, time+OpSpan(&m.Trace.Ops[i]).Len(), true
		}
	}
	cure := "--scope process counts them"
	if m.Scope == Thread {
		cure = "--scope auto counts PyTorch's backward pass, and --scope process every thread"
	}
	w.addIf(missed > 0, "other-threads", "%s (%s) launched by %s while a range was open on another thread count in no range; %s.",
		human.Plural(missed, "op"), human.Duration(time), m.ThreadNames(func(thread int32) bool { return threads[thread] }), cure)
}

// ThreadNames lists the chosen threads for a sentence.
func (f *Facts) ThreadNames(chosen func(thread int32) bool) string {
	var names []string
	for i, thread := range f.Trace.Threads {
		name := human.Clip(strings.TrimSpace(thread.Name))
		if !f.Autograd[i] || name == "" {
			name = fmt.Sprint("thread ", thread.TID)
		}
		if chosen(int32(i)) && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return human.List(names, 3)
}
