package diag

import (
	"fmt"
	"slices"
	"strings"

	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/model/quality"
	"github.com/nsysq/nsysq/trace"
)

// RangeWarnings qualify whatever is reported by range.
func RangeWarnings(m *model.Model) List {
	if m.Trace.RangeList().Len() == 0 {
		return warning(NoRanges, "No NVTX range was read, so nothing can be told by range. %s", HowToAddRanges(m.Trace))
	}
	return slices.Concat(warnOfUnclosed(m), warnOfOtherThreads(m), warnOfCaptured(m))
}

func warnOfUnclosed(m *model.Model) List {
	if !slices.ContainsFunc(m.Ranges.Stems(), trace.Range.Unclosed) { // which spares a pass over all
		return nil
	}
	unclosed := 0
	for i := range m.Ranges.Len() {
		if m.Ranges.At(i).Unclosed() {
			unclosed++
		}
	}
	if unclosed == 0 {
		return nil
	}
	return warning(Unclosed, "%s never closed: each runs to the end of the capture and owns all that was launched "+
		"until then. Close them, or end the capture later.", human.Plural(unclosed, "range"))
}

func warnOfOtherThreads(m *model.Model) List {
	missed := quality.MissedByScope(m)
	if missed.Ops == 0 {
		return nil
	}
	cure := "--scope process counts them"
	if m.Scope == model.Thread {
		cure = "--scope auto counts PyTorch's backward pass, and --scope process every thread"
	}
	return warning(OtherThreads,
		"%s (%s) launched by %s while a range was open on another thread count in no range; %s.",
		human.Plural(missed.Ops, "op"), human.Duration(missed.Time), ThreadNames(m.Facts, missed.Threads), cure)
}

func warnOfCaptured(m *model.Model) List {
	inRanges := 0
	for _, call := range quality.SelectedLosses(m).Captured {
		if m.CallOwners()[call] != model.None {
			inRanges++
		}
	}
	if inRanges == 0 {
		return nil
	}
	return warning(CapturedRanges, "Ranges enclose %s captured into a CUDA graph: that work counts under the range "+
		"around the graph's launch, not theirs. `nsysq graphs` gives it by their names, "+
		"if the capture had --cuda-graph-trace=node.", human.Plural(inRanges, "launch"))
}

// ThreadNames lists the chosen threads for a sentence. Only a helper's name tells a reader more than its id.
func ThreadNames(f *model.Facts, chosen []bool) string {
	var names []string
	for i, thread := range f.Trace.Threads {
		name := human.Clip(strings.TrimSpace(thread.Name))
		if !f.Helpers[i] || name == "" {
			name = fmt.Sprint("thread ", thread.TID)
		}
		if chosen[i] && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return human.List(names, 3)
}
