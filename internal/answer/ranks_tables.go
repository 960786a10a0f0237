package answer

import (
	"slices"

	"github.com/nsysq/nsysq/internal/analysis/ranks"
	"github.com/nsysq/nsysq/internal/analysis/sample"
	"github.com/nsysq/nsysq/internal/table"
	"github.com/nsysq/nsysq/trace"
)

type rankRow struct {
	*ranks.Rank
	number int
}

func rankOf(job *ranks.Job, number int) rankRow { return rankRow{job.Ranks[number], number} }

// rankFields say which rank a row is about.
var rankFields = slices.Concat(
	table.Fields(
		table.IntCol("rank", "Rank", id,
			"The GPU's place in the order of exports, pids and devices, from 0. It need not be the job's own rank.",
			func(r *rankRow) int64 { return int64(r.number) }),
		table.As(table.Source, func(r *rankRow) table.Value { return table.Str(r.Source) }),
	),
	gpuColumns(func(r *rankRow) gpuID { return gpuID{r.PID, r.Device} }),
)

var ranksTable = table.Define(
	table.Schema{
		Name:  "ranks",
		Title: "Ranks",
		Doc:   "A row per GPU, from its first op to its last.",
		Brief: "rank source* pid* device* compute_ns copy_ns idle_ns comm_ns exposed_comm_ns exposed_pct",
		Limit: 16,
	},
	rankFields,
	table.Fields(
		table.IntCol("observed_ns", "Observed", nanos, "The selected time between the GPU's first and last op.",
			func(r *rankRow) int64 { return r.Observed }),
		table.IntCol("compute_ns", "Compute", nanos,
			"The union of the kernels that are not communication, and of whole graphs.",
			func(r *rankRow) int64 { return r.Compute }),
		table.IntCol("copy_ns", "Copy", nanos, "The union of the copies.",
			func(r *rankRow) int64 { return r.Copy }),
		table.IntCol("idle_ns", "Idle", nanos, "The observed time in which the GPU ran nothing.",
			func(r *rankRow) int64 { return r.Idle }),
		table.IntCol("comm_ns", "Comm", nanos,
			"The union of the kernels whose name begins with nccl, in any letter case, or matches --comm.",
			func(r *rankRow) int64 { return r.Comm }),
		exposedCommColumn(func(r *rankRow) int64 { return r.Exposed }),
		table.Col("exposed_pct", "Share", percent, "Exposed communication as a share of the observed time.",
			func(r *rankRow) table.Value { return table.Share(r.Exposed, r.Observed) }),
	),
)

var collectivesTable = table.Define(
	table.Schema{Name: "collectives", Title: "Collectives", Doc: "A row per kind, over all ranks.", Limit: 10},
	table.Fields(
		table.TextCol("kind", "Kind", "The collective that the kernel's name tells of, or else that name.",
			func(c *ranks.Collective) string { return c.Kind }).Names(),
		table.IntCol("count", "Count", count, "Kernels of this kind, over all ranks.",
			func(c *ranks.Collective) int64 { return c.N }),
		table.IntCol("total_ns", "Total", nanos, "Sum of their durations, which include waiting for peers.",
			func(c *ranks.Collective) int64 { return c.Sum }),
	),
	spreadColumns("their durations", func(c *ranks.Collective) *sample.Sample { return &c.Sample }),
)

type roundRow struct {
	*ranks.Round
	ranks []*ranks.Rank
}

func (r *roundRow) startSpread() table.Value {
	spread, hasClocks := r.StartSpread(r.ranks)
	return table.IntIf(hasClocks, spread)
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
		table.IntCol("spread_ns", "Wait spread", nanos,
			"The most time that a rank spent in the step's collectives, less the least. "+
				"A rank's first collective is left out.",
			(*roundRow).WaitSpread),
		table.Col("start_spread_ns", "Start spread", nanos,
			"From the first rank's start of the step to the last's, by the sessions' start times: "+
				"good to a few milliseconds between hosts.",
			(*roundRow).startSpread).Unless("an export lacks its session's start time"),
		table.Col("slowest_rank", "Last rank", id,
			"The rank that waited least in the collectives, if it was late by --min-share of the step.",
			func(r *roundRow) table.Value { return known(int64(r.Slowest)) }).OrNone("-"),
	),
)

type rankStepRow struct {
	rank  rankRow
	round *ranks.Round
}

func (r *rankStepRow) step() *ranks.Step { return &r.round.Steps[r.rank.number] }

func (r *rankStepRow) late() table.Value {
	if r.round.Late == nil {
		return table.Null
	}
	return table.Int(r.round.Late[r.rank.number])
}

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
		table.IntCol("comm_ns", "Comm", nanos,
			"Sum of the communication kernels launched during the step, but for the rank's very first.",
			func(r *rankStepRow) int64 { return r.step().Comm }),
		table.Col("late_ns", "Late by", nanos,
			"How much less time the rank spent in collectives than the median of the others: "+
				"how long they waited for it.",
			(*rankStepRow).late).Unless("there is one rank, or no communication kernel"),
	),
)

type stragglerRow struct {
	ranks.Straggler
	rank rankRow
}

var stragglersTable = table.Define(
	table.Schema{
		Name:  "stragglers",
		Title: "Stragglers",
		Doc:   "A row per rank that the others keep waiting for.",
	},
	table.Within(func(s *stragglerRow) *rankRow { return &s.rank }, rankFields...),
	table.Fields(
		table.IntCol("late_steps", "Late steps", count, "Steps in which it was late by --min-share of the step.",
			func(s *stragglerRow) int64 { return int64(s.LateSteps) }),
		table.IntCol("late_ns", "Late by", nanos, "How long the others waited for it, on average over the steps.",
			func(s *stragglerRow) int64 { return s.Late }),
	),
	table.Within(func(s *stragglerRow) *ranks.Explanation { return s.Why }, explanationFields...),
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
