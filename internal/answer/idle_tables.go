package answer

import (
	"slices"

	"github.com/nsysq/nsysq/internal/analysis/comm"
	"github.com/nsysq/nsysq/internal/analysis/idle"
	"github.com/nsysq/nsysq/internal/table"
	"github.com/nsysq/nsysq/trace"
)

type idleGPU struct {
	idle.GPU
	id       gpuID
	blame    blame
	exposed  comm.Exposure
	combined bool
}

func (g *idleGPU) causes() *blame { return &g.blame }

func (g *idleGPU) add(other *idleGPU) {
	g.Busy += other.Busy
	g.Idle += other.Idle
	g.Gaps += other.Gaps
	g.ListedGaps += other.ListedGaps
	g.Listed += other.Listed
	g.Before += other.Before
	g.After += other.After
	g.exposed.Add(other.exposed)
	g.blame.add(&other.blame)
	g.id = gpuID{several, several}
	g.combined = true
}

var idleGPUsTable = table.Define(
	table.Schema{
		Name:         "gpus",
		Title:        "GPUs",
		Doc:          "A row per GPU, from its first op to its last.",
		Brief:        "pid* device busy_ns idle_ns idle_pct cause exposed_comm_ns? gaps before_ns after_ns",
		Limit:        16,
		ReplacesLead: true,
	},
	gpuColumns(func(g *idleGPU) gpuID { return g.id }),
	table.Fields(
		table.Col("start_ns", "Start", instant, "When its first op began.",
			func(g *idleGPU) table.Value { return table.IntIf(!g.combined, g.Start) }).Unless(notCombined),
		table.Col("end_ns", "End", instant, "When its last op ended.",
			func(g *idleGPU) table.Value { return table.IntIf(!g.combined, g.End) }).Unless(notCombined),
		table.IntCol("busy_ns", "Busy", nanos, "Time in which the GPU ran any op on any stream.",
			func(g *idleGPU) int64 { return g.Busy }).Total(),
		table.IntCol("idle_ns", "Idle", nanos,
			"Time between the GPU's first and last op in which it ran nothing. It covers every gap, listed or not.",
			func(g *idleGPU) int64 { return g.Idle }).Total(),
		table.Col("idle_pct", "Idle share", percent, "Idle time as a share of busy plus idle time.",
			func(g *idleGPU) table.Value { return table.Share(g.Idle, g.Busy+g.Idle) }),
		table.IntCol("gaps", "Gaps", count, "Stretches of idle time.",
			func(g *idleGPU) int64 { return g.Gaps }).Total(),
		table.IntCol("listed_gaps", "Listed", count, "Gaps that reach the threshold.",
			func(g *idleGPU) int64 { return g.ListedGaps }).Total(),
		table.IntCol("listed_ns", "Listed time", nanos, "Idle time in the gaps that reach the threshold.",
			func(g *idleGPU) int64 { return g.Listed }).Total(),
	),
	causeColumns((*idleGPU).causes),
	table.Fields(
		table.IntCol("before_ns", "Before", nanos,
			"How long the process's calls and ranges began before the first op. It is not part of the idle time.",
			func(g *idleGPU) int64 { return g.Before }),
		table.IntCol("after_ns", "After", nanos,
			"How long they went on after the last op. It is not part of the idle time.",
			func(g *idleGPU) int64 { return g.After }),
		exposedCommColumn(func(g *idleGPU) comm.Exposure { return g.exposed }),
	),
	laterCauseColumns((*idleGPU).causes),
).Combining(table.Merger[idleGPU]{Add: (*idleGPU).add})

type gapRow struct {
	idle.Gap
	id                   gpuID
	blame                blame
	call, previous, next string
}

func (g *gapRow) causes() *blame { return &g.blame }

var gapFields = slices.Concat(
	gpuColumns(func(g *gapRow) gpuID { return g.id }),
	table.Fields(
		table.IntCol("start_ns", "Start", instant, "When the gap began.",
			func(g *gapRow) int64 { return g.Start }),
		table.IntCol("duration_ns", "Length", nanos, "The gap's length; its causes add up to it.",
			func(g *gapRow) int64 { return g.Duration }),
	),
	causeColumns((*gapRow).causes),
	rangeColumns("The range in which the program was for most of the gap.",
		func(g *gapRow) *trace.Label { return g.Range }),
	table.Fields(
		table.Col("call", "In call", text,
			"The MPI, CUDA or OS call in which the launching thread spent most of the gap.",
			func(g *gapRow) table.Value { return table.StrOrNull(g.call) }).Names().OrNone("-"),
		table.TextCol("previous_op", "Previous op", "The op that ended as the gap began.",
			func(g *gapRow) string { return g.previous }).Names(),
		table.TextCol("next_op", "Next op", "The op that ended the gap.",
			func(g *gapRow) string { return g.next }).Names(),
	),
	laterCauseColumns((*gapRow).causes),
	table.Fields(
		table.Col("slow_first_launch", "Slow first launch", flag,
			"Whether the next op is a kernel's first launch, "+
				"which took over 1 ms and ten times most of its later ones.",
			func(g *gapRow) table.Value { return table.Bool(g.SlowFirstLaunch) }),
	),
)

var gapsTable = table.Define(
	table.Schema{
		Name:      "gpu_gaps",
		Title:     "Longest GPU gaps",
		Doc:       "The gaps that reach --gpu-min, longest first.",
		Brief:     "pid* device* start_ns duration_ns cause range? call? next_op",
		Limit:     8,
		OfEvents:  true,
		LongestBy: "duration_ns",
	},
	gapFields,
)

type placeRow struct {
	label *trace.Label
	blame blame
}

func (p *placeRow) causes() *blame { return &p.blame }

