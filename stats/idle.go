package stats

import (
	"github.com/nsysq/nsysq/internal/analysis/idle"
	"github.com/nsysq/nsysq/nvtx"
	"github.com/nsysq/nsysq/trace"
)

// IdleParts is what a trace must be loaded with for [Idle] to tell every cause.
const IdleParts = trace.OSCalls | trace.MPICalls | trace.Stalls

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
	// Recorded is false for a cause that the capture cannot show, or that needs a part of [IdleParts] which
	// was not loaded. Its time is then under the causes that are tried after it.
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

// CPUWait is a call in which a thread waited.
type CPUWait struct {
	PID, TID int64
	// For kind "blocked", Duration is only the part with an op running.
	Start, Duration int64
	// Kind is "sync", "copy", "blocked", "mpi" or "os".
	Kind, Call string
	GPUBusy    int64
	// Range is nil outside all ranges.
	Range *trace.Label
	// Op is the index of the last op of the process to start before the wait ended, if it ran during it, or -1.
	Op int32
}

// Thread is the time that a thread waited, as a union per kind. OS and MPI are known only if their causes are recorded.
type Thread struct {
	PID, TID                     int64
	Name                         string
	Sync, Copy, Blocked, OS, MPI int64
}

// Idle finds GPU starvation with its causes, and CPU starvation.
func Idle(a *nvtx.Attribution, options IdleOptions) *IdleReport {
	found := idle.Analyse(modelOf(a), idle.Options{
		MinGap:         options.MinGap,
		MinWait:        options.MinWait,
		ByRange:        options.ByRange,
		MergeProcesses: options.MergeProcesses,
	})
	return &IdleReport{
		GPUs:     convert(found.GPUs, publicGPU),
		Gaps:     convert(found.Gaps, publicGap),
		Ranges:   convert(found.Ranges, func(p idle.Place) Place { return Place{p.Range, Causes(p.Causes)} }),
		Waits:    convert(found.Waits, publicWait),
		Threads:  convert(found.Threads, func(t idle.Thread) Thread { return Thread(t) }),
		Recorded: found.Recorded,
		HasOps:   found.HasOps,
		Warnings: publish(found.Warnings),
	}
}

func publicGPU(g idle.GPU) GPU {
	return GPU{
		Members:    g.Members,
		PIDs:       g.PIDs,
		Device:     g.Device,
		Model:      g.Model,
		Start:      g.Start,
		End:        g.End,
		Busy:       g.Busy,
		Idle:       g.Idle,
		Gaps:       g.Gaps,
		ListedGaps: g.ListedGaps,
		Listed:     g.Listed,
		Before:     g.Before,
		After:      g.After,
		Causes:     Causes(g.Causes),
	}
}

func publicGap(g idle.Gap) Gap {
	return Gap{
		GPU:      g.GPU,
		Start:    g.Start,
		Duration: g.Duration,
		Causes:   Causes(g.Causes),
		Range:    g.Range,
		Previous: g.Previous,
		Next:     g.Next,
	}
}

func publicWait(w idle.CPUWait) CPUWait {
	return CPUWait{
		PID:      w.PID,
		TID:      w.TID,
		Start:    w.Start,
		Duration: w.Duration,
		Kind:     w.Kind.String(),
		Call:     w.Call,
		GPUBusy:  w.GPUBusy,
		Range:    w.Range,
		Op:       w.Op,
	}
}
