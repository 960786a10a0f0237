package command

import (
	"slices"

	"github.com/nsysq/nsysq/internal/analysis/ranks"
	"github.com/nsysq/nsysq/internal/analysis/sample"
	"github.com/nsysq/nsysq/internal/analysis/steps"
	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/table"
	"github.com/nsysq/nsysq/trace"
)

type rankRow struct {
	*ranks.Rank
	number int
}

func rankColumns[T any](of func(*T) *rankRow) []table.Field[T] {
	return table.Within(of, slices.Concat(table.Fields(
		table.IntCol("rank", "Rank", id, "The GPU's place in the order of exports, pids and devices, from 0. It need not be the job's own rank.", func(r *rankRow) int64 { return int64(r.number) }),
		table.Field[rankRow]{Column: table.Source, Get: func(r *rankRow) table.Value { return table.Str(r.Source) }}),
		gpuColumns(func(r *rankRow) gpuID { return gpuID{r.PID, r.Device} }))...)
}

var ranksTable = table.Define(table.Schema{Name: "ranks", Title: "Ranks", Doc: "A row per GPU, from its first op to its last.", Limit: 16,
	Brief: "rank source* pid* device* compute_ns copy_ns idle_ns comm_ns exposed_comm_ns exposed_pct"}, rankColumns(func(r *rankRow) *rankRow { return r }), table.Fields(
	table.IntCol("observed_ns", "Observed", nanos, "The selected time between the GPU's first and last op.", func(r *rankRow) int64 { return r.Observed }),
	table.IntCol("compute_ns", "Compute", nanos, "The union of the kernels that are not communication, and of whole graphs.", func(r *rankRow) int64 { return r.Compute }),
	table.IntCol("copy_ns", "Copy", nanos, "The union of the copies.", func(r *rankRow) int64 { return r.Copy }),
	table.IntCol("idle_ns", "Idle", nanos, "The observed time in which the GPU ran nothing.", func(r *rankRow) int64 { return r.Idle }),
	table.IntCol("comm_ns", "Comm", nanos, "The union of the kernels whose name begins with nccl, in any letter case, or matches --comm.", func(r *rankRow) int64 { return r.Comm }),
	exposedCommColumn(func(r *rankRow) int64 { return r.Exposed }),
	table.Col("exposed_pct", "Share", percent, "Exposed communication as a share of the observed time.", func(r *rankRow) table.Value { return table.Share(r.Exposed, r.Observed) })))

type collectiveRow struct {
	kind string
	sample.Sample
}

var collectivesTable = table.Define(table.Schema{Name: "collectives", Title: "Collectives", Doc: "A row per kind, over all ranks.", Limit: 10}, table.Fields(
	table.TextCol("kind", "Kind", "The collective that the kernel's name tells of, or else that name.", func(r *collectiveRow) string { return r.kind }).Names(),
	table.IntCol("count", "Count", count, "Kernels of this kind, over all ranks.", func(r *collectiveRow) int64 { return r.N }),
	table.IntCol("total_ns", "Total", nanos, "Sum of their durations, which include waiting for peers.", func(r *collectiveRow) int64 { return r.Sum })),
	spreadColumns("their durations", func(r *collectiveRow) *sample.Sample { return &r.Sample }))

type roundRow struct {
	*ranks.Round
	all []*ranks.Rank
}

// over gives the least and the greatest of something over the ranks.
func (r *roundRow) over(get func(s *ranks.Step, rank *ranks.Rank) int64) interval.Span {
	extremes := interval.Nothing
	for i := range r.Steps {
		value := get(&r.Steps[i], r.all[i])
		extremes = extremes.Hull(interval.Span{Start: value, End: value})
	}
	return extremes
}

func stepElapsed(s *ranks.Step, _ *ranks.Rank) int64 { return s.Elapsed }

const roundDoc = "The step's number, from 1."

