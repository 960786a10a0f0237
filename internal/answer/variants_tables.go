package answer

import (
	"github.com/nsysq/nsysq/internal/analysis/compare"
	"github.com/nsysq/nsysq/internal/analysis/idle"
	"github.com/nsysq/nsysq/internal/analysis/sample"
	"github.com/nsysq/nsysq/internal/table"
	"github.com/nsysq/nsysq/trace"
)

func variantColumn[T any](get func(*T) string) table.Field[T] {
	return table.TextCol("variant", "Variant", "The variant's label, or else its export or runs.", get).Inputs()
}

type variantRow struct {
	name   string
	basis  compare.Basis
	runs   int
	sample sample.Sample
	// outcome is nil for the baseline.
	outcome *compare.Outcome
}

func newVariantRow(l lineup, i int) variantRow {
	v := &l.Variants[i]
	row := variantRow{name: l.names[i].id, basis: l.Basis, runs: v.Runs, sample: sample.Of(v.New.Values)}
	if i > 0 {
		row.outcome = &v.Outcome
	}
	return row
}

const noSpeedup = "it is the baseline, or the samples are too small"

var variantsTable = table.Define(
	table.Schema{
		Name:  "variants",
		Title: "Time per step",
		Doc: "A row per variant, with its period or, on basis whole, its time from first op to last. " +
			"With several runs, each one's median is one value.",
		Brief: "variant n median_ns ci_low_ns? ci_high_ns? speedup? speedup_low? speedup_high? change?",
	},
	table.Fields(
		variantColumn(func(r *variantRow) string { return r.name }),
		table.TextCol("basis", "Basis", "period; or whole, where a variant has no loop or the loops are unlike.",
			func(r *variantRow) string { return string(r.basis) }),
		table.IntCol("runs", "Runs", count, "The variant's runs. The ranks of a job are one run.",
			func(r *variantRow) int64 { return int64(r.runs) }),
	),
	intervalColumns(func(r *variantRow) *sample.Sample { return &r.sample }),
	table.Within(func(r *variantRow) *compare.Outcome { return r.outcome },
		table.Col("speedup", "Speed-up", ratio,
			"The median of all ratios of a value of the first variant to one of this. Below 1 is slower.",
			func(o *compare.Outcome) table.Value { return table.Float(o.Speedup()) },
		).Unless("it is the baseline, or either has no time").OrNone("-"),
		table.Col("speedup_low", "From", ratio,
			"The lower end of the speed-up's 95% interval, which is widened for the number of variants.",
			func(o *compare.Outcome) table.Value { return table.Float(1 / o.RatioHigh) }).Unless(noSpeedup).OrNone("-"),
		table.Col("speedup_high", "To", ratio, "The upper end of that interval.",
			func(o *compare.Outcome) table.Value { return table.Float(1 / o.RatioLow) }).Unless(noSpeedup).OrNone("-"),
		table.TextCol("change", "Change",
			"slower or faster than the first variant; ~ if no change is shown; untested; or unknown.",
			func(o *compare.Outcome) string { return string(o.Change) }).OrNone("-"),
	),
)

type partRow struct {
	variant, part string
	// time is nil for a variant without GPU work.
	time *int64
}

// partTitles has the parts' names for a reader.
var partTitles = func() map[string]string {
	titles := map[string]string{
		compare.KernelsPart:   "Kernels",
		compare.PeerWaitPart:  "Waiting for ranks",
		compare.TransferPart:  "Transfer between ranks",
		compare.UnmatchedPart: "Communication",
		compare.CopiesPart:    "Copies",
	}
	for cause, info := range causeInfos {
		titles[compare.IdlePart+idle.Cause(cause).String()] = "Idle: " + info.label
	}
	return titles
}()

var partsTable = table.Define(
	table.Schema{
		Name:  "parts",
		Title: "What a mean step is made of",
		Doc: "A row per part of a GPU's time and variant; people get a column per variant. " +
			"A variant's parts add up to its mean period or, on basis whole, to the time from first op to last.",
		Terms: []string{"GPU busy", "Cause"},
		Cross: &table.Cross{Down: "title", Across: "variant", Cell: "time_ns", Total: "Total"},
	},
	table.Fields(
		table.TextCol("part", "Key", "The part, as table changes of `nsysq compare` names it.",
			func(r *partRow) string { return r.part }),
		table.TextCol("title", "Part", "The part, in words for a reader.",
			func(r *partRow) string { return partTitles[r.part] }),
		variantColumn(func(r *partRow) string { return r.variant }),
		table.Col("time_ns", "Time", nanos, "That part of the variant, as a mean over its GPUs and runs.",
			func(r *partRow) table.Value {
				if r.time == nil {
					return table.Null
				}
				return table.Int(*r.time)
			}).Unless("a run of the variant has no GPU work"),
	),
)

type variantRangeRow struct {
	variant string
	label   trace.Label
	compare.Side
}

var variantRangesTable = table.Define(
	table.Schema{
		Name:  "ranges",
		Title: "Each range",
		Doc:   "A row per range and variant, the costliest range first; people get a column per variant.",
		Cross: &table.Cross{Down: "domain* name", Across: "variant", Cell: "mean_ns", AbsentWithout: "count"},
		Limit: 12,
	},
	labelColumns(func(r *variantRangeRow) *trace.Label { return &r.label }),
	table.Fields(
		variantColumn(func(r *variantRangeRow) string { return r.variant }),
		table.IntCol("count", "Calls", count, "The range's whole instances, as a mean over the exports that have it.",
			func(r *variantRangeRow) int64 { return r.Count }),
		// A median would jump between the shapes of a range that has two, such as self-attention and cross-attention.
		table.Col("mean_ns", "Mean", nanos, "The mean of --metric over the instances.",
			func(r *variantRangeRow) table.Value { return table.Round(r.All.Mean()) },
		).Unless("the variant lacks the range or the metric"),
		table.Col("incomplete", "Incomplete", flag, "Whether launches in the range left no GPU record.",
			func(r *variantRangeRow) table.Value { return table.Bool(r.Lost) }),
	),
)

func incompleteFootnote(r table.Row) []table.Footnote {
	if r.Get("incomplete") != table.Bool(true) {
		return nil
	}
	return []table.Footnote{{
		Text: "Launches in this range left no GPU record in " + r.Shown("variant") + ", so its time there is too low.",
	}}
}
