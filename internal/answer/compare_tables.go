package answer

import (
	"cmp"
	"slices"

	"github.com/nsysq/nsysq/internal/analysis/compare"
	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/table"
	"github.com/nsysq/nsysq/trace"
)

const (
	oneSided   = "the name is on one side only, or the metric is unknown there"
	noRatio    = oneSided + ", or the base is 0"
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

func sideColumns[T any](side, title string, of func(*T) *compare.Side) []table.Field[T] {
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

// againstColumn says which new side a row is about.
func againstColumn[T any](get func(*T) string) table.Field[T] {
	return table.TextCol("new", "Against", "The label of the new side, or else its export or runs.", get).Inputs()
}

// testFields are the outcome of a test. The tables of runs and shapes pick from them.
var testFields = table.Fields(
	table.Col("ratio", "Ratio", ratio, "The median of all ratios of a new value to a base value. Above 1 is slower.",
		func(o *compare.Outcome) table.Value { return table.Float(o.Ratio) }).Unless(noRatio),
	table.Col("speedup", "Speed-up", ratio, "One over the ratio. Below 1 is slower.",
		func(o *compare.Outcome) table.Value { return table.Float(o.Speedup()) }).Unless(noRatio),
	table.Col("shift_ns", "Shift", nanos, "The Hodges-Lehmann shift: the median of all differences, new less base.",
		func(o *compare.Outcome) table.Value { return table.Round(o.Shift) }).Unless(oneSided),
	table.Col("shift_low_ns", "Shift from", nanos,
		"The lower end of the shift's 95% interval, not corrected for the number of rows.",
		func(o *compare.Outcome) table.Value { return table.Round(o.ShiftLow) }).Unless(untestable),
	table.Col("shift_high_ns", "Shift to", nanos, "The upper end of that interval.",
		func(o *compare.Outcome) table.Value { return table.Round(o.ShiftHigh) }).Unless(untestable),
	table.Col("p", "p", number, "The two-sided Mann-Whitney U test's p, before correction.",
		func(o *compare.Outcome) table.Value { return table.Float(o.P) }).Unless(oneSided),
	table.Col("p_adjusted", "Holm p", number, "That p after Holm's correction over the tested rows.",
		func(o *compare.Outcome) table.Value { return table.Float(o.Adjusted) }).Unless(untestable),
	table.TextCol("change", "Change",
		"slower or faster if the ratio's interval excludes 1; ~ if no change is shown; "+
			"untested if no outcome could be significant; only in base, only in new; "+
			"or unknown if a side lacks the metric.",
		func(o *compare.Outcome) string { return string(o.Change) }),
)

var ratioIntervalFields = table.AllUnless(untestable+", or the base is 0",
	table.Col("ratio_low", "From", ratio,
		"The lower end of the ratio's 95% interval, which is widened for the number of rows as the test is.",
		func(o *compare.Outcome) table.Value { return table.Float(o.RatioLow) }),
	table.Col("ratio_high", "To", ratio, "The upper end of that interval.",
		func(o *compare.Outcome) table.Value { return table.Float(o.RatioHigh) }),
)

// verdictFields are the ratio, its interval, the change and its p.
var verdictFields = slices.Concat(pick(testFields, "ratio"), ratioIntervalFields, pick(testFields, "change", "p"))

func (r *comparisonRow) outcome() *compare.Outcome { return &r.Outcome }

func (r *comparisonRow) shape() table.Value {
	if r.Deciding == nil {
		return table.Null
	}
	return table.Str(describeShape(r.Deciding))
}

func describeShape(s *compare.Shape) string {
	if s.Rest {
		return "rare or unpaired shapes"
	}
	return "grid " + cmp.Or(dimensions(s.Grid).Str, "unknown")
}

var comparisonTable = table.Define(
	table.Schema{
		Name:  "compare",
		Title: "Cost per instance",
		Doc:   "A row per range or kernel, the costliest first.",
		Brief: "new* name base_median_ns new_median_ns ratio change ratio_low? ratio_high? verdict? counts?",
		Limit: 12,
	},
	table.Fields(againstColumn(func(r *comparisonRow) string { return r.against })),
	labelColumns(func(r *comparisonRow) *trace.Label { return &r.Label }),
	sideColumns("base", "Base", func(r *comparisonRow) *compare.Side { return &r.Base }),
	sideColumns("new", "New", func(r *comparisonRow) *compare.Side { return &r.New }),
	table.Within((*comparisonRow).outcome, testFields...),
	table.Fields(
		table.Col("counts", "Count", text,
			"The change in the number of instances, if there is one. It is no change in cost.",
			(*comparisonRow).counts).OrNone("same"),
		table.Col("verdict", "Verdict", text, "Where only one side used the GPU: whether to keep the work there.",
			func(r *comparisonRow) table.Value { return table.StrOrNull(string(r.Placement())) }).OrNone("-"),
		table.Col("incomplete", "Incomplete", flag,
			"Whether launches in the range left no GPU record on either side, so that its cost is too low.",
			func(r *comparisonRow) table.Value { return table.Bool(r.Incomplete()) }),
	),
	table.Within((*comparisonRow).outcome, ratioIntervalFields...),
	table.Fields(
		table.Col("shape", "Shape", text,
			"For a kernel of several shapes: the one that the ratio, shift, p and change are of. "+
				"Of those that changed, it moves most time.",
			(*comparisonRow).shape).OrNone("-"),
	),
)

func comparisonFootnotes(r table.Row) []table.Footnote {
	var notes []table.Footnote
	if r.Get("incomplete") == table.Bool(true) {
		notes = append(notes, table.Footnote{
			Text: "Launches in this range left no GPU record, so its cost on that side is too low.",
		})
	}
	if r.Get("shape") != table.Null {
		notes = append(notes, table.Footnote{
			Text: "This kernel has several shapes. Its medians are of all, " +
				"and its ratio and change are of the one that matters most.",
			Hint: "`nsysq compare --table shapes` has each.",
		})
	}
	return notes
}

type shapeRow struct {
	*compare.Shape
	name, against string
}

var shapesTable = table.Define(
	table.Schema{
		Name:  "shapes",
		Title: "Each shape of a kernel",
		Doc: "With --by kernel: a row per full name and grid of each kernel that has several. " +
			"Those that a side lacks, or has under 4 times, make one row.",
		Brief: "new* name grid base_median_ns new_median_ns ratio change ratio_low? ratio_high?",
		Limit: 25,
	},
	table.Fields(
		againstColumn(func(r *shapeRow) string { return r.against }),
		table.TextCol("name", "Kernel", "The row of table compare that it belongs to.",
			func(r *shapeRow) string { return r.name }).Names(),
		table.Col("full_name", "Full name", text, "The kernel's name with all arguments.",
			func(r *shapeRow) table.Value { return table.StrOrNull(r.FullName) }).Names().OrNone("others"),
		table.Col("grid", "Grid", text, "Blocks in the grid.", (*shapeRow).grid).OrNone("others"),
	),
	sideColumns("base", "Base", func(r *shapeRow) *compare.Side { return &r.Base }),
	sideColumns("new", "New", func(r *shapeRow) *compare.Side { return &r.New }),
	table.Within(func(r *shapeRow) *compare.Outcome { return &r.Outcome }, verdictFields...),
)

func (r *shapeRow) grid() table.Value {
	if r.Rest {
		return table.Null
	}
	return dimensions(r.Grid)
}
