package answer

import (
	"fmt"
	"slices"

	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/diag"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/model/quality"
)

// Rows are per process, unless the user merges them. Sentences speak of physical GPUs.

// countGPUs gives a range where the export cannot tell whether processes share one.
func countGPUs(m *model.Model) string {
	fewest := len(m.Groups(model.MergeAll))
	most := len(m.Groups(model.MergeCertain))
	if fewest < most {
		return fmt.Sprintf("%s to %s", human.Count(fewest), human.Plural(most, "GPU"))
	}
	return human.Plural(most, "GPU")
}

// sharingLead says how busy the GPUs are that processes surely share, which no row of one process shows.
func sharingLead(m *model.Model) []string {
	shared := slices.DeleteFunc(m.Groups(model.MergeCertain), func(group []int32) bool { return len(group) == 1 })
	if len(shared) == 0 {
		return nil
	}
	var busy, observed int64
	for _, group := range shared {
		time := m.ObservedAsOne(group)
		busy += m.BusyAny(group).WithinSet(time)
		observed += time.Len()
	}
	members := slices.Concat(shared...)
	processes := map[int32]bool{}
	for _, gpu := range members {
		processes[m.Trace.GPUs[gpu].Process] = true
	}
	verb := "busy"
	if quality.BlindSpotsOf(m, members...).MayHideWork() {
		verb = "busy with recorded work"
	}
	return []string{fmt.Sprintf("%s share %s, %s for %s of the time. The rows are of each process alone.",
		human.Plural(len(processes), "process"), human.Plural(len(shared), "GPU"), verb, human.Share(busy, observed))}
}

// afterMerging adapts the warnings to rows that may be merged.
func afterMerging(m *model.Model, warnings diag.List, merged bool) diag.List {
	if !merged {
		return warnings
	}
	return diag.AfterMerging(warnings, m.MergesSurely())
}

// groupID has the first one's device number.
func groupID(f *model.Facts, members []int32) gpuID {
	id := gpuIDOf(f, members[0])
	if len(members) > 1 {
		id.pid = several
	}
	return id
}