var roundsTable = table.Define(table.Schema{Name: "steps", Title: "Spread between ranks", Doc: "With --range: a row per step.", Limit: 8}, table.Fields(
	table.IntCol("step", "Step", id, roundDoc, func(r *roundRow) int64 { return int64(r.Number) }),
	table.IntCol("min_elapsed_ns", "Shortest", nanos, "The least elapsed time of any rank.", func(r *roundRow) int64 { return r.over(stepElapsed).Start }),
	table.IntCol("max_elapsed_ns", "Longest", nanos, "The greatest elapsed time of any rank.", func(r *roundRow) int64 { return r.over(stepElapsed).End }),
	table.IntCol("spread_ns", "Wait spread", nanos, "The most time that a rank spent in the step's collectives, less the least. A rank's first collective is left out.",
		func(r *roundRow) int64 {
			return r.over(func(s *ranks.Step, _ *ranks.Rank) int64 { return s.Comm }).Len()
		}),
	table.Col("start_spread_ns", "Start spread", nanos, "From the first rank's start of the step to the last's, by the sessions' start times: good to a few milliseconds between hosts.",
		func(r *roundRow) table.Value {
			return table.IntIf(!slices.ContainsFunc(r.all, func(rank *ranks.Rank) bool { return !rank.HasClock }),
				r.over(func(s *ranks.Step, rank *ranks.Rank) int64 { return s.Start + rank.Clock }).Len())
		}).Unless("an export lacks its session's start time"),
	table.Col("slowest_rank", "Last rank", id, "The rank that waited least in the collectives, if it was late by --min-share of the step.",
		func(r *roundRow) table.Value { return known(int64(r.Slowest)) }).OrNone("-")))

type cellRow struct {
	rank  rankRow
	round *ranks.Round
}

func (c *cellRow) step() *ranks.Step { return &c.round.Steps[c.rank.number] }

var rankStepsTable = table.Define(table.Schema{Name: "rank_steps", Title: "Each rank's steps", Doc: "With --range: a row per step and rank.", Limit: 25},
	table.Fields(table.IntCol("step", "Step", id, roundDoc, func(c *cellRow) int64 { return int64(c.round.Number) })),
	rankColumns(func(c *cellRow) *rankRow { return &c.rank }), table.Fields(
		table.Field[cellRow]{Column: metricColumn(steps.Elapsed), Get: func(c *cellRow) table.Value { return table.Int(c.step().Elapsed) }},
		table.IntCol("comm_ns", "Comm", nanos, "Sum of the communication kernels launched during the step, but for the rank's very first.", func(c *cellRow) int64 { return c.step().Comm }),
		table.Col("late_ns", "Late by", nanos, "How much less time the rank spent in collectives than the median of the others: how long they waited for it.", func(c *cellRow) table.Value {
			if c.round.Late == nil {
				return table.Null
			}
			return table.Int(c.round.Late[c.rank.number])
		}).Unless("there is one rank, or no communication kernel")))

type stragglerRow struct {
	ranks.Straggler
	rank rankRow
}

var stragglersTable = table.Define(table.Schema{Name: "stragglers", Title: "Stragglers", Doc: "With --range: a row per rank that the others keep waiting for."},
	rankColumns(func(s *stragglerRow) *rankRow { return &s.rank }), table.Fields(
		table.IntCol("late_steps", "Late steps", count, "Steps in which it was late by --min-share of the step.", func(s *stragglerRow) int64 { return int64(s.LateSteps) }),
		table.IntCol("late_ns", "Late by", nanos, "How long the others waited for it, on average over the steps.", func(s *stragglerRow) int64 { return s.Late }),
		table.Col("cause", "Cause", text, "What it spends most time on beyond the others: compute, copy, or a cause of idle time.",
			func(s *stragglerRow) table.Value { return table.StrOrNull(s.Cause) }).Unless("nothing that was traced explains a quarter of its lateness")),
	rangeColumns("For a cause of idle time: where the program was.", func(s *stragglerRow) *trace.Label { return s.Range }),
	table.Fields(table.Col("excess_ns", "Excess", nanos, "How much longer that takes per step than the median of the others.",
		func(s *stragglerRow) table.Value { return table.IntIf(s.Cause != "", s.Excess) }).OrNone("-")))