var placesTable = table.Define(
	table.Schema{
		Name:  "idle_ranges",
		Title: "Idle time by where the program was",
		Doc:   "With --by range: every gap's time, by innermost range.",
		Brief: "domain* name idle_ns host_ns? mpi_ns? os_ns? launch_ns? queued_ns? wait_ns? alloc_ns? off_cpu_ns? " +
			"api_ns? load_ns? profiler_ns? unknown_ns?",
		Limit: 15,
	},
	labelColumns(func(p *placeRow) *trace.Label { return p.label }),
	table.Fields(
		table.IntCol("idle_ns", "Idle caused", nanos,
			"GPU idle time while this was the innermost range of the launching thread.",
			func(p *placeRow) int64 { return p.blame.Sum() }).Total(),
	),
	causeColumns((*placeRow).causes),
	laterCauseColumns((*placeRow).causes),
).Combining(table.Merger[placeRow]{
	Key:    func(p *placeRow) string { return labelKey(p.label) },
	Add:    func(into, p *placeRow) { into.blame.add(&p.blame) },
	Before: func(a, b *placeRow) bool { return a.blame.Sum() > b.blame.Sum() },
})

type waitRow struct {
	idle.CPUWait
	hasOps bool
	op     string
}

var waitsTable = table.Define(
	table.Schema{
		Name:      "cpu_waits",
		Title:     "Longest CPU waits",
		Doc:       "The waits that reach --cpu-min, longest first.",
		Brief:     "pid* tid* start_ns duration_ns kind call gpu_busy_ns range?",
		Limit:     5,
		LongestBy: "duration_ns",
	},
	threadColumns(func(w *waitRow) threadID { return threadID{w.PID, w.TID} }),
	table.Fields(
		table.IntCol("start_ns", "Start", instant, "When the call began.",
			func(w *waitRow) int64 { return w.Start }),
		table.IntCol("duration_ns", "Length", nanos,
			"The call's length; for kind blocked, only the part with an op running.",
			func(w *waitRow) int64 { return w.Duration }),
		table.TextCol("kind", "Kind",
			"sync, copy (a blocking one), blocked (any other long CUDA call), "+
				"mpi or os (an MPI or OS call between launches).",
			func(w *waitRow) string { return w.Kind.String() }),
		table.TextCol("call", "Call", "The function in which the thread waited.",
			func(w *waitRow) string { return w.Call }).Names(),
		table.Col("gpu_busy_ns", "GPU busy", nanos, "The part of the wait in which an op of the process ran.",
			func(w *waitRow) table.Value { return table.IntIf(w.hasOps, w.GPUBusy) }).Unless(noOps),
	),
	rangeColumns("The innermost range in which the wait began.", func(w *waitRow) *trace.Label { return w.Range }),
	table.Fields(
		table.Col("op", "Op", text,
			"The last op that the process began before the wait ended, if it ran during the wait.",
			func(w *waitRow) table.Value { return table.StrOrNull(w.op) }).Names().OrNone("-"),
	),
)

type threadRow struct {
	idle.Thread
	hasOps   bool
	recorded idle.Recorded
}

// betweenLaunches is the cell of a time that needs launches, and the calls of some cause.
func (t *threadRow) betweenLaunches(cause idle.Cause, ns int64) table.Value {
	return table.IntIf(t.hasOps && t.recorded[cause], ns)
}

func (t *threadRow) add(other *threadRow) {
	t.Sync += other.Sync
	t.Copy += other.Copy
	t.Blocked += other.Blocked
	t.OS += other.OS
	t.MPI += other.MPI
	t.PID = several
	t.TID = several
	t.Name = ""
	t.hasOps = t.hasOps && other.hasOps
	t.recorded = t.recorded.And(other.recorded)
}

var threadsTable = table.Define(
	table.Schema{
		Name:  "threads",
		Title: "Time that threads waited",
		Doc:   "A row per thread that waited at all, below the threshold too.",
		Brief: "pid* tid thread? sync_ns copy_ns blocked_ns mpi_ns? os_ns",
		Limit: 6,
	},
	threadColumns(func(t *threadRow) threadID { return threadID{t.PID, t.TID} }),
	table.Fields(
		table.Col("thread", "Name", text, "The thread's name.",
			func(t *threadRow) table.Value { return table.StrOrNull(t.Name) }).Names().OrNone("-"),
		table.IntCol("sync_ns", "Synchronising", nanos, "Time in calls whose name contains Synchronize.",
			func(t *threadRow) int64 { return t.Sync }).Total(),
		table.Col("copy_ns", "Blocking copies", nanos,
			"Time in copy calls that block: those with pageable memory, "+
				"and plain Memcpy unless it stays on the device.",
			func(t *threadRow) table.Value { return table.IntIf(t.hasOps, t.Copy) }).Total().Unless(noOps),
		table.Col("blocked_ns", "Blocked", nanos,
			"Time in other CUDA calls of at least --blocked-after while an op ran: "+
				"a full launch queue, cudaFree, a module load.",
			func(t *threadRow) table.Value { return table.IntIf(t.hasOps, t.Blocked) }).Total().Unless(noOps),
		table.Col("os_ns", "OS calls", nanos,
			"Time in OS calls between the thread's first and last launch, outside CUDA and MPI calls.",
			func(t *threadRow) table.Value { return t.betweenLaunches(idle.OS, t.OS) },
		).Total().Unless(causeInfos[idle.OS].unknown),
		table.Col("mpi_ns", "MPI calls", nanos, "Time in MPI calls between the thread's first and last launch.",
			func(t *threadRow) table.Value { return t.betweenLaunches(idle.MPI, t.MPI) },
		).Total().Unless(causeInfos[idle.MPI].unknown),
	),
).Combining(table.Merger[threadRow]{Add: (*threadRow).add})
