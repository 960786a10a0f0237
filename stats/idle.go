package stats

import (
	"cmp"
	"slices"

	"github.com/nsysq/nsysq/internal/huge"
	"github.com/nsysq/nsysq/internal/interval"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/order"
	"github.com/nsysq/nsysq/internal/parallel"
	"github.com/nsysq/nsysq/nvtx"
	"github.com/nsysq/nsysq/trace"
)

// IdleParts is what a trace must be loaded with for [Idle] to tell every cause.
const IdleParts = trace.OSCalls | trace.Stalls

// IdleOptions choose what [Idle] lists. Totals always cover every gap and wait.
type IdleOptions struct {
	// MinGap and MinWait are the nanoseconds from which a gap or wait is listed.
	MinGap, MinWait int64
	// ByRange fills IdleReport.Ranges.
	ByRange bool
	// MergeProcesses treats the processes on one physical GPU as one.
	MergeProcesses bool
}

// IdleReport is when GPUs had nothing to run, and when threads waited.
type IdleReport struct {
	GPUs    []GPU
	Gaps    []Gap     // longest first
	Ranges  []Place   // most idle first
	Waits   []CPUWait // longest first
	Threads []Thread
	// Recorded is false for a cause that the capture cannot show: its time is then under a later cause.
	Recorded [causeCount]bool
	// HasOps is false if the export has no op. Then only waits of kind "sync" are known, and not their GPUBusy.
	HasOps   bool
	Warnings []Warning
}

// GPU is the account of one GPU from its first op to its last: Busy + Idle is all selected time in between.
type GPU struct {
	// Members are indices in the trace's GPUs. There are several, and as many PIDs, only if processes were merged.
	Members                []int32
	PIDs                   []int64
	Device                 int64
	Model                  string
	Start, End, Busy, Idle int64
	Gaps, ListedGaps       int64
	Listed                 int64
	// Before and After are how long the process went on outside Start and End. They are not part of Idle.
	Before, After int64
	Causes        Causes
}

// Gap is a stretch in which a GPU ran nothing.
type Gap struct {
	GPU             int // index in IdleReport.GPUs
	Start, Duration int64
	Causes          Causes
	// Range is where the program was for most of the gap; nil is in no range.
	Range *trace.Label
	// Previous and Next are the indices of the ops around the gap.
	Previous, Next int32
}

// Place is the idle time during which the program was in one range. A nil Range is the time in none.
type Place struct {
	Range  *trace.Label
	Causes Causes
}

// Idle finds GPU starvation with its causes, and CPU starvation.
func Idle(a *nvtx.Attribution, options IdleOptions) *IdleReport {
	m := modelOf(a)
	t := m.Trace
	report := &IdleReport{HasOps: m.HasOps()}
	for cause := range report.Recorded {
		report.Recorded[cause] = true
	}
	report.Recorded[OS], report.Recorded[OffCPU], report.Recorded[Load] = len(t.OSCalls) > 0, t.HasScheduling, t.HasModuleLoads

	var threadLayers []*layers
	var lives []interval.Span
	var groups [][]int32
	parallel.Do(func() { threadLayers = findLayers(m) },
		func() { groups, lives = groupGPUs(m, options.MergeProcesses), m.Lifetimes() },
		func() { report.Warnings = publish(m.Warnings()) })
	if options.MergeProcesses {
		report.Warnings = slices.DeleteFunc(report.Warnings, func(w Warning) bool { return w.Code == "shared-gpu" && mergedSurely(m, groups) })
	}
	// The walks fill parts of one slice, sized at first: growing a million gaps would take most of the time.
	walks, room := make([]*gapWalk, len(groups)), make([]int, len(groups)+1)
	parallel.Do(func() { report.Waits, report.Threads = findWaits(m, options.MinWait, threadLayers) }, func() {
		parallel.Each(len(groups), func(i int) {
			walks[i] = newGapWalk(m, options, i, groups[i], threadLayers)
			room[i+1] = walks[i].countListed()
		})
		for i := range groups {
			room[i+1] += room[i]
		}
		report.Gaps = huge.Make[Gap](room[len(groups)], room[len(groups)])
		parallel.Each(len(groups), func(i int) { walks[i].walk(report.Gaps[room[i]:room[i]], lives) })
	})
	places := map[*trace.Label]*Causes{}
	for _, w := range walks {
		report.GPUs = append(report.GPUs, w.gpu)
		for label, causes := range w.places {
			if places[label] == nil {
				places[label] = new(Causes)
			}
			places[label].add(causes)
		}
	}
	order.ByKey(report.Gaps, func(g *Gap) int64 { return g.Duration }, func(a, b *int64) bool { return *a > *b })
	for label, causes := range places {
		report.Ranges = append(report.Ranges, Place{label, *causes})
	}
	slices.SortFunc(report.Ranges, func(a, b Place) int {
		last := &trace.Label{Domain: "\xff"}
		x, y := cmp.Or(a.Range, last), cmp.Or(b.Range, last)
		return cmp.Or(cmp.Compare(b.Causes.Sum(), a.Causes.Sum()), cmp.Compare(x.Domain, y.Domain), cmp.Compare(x.Name, y.Name))
	})
	return report
}

func groupGPUs(m *model.Model, merge bool) (groups [][]int32) {
	for _, gpu := range m.GPUs() {
		if i := slices.IndexFunc(groups, func(g []int32) bool { return merge && m.Hardware(g[0]) == m.Hardware(gpu) }); i >= 0 {
			groups[i] = append(groups[i], gpu)
		} else {
			groups = append(groups, []int32{gpu})
		}
	}
	return groups
}

// mergedSurely reports whether every merge rests on the export's word, and not on equal device numbers.
func mergedSurely(m *model.Model, groups [][]int32) bool {
	return !slices.ContainsFunc(groups, func(g []int32) bool { return len(g) > 1 && !m.Hardware(g[0]).Certain })
}
