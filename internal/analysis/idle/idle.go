// Package idle finds when GPUs had nothing to run and why, and when threads waited.
package idle

import (
	"github.com/nsysq/nsysq/internal/base/huge"
	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/base/order"
	"github.com/nsysq/nsysq/internal/base/parallel"
	"github.com/nsysq/nsysq/internal/diag"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/trace"
)

const (
	// Parts is what a trace must be loaded with to tell every cause.
	Parts = trace.OSCalls | trace.MPICalls | trace.Stalls
	// EvidenceParts is what Options.Evidence needs too: a short name can stand for many kernels.
	EvidenceParts = Parts | trace.FullNames
)

// Never is a threshold that lists nothing.
var Never = interval.Always.End

// Options choose what Analyse lists. Totals always cover every gap and wait.
type Options struct {
	// MinGap and MinWait are the nanoseconds from which a gap or wait is listed.
	MinGap, MinWait int64
	// ByRange fills Report.Ranges.
	ByRange bool
	// MergeProcesses treats the processes on one physical GPU as one.
	MergeProcesses bool
	// Evidence fills GPU.Evidence and Gap.SlowFirstLaunch.
	Evidence bool
	// Functions fills GPU.Functions, if the trace has [trace.Samples]. Callers is how many of those tell them apart.
	Functions bool
	Callers   int
}

// DefaultThreshold is the length in nanoseconds from which a gap or wait is listed, unless the user says otherwise.
const DefaultThreshold = 1_000_000

// Report is when GPUs had nothing to run, and when threads waited.
type Report struct {
	GPUs     []GPU
	Gaps     []Gap     // longest first
	Ranges   []Place   // most idle first
	Waits    []CPUWait // longest first
	Threads  []Thread
	Recorded Recorded
	// HasOps is false if the export has no op. Then only sync waits are known, and not their GPUBusy.
	HasOps   bool
	Warnings diag.List
}

// GPU is the account of one GPU from its first op to its last: Busy + Idle is all selected time in between.
type GPU struct {
	// Members are indices in the trace's GPUs. There are several, and as many PIDs, only if processes were merged.
	Members []int32
	PIDs    []int64
	Device  int64
	Model   string

	Start, End int64
	Busy, Idle int64
	// Of the Gaps, ListedGaps last at least Options.MinGap, and Listed is their time.
	Gaps, ListedGaps int64
	Listed           int64
	// Before and After are how long the process went on outside Start and End. They are not part of Idle.
	Before, After int64
	Causes        Causes
	Evidence      *Evidence
	// Functions divide the time of the cause Host.
	Functions []Function
}

// Gap is a stretch in which a GPU ran nothing.
type Gap struct {
	GPU             int // index in Report.GPUs
	Start, Duration int64
	Causes          Causes
	// Range is where the program was for most of the gap; nil is in no range.
	Range *trace.Label
	// Previous and Next are the indices of the ops around the gap.
	Previous, Next int32
	// PreviousShape and NextShape are those ops' shapes. Like Held, they spare a wait for memory; see BenchmarkGapRows.
	PreviousShape, NextShape int32
	// SlowFirstLaunch is set if Next is a kernel's first launch, and took far longer than its later ones.
	SlowFirstLaunch bool
	// Held is how much of the gap lies before the end of the launch of Next. Gaps are listed by length, in which order
	// fetching that launch would wait for memory twice.
	Held int64
}

// Place is the idle time during which the program was in one range. A nil Range is the time in none.
type Place struct {
	Range  *trace.Label
	Causes Causes
}

// Analyse finds GPU starvation with its causes, and CPU starvation.
func Analyse(m *model.Model, options Options) *Report {
	report := &Report{HasOps: m.HasOps(), Recorded: recordedIn(m.Trace)}
	var threadLayers []*layers
	var groups [][]int32
	parallel.Do(
		func() { threadLayers = findLayers(m, options.Evidence) },
		func() { groups = m.Groups(model.MergeIf(options.MergeProcesses)) },
		func() { m.Lifetimes() }, // the walks will need them
		func() { report.Warnings = diag.Warnings(m) },
	)
	if options.MergeProcesses {
		report.Warnings = diag.AfterMerging(report.Warnings, m.MergesSurely())
	}
	parallel.Do(
		func() { report.Waits, report.Threads = findWaits(m, options.MinWait, threadLayers) },
		func() { report.addGaps(m, options, groups, threadLayers) },
	)
	return report
}

// addGaps walks each group of GPUs.
func (r *Report) addGaps(m *model.Model, options Options, groups [][]int32, threadLayers []*layers) {
	walks := make([]*gapWalk, len(groups))
	parallel.Each(len(groups), func(i int) { walks[i] = newGapWalk(m, options, i, groups[i], threadLayers) })
	r.addWalks(walks)
}

func (r *Report) addWalks(walks []*gapWalk) {
	// The walks fill parts of one slice, sized at first: growing a million gaps would take most of the time.
	offsets := make([]int, len(walks)+1)
	parallel.Each(len(walks), func(i int) { offsets[i+1] = walks[i].countListed() })
	for i := range walks {
		offsets[i+1] += offsets[i]
	}
	total := offsets[len(walks)]
	r.Gaps = huge.Make[Gap](total, total)
	parallel.Each(len(walks), func(i int) { walks[i].walk(r.Gaps[offsets[i]:offsets[i]]) })
	order.ByKey(r.Gaps, func(g *Gap) int64 { return g.Duration }, func(a, b *int64) bool { return *a > *b })

	for _, w := range walks {
		r.GPUs = append(r.GPUs, w.gpu)
	}
	r.Ranges = rankPlaces(walks)
}
