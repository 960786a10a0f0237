package answer

import (
	"slices"

	"github.com/nsysq/nsysq/internal/analysis/ranks"
	"github.com/nsysq/nsysq/internal/analysis/sample"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/table"
	"github.com/nsysq/nsysq/trace"
)

type rankRow struct {
	*ranks.Rank
	index int
	times *ranks.Times
	// matched is set if the job's waiting is known.
	matched bool
}

func rankOf(job *ranks.Job, index int) rankRow {
	matched := job.Total.All.Known() && len(job.Ranks) > 1
	return rankRow{job.Ranks[index], index, &job.Times[index], matched}
}

// rankFields say which rank a row is about.
var rankFields = table.Fields(
	table.IntCol("rank", "Rank", id,
		"The rank's number in MPI. Without that, its place in the order of the exports' names, pids and devices, from 0.",
		func(r *rankRow) int64 { return r.Number }),
	table.As(table.Source, func(r *rankRow) table.Value { return table.Str(r.Source) }),
	table.IntCol("pid", "PID", id, "The process.", func(r *rankRow) int64 { return r.PID }),
	table.Col("device", "GPU", id, deviceDoc,
		func(r *rankRow) table.Value { return known(r.Device) }).OrNone("none"),
)

// Why cells are unknown.
const (
	noGPU       = "the rank has no recorded GPU work"
	noComm      = "the export shows no communication"
	noGPUOrComm = "the export shows no communication, or the rank no GPU work"
	noMatch     = "too little of the communication was matched across ranks"
)

func (r *rankRow) ofGPU(ns int64) table.Value { return table.IntIf(r.HasGPU(), ns) }

func (r *rankRow) ofMatched(ns int64) table.Value {
	return table.IntIf(r.Communicates && r.times.All.Known(), ns)
}

func (r *rankRow) exposedShare() table.Value {
	if !r.Communicates || !r.HasGPU() {
		return table.Null
	}
	return table.Share(r.times.Exposed.Total, r.Observed.Len())
}

var ranksTable = table.Define(
	table.Schema{
		Name:  "ranks",
		Title: "Ranks",
		Doc:   "A row per GPU, from its first op to its last, and per MPI process without one.",
		Brief: "rank source* pid* device* compute_ns idle_ns comm_ns transfer_ns peer_wait_ns caused_wait_ns " +
			"exposed_pct copy_ns exposed_comm_ns",
		Limit: 16,
	},
	rankFields,
	table.Fields(
		table.IntCol("observed_ns", "Observed", nanos,
			"The selected time between the GPU's first and last op or, without one, from MPI_Init to MPI_Finalize.",
			func(r *rankRow) int64 { return r.Observed.Len() }),
		table.Col("compute_ns", "Compute", nanos,
			"The union of the kernels that are not communication, and of whole graphs.",
			func(r *rankRow) table.Value { return r.ofGPU(r.Compute) }).Unless(noGPU),
		table.Col("copy_ns", "Copy", nanos, "The union of the copies.",
			func(r *rankRow) table.Value { return r.ofGPU(r.Copy) }).Unless(noGPU),
		table.Col("idle_ns", "Idle", nanos, "The observed time in which the GPU ran nothing.",
			func(r *rankRow) table.Value { return r.ofGPU(r.Idle) }).Unless(noGPU),
		table.Col("comm_ns", "Comm", nanos,
			"The observed time in MPI calls on any thread, but for MPI_Init and MPI_Finalize, "+
				"or in kernels whose name begins with nccl, in any letter case, or matches --comm.",
			func(r *rankRow) table.Value { return table.IntIf(r.Communicates, r.times.All.Total) }).Unless(noComm),
		table.Col("exposed_comm_ns", "Exposed comm", nanos,
			"The part of the communication in which the GPU ran no other kernel.",
			func(r *rankRow) table.Value { return table.IntIf(r.Communicates && r.HasGPU(), r.times.Exposed.Total) },
		).Unless(noGPUOrComm),
		table.Col("exposed_pct", "Exposed", percent, "Exposed communication as a share of the observed time.",
			(*rankRow).exposedShare).Unless(noGPUOrComm),
		table.Col("transfer_ns", "Transfer", nanos,
			"The part of the communication after the last rank of each exchange had joined it.",
			func(r *rankRow) table.Value { return r.ofMatched(r.times.All.Transfer) }).Unless(noMatch),
		table.Col("peer_wait_ns", "Waiting", nanos, "The part of the communication spent waiting for another rank.",
			func(r *rankRow) table.Value { return r.ofMatched(r.times.All.Wait) }).Unless(noMatch),
		table.Col("unmatched_ns", "Unmatched", nanos,
			"The rest of the communication, which has no counterpart on another rank.",
			func(r *rankRow) table.Value { return table.IntIf(r.Communicates, r.times.All.Unmatched()) }).Unless(noComm),
		table.Col("caused_wait_ns", "Waited for", nanos, "The other ranks' waiting for this one, added up.",
			func(r *rankRow) table.Value { return table.IntIf(r.Communicates && r.matched, r.Caused) }).Unless(noMatch),
	),
)

