package answer

import (
	"github.com/nsysq/nsysq/internal/analysis/compare"
	"github.com/nsysq/nsysq/internal/table"
)

// This file has the tables that compare whole runs.

type runRow struct {
	*compare.Verdict
	base, against string
}

func runSideColumns(side, title string, of func(*runRow) *compare.Side) []table.Field[runRow] {
	return table.Within(of,
		table.Col(side+"_ns", title, nanos,
			"The "+side+" side's median period or, on basis whole, its time from first op to last; "+
				"with several runs, the median of those.",
			func(s *compare.Side) table.Value { return table.Round(s.Median) }).Unless("it has no loop and no op"),
	)
}

func otherTestFields(prefix, title, of string) []table.Field[compare.Test] {
	return table.Fields(
		table.Col(prefix+"_ratio", title+" ratio", ratio, "The ratio of "+of+".",
			func(t *compare.Test) table.Value { return table.Float(t.Ratio) }).OrNone("-"),
		table.TextCol(prefix+"_change", title+" change", "The change that goes with that ratio.",
			func(t *compare.Test) string { return string(t.Change) }).OrNone("-"),
	)
}

var runsTable = table.Define(
	table.Schema{
		Name:  "runs",
		Title: "Whole runs",
		Doc:   "A row per new side.",
		Brief: "new basis base_ns new_ns ratio ratio_low ratio_high change",
	},
	table.Fields(
		table.TextCol("base", "Baseline", "The label of the base side, or else its export or runs.",
			func(r *runRow) string { return r.base }).Inputs(),
		againstColumn(func(r *runRow) string { return r.against }),
		table.TextCol("basis", "Basis",
			"period; or whole, from first op to last, where a side has no loop or the loops are unlike.",
			func(r *runRow) string { return string(r.Basis) }),
	),
	runSideColumns("base", "Base", func(r *runRow) *compare.Side { return &r.Base }),
	runSideColumns("new", "New", func(r *runRow) *compare.Side { return &r.New }),
	table.Within(func(r *runRow) *compare.Outcome { return &r.Outcome }, verdictFields...),
	table.Within(func(r *runRow) *compare.Outcome { return &r.Outcome }, pick(testFields, "speedup")...),
	table.Fields(
		table.IntCol("base_n", "Base n", count, "The size of the base sample: periods or, with several runs, runs.",
			func(r *runRow) int64 { return int64(len(r.Base.Values)) }),
		table.IntCol("new_n", "New n", count, "The size of the new sample.",
			func(r *runRow) int64 { return int64(len(r.New.Values)) }),
		table.Col("base_compared_pct", "Base compared", percent,
			"The share of the base side's time that lies in tested rows of table compare.",
			func(r *runRow) table.Value { return table.Float(100 * r.BaseCompared) }),
		table.Col("new_compared_pct", "New compared", percent, "The same for the new side.",
			func(r *runRow) table.Value { return table.Float(100 * r.NewCompared) }),
	),
	table.Within(func(r *runRow) *compare.Test { return r.Mean }, otherTestFields("mean", "Mean",
		"the mean periods of blocks of steps, which shows long steps that come again and again")...),
	table.Within(func(r *runRow) *compare.Test { return r.Second }, otherTestFields("second", "Second loop",
		"the periods of a second loop, if both sides have it")...),
	table.Fields(
		table.IntCol("base_runs", "Base runs", count, "The runs on the base side. The ranks of a job are one run.",
			func(r *runRow) int64 { return int64(r.BaseRuns) }),
		table.IntCol("new_runs", "New runs", count, "The runs on the new side.",
			func(r *runRow) int64 { return int64(r.NewRuns) }),
	),
)

type changeRow struct {
	compare.Part
	against string
	basis   compare.Basis
}

var changesTable = table.Define(
	table.Schema{
		Name:  "changes",
		Title: "What changed",
		Doc: "A row per part of a GPU's time, the largest change first. " +
			"The parts add up to the mean period or, on basis whole, to the time from first op to last.",
		Brief: "new* part base_ns new_ns delta_ns",
		Limit: 6,
		Terms: []string{"GPU busy", "Cause"},
	},
	table.Fields(
		againstColumn(func(r *changeRow) string { return r.against }),
		table.TextCol("part", "Part",
			"kernels (and whole graphs), with their class under `nsysq compare --by class`; "+
				"communication kernels with no other beside them, as peer wait, transfer or unmatched; "+
				"copies (and memsets) with no kernel beside them; or idle, with its cause.",
			func(r *changeRow) string { return r.Name }),
		table.IntCol("base_ns", "Base", nanos, "That part on the base side, as a mean over its GPUs.",
			func(r *changeRow) int64 { return r.Base }),
		table.IntCol("new_ns", "New", nanos, "That part on the new side.",
			func(r *changeRow) int64 { return r.New }),
		table.IntCol("delta_ns", "Change", nanos, "The new less the base. Above 0 is slower.",
			func(r *changeRow) int64 { return r.Delta() }),
	),
)
