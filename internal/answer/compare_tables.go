package answer

import (
	"github.com/nsysq/nsysq/internal/analysis/compare"
	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/table"
	"github.com/nsysq/nsysq/trace"
)

const (
	oneSided   = "the name is on one side only, or the metric is unknown there"
	untestable = "the samples are too small to test"
)

type comparisonRow struct {
	*compare.Row
	against string
}

func (r *comparisonRow) counts() table.Value {
	if r.Base.Count == r.New.Count {
		return table.Null
	}
	return table.Str(human.Count(r.Base.Count) + " → " + human.Count(r.New.Count))
}

func sideColumns(side, title string, of func(*comparisonRow) *compare.Side) []table.Field[comparisonRow] {
	return table.Within(of,
		table.IntCol(side+"_count", title+" count", count,
			"Instances on the "+side+" side; with several runs, the mean per run.",
			func(s *compare.Side) int64 { return s.Count }),
		table.IntCol(side+"_n", title+" n", count,
			"The size of the "+side+" sample: instances or, with several runs, runs.",
			func(s *compare.Side) int64 { return int64(len(s.Values)) }),
		table.Col(side+"_median_ns", title, nanos,
			"The median cost of an instance on the "+side+" side; with several runs, the median of their medians.",
			func(s *compare.Side) table.Value { return table.Round(s.Median) }).Unless(oneSided),
		table.Col(side+"_total_ns", title+" total", nanos,
			"The cost of all instances on the "+side+" side. "+
				"It moves with their count, so it does not say which is faster.",
			func(s *compare.Side) table.Value { return table.IntIf(len(s.Values) > 0, s.Total) }).Unless(oneSided),
	)
}

var comparisonTable = table.Define(
	table.Schema{
		Name:  "compare",
		Title: "Cost per instance",
		Doc:   "A row per range or kernel, the costliest first.",
		Brief: "new* name base_median_ns new_median_ns ratio change verdict? counts? shift_low_ns? shift_high_ns?",
		Limit: 25,
	},
	table.Fields(
		table.TextCol("new", "Against", "The export, or the runs, on the new side.",
			func(r *comparisonRow) string { return r.against }),
	),
	labelColumns(func(r *comparisonRow) *trace.Label { return &r.Label }),
	sideColumns("base", "Base", func(r *comparisonRow) *compare.Side { return &r.Base }),
	sideColumns("new", "New", func(r *comparisonRow) *compare.Side { return &r.New }),
	table.Fields(
		table.Col("ratio", "Ratio", ratio, "The new median over the base median. Above 1 is slower.",
			func(r *comparisonRow) table.Value { return table.Float(r.Ratio) }).Unless(oneSided),
		table.Col("speedup", "Speed-up", ratio, "The base median over the new median. Below 1 is slower.",
			func(r *comparisonRow) table.Value { return table.Float(r.Speedup()) }).Unless(oneSided),
		table.Col("shift_ns", "Shift", nanos, "The Hodges-Lehmann shift: the median of all differences, new less base.",
			func(r *comparisonRow) table.Value { return table.Round(r.Shift) }).Unless(oneSided),
		table.Col("shift_low_ns", "Shift from", nanos,
			"The lower end of the shift's 95% interval, not corrected for the number of rows.",
			func(r *comparisonRow) table.Value { return table.Round(r.ShiftLow) }).Unless(untestable),
		table.Col("shift_high_ns", "Shift to", nanos, "The upper end of that interval.",
			func(r *comparisonRow) table.Value { return table.Round(r.ShiftHigh) }).Unless(untestable),
		table.Col("p", "p", number, "The two-sided Mann-Whitney U test's p, before correction.",
			func(r *comparisonRow) table.Value { return table.Float(r.P) }).Unless(oneSided),
		table.Col("p_adjusted", "Holm p", number, "That p after Holm's correction over the tested rows.",
			func(r *comparisonRow) table.Value { return table.Float(r.Adjusted) }).Unless(untestable),
		table.TextCol("change", "Change",
			"The change in cost: slower or faster if p_adjusted is at most 0.05; ~ if none is shown; "+
				"untested if no outcome could be significant; only in base, only in new; "+
				"or unknown if a side lacks the metric.",
			func(r *comparisonRow) string { return string(r.Change) }),
		table.Col("counts", "Count", text,
			"The change in the number of instances, if there is one. It is no change in cost.",
			(*comparisonRow).counts).OrNone("same"),
		table.Col("verdict", "Verdict", text, "Where only one side used the GPU: whether to keep the work there.",
			func(r *comparisonRow) table.Value { return table.StrOrNull(string(r.Placement())) }).OrNone("-"),
		table.Col("incomplete", "Incomplete", flag,
			"Whether launches in the range left no GPU record on either side, so that its cost is too low.",
			func(r *comparisonRow) table.Value { return table.Bool(r.Incomplete()) }),
	),
)

func incompleteFootnote(r table.Row) []string {
	if r.Get("incomplete") == table.Bool(true) {
		return []string{"Launches in this range left no GPU record, so its cost on that side is too low."}
	}
	return nil
}