var collectivesTable = table.Define(
	table.Schema{
		Name:  "collectives",
		Title: "Collectives",
		Doc:   "A row per kind of communication kernel or MPI call, over all ranks.",
		Brief: "kind count total_ns median_ns max_ns transfer_ns peer_wait_ns bytes? bandwidth?",
		Limit: 10,
	},
	table.Fields(
		table.TextCol("kind", "Kind",
			"The MPI function, or the collective that the kernel's name tells of, or else that name.",
			func(c *ranks.Collective) string { return c.Kind }).Names(),
		table.IntCol("count", "Count", count, "Kernels or calls of this kind, over all ranks.",
			func(c *ranks.Collective) int64 { return c.N }),
		table.IntCol("total_ns", "Total", nanos, "Sum of their durations, which include waiting for peers.",
			func(c *ranks.Collective) int64 { return c.Sum }),
	),
	spreadColumns("their durations", func(c *ranks.Collective) *sample.Sample { return &c.Sample }),
	table.Fields(
		table.Col("transfer_ns", "Transfer", nanos, "The part of the total after the last rank had joined.",
			func(c *ranks.Collective) table.Value { return table.IntIf(c.Split.Known(), c.Split.Transfer) },
		).Unless(noMatch),
		table.Col("peer_wait_ns", "Waiting", nanos, "The part of the total spent waiting for another rank.",
			func(c *ranks.Collective) table.Value { return table.IntIf(c.Split.Known(), c.Split.Wait) }).Unless(noMatch),
		table.Col("bytes", "Bytes", size, "Sum of the sizes that the calls sent or, for a receive, were given.",
			func(c *ranks.Collective) table.Value { return known(c.Bytes) }).OrNone("-"),
		table.Col("bandwidth", "Bandwidth", rate,
			"One rank's bytes per second of transfer, for calls that block. It is not the traffic on the network.",
			func(c *ranks.Collective) table.Value { return table.Round(c.Bandwidth()) }).OrNone("-"),
	),
)

type roundRow struct {
	*ranks.Round
	ranks []*ranks.Rank
}

func (r *roundRow) startSpread() table.Value {
	spread, hasClocks := r.StartSpread(r.ranks)
	return table.IntIf(hasClocks, spread)
}

func (r *roundRow) slowest() table.Value {
	if r.Slowest == model.None {
		return table.Null
	}
	return table.Int(r.ranks[r.Slowest].Number)
}

const roundDoc = "The step's number, from 1."

var roundsTable = table.Define(
	table.Schema{Name: "steps", Title: "Spread between ranks", Doc: "A row per step.", Limit: 8},
	table.Fields(
		table.IntCol("step", "Step", id, roundDoc,
			func(r *roundRow) int64 { return int64(r.Number) }),
		table.IntCol("min_elapsed_ns", "Shortest", nanos, "The least elapsed time of any rank.",
			func(r *roundRow) int64 { return r.Elapsed().Start }),
		table.IntCol("max_elapsed_ns", "Longest", nanos, "The greatest elapsed time of any rank.",
			func(r *roundRow) int64 { return r.Elapsed().End }),
		table.Col("spread_ns", "Wait spread", nanos,
			"The most time that a rank spent in the step's collectives, less the least. "+
				"A rank's first collective is left out.",
			func(r *roundRow) table.Value { return table.IntIf(r.ranks[0].Communicates, r.WaitSpread()) }).Unless(noComm),
		table.Col("start_spread_ns", "Start spread", nanos,
			"From the first rank's start of the step to the last's, by the sessions' start times: "+
				"good to a few milliseconds between hosts.",
			(*roundRow).startSpread).Unless("an export lacks its session's start time"),
		table.Col("slowest_rank", "Last rank", id,
			"The rank that the others waited for most, if it was late by a share of the step (`nsysq ranks --min-share`).",
			(*roundRow).slowest).OrNone("-"),
	),
)

type rankStepRow struct {
	rank   rankRow
	round  *ranks.Round
	judged bool
}

func (r *rankStepRow) step() *ranks.Step { return &r.round.Steps[r.rank.index] }

var rankStepsTable = table.Define(
	table.Schema{
		Name:  "rank_steps",
		Title: "Each rank's steps",
		Doc:   "A row per step and rank.",
		Limit: 25,
	},
	table.Fields(
		table.IntCol("step", "Step", id, roundDoc, func(r *rankStepRow) int64 { return int64(r.round.Number) }),
	),
	table.Within(func(r *rankStepRow) *rankRow { return &r.rank }, rankFields...),
	table.Fields(
		table.As(elapsedColumn, func(r *rankStepRow) table.Value { return table.Int(r.step().Elapsed) }),
		table.Col("comm_ns", "Comm", nanos,
			"Sum of the communication kernels and MPI calls of the step, but for the rank's very first.",
			func(r *rankStepRow) table.Value { return table.IntIf(r.rank.Communicates, r.step().Comm) }).Unless(noComm),
		table.Col("late_ns", "Late by", nanos,
			"How long the others waited for the rank, added over the step's exchanges: "+
				"in each, the median of their waiting less its own.",
			func(r *rankStepRow) table.Value { return table.IntIf(r.judged, r.step().Late) },
		).Unless("there is one rank, or too little matched communication"),
	),
)

type stragglerRow struct {
	ranks.Straggler
	rank   rankRow
	inTurn bool
}

var stragglersTable = table.Define(
	table.Schema{
		Name:  "stragglers",
		Title: "Stragglers",
		Doc:   "A row per rank that the others keep waiting for.",
		Brief: "rank source* pid* device* late_steps late_ns cause range excess_ns",
		Limit: 8,
	},
	table.Within(func(s *stragglerRow) *rankRow { return &s.rank }, rankFields...),
	table.Fields(
		table.IntCol("late_steps", "Late steps", count,
			"Steps in which it was late by a share of the step (`nsysq ranks --min-share`).",
			func(s *stragglerRow) int64 { return int64(s.LateSteps) }),
		table.IntCol("late_ns", "Late by", nanos, "How long the others waited for it, on average over the steps.",
			func(s *stragglerRow) int64 { return s.Late }),
	),
	table.Within(func(s *stragglerRow) *ranks.Explanation { return s.Why }, explanationFields...),
	table.Fields(
		table.Col("in_turn", "In turn", flag, "Whether the stragglers also wait for each other, and so take turns.",
			func(s *stragglerRow) table.Value { return table.Bool(s.inTurn) }),
	),
)

var explanationFields = slices.Concat(
	table.Fields(
		table.TextCol("cause", "Cause",
			"What it spends most time on beyond the others: compute, copy, or a cause of idle time.",
			(*ranks.Explanation).Name).Unless("nothing that was traced explains a quarter of its lateness"),
	),
	rangeColumns("For a cause of idle time: where the program was.",
		func(e *ranks.Explanation) *trace.Label { return e.Range() }),
	table.Fields(
		table.IntCol("excess_ns", "Excess", nanos, "How much longer that takes per step than the median of the others.",
			func(e *ranks.Explanation) int64 { return e.Excess }).OrNone("-"),
	),
)
