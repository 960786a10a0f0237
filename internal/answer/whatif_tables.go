package answer

import (
	"fmt"

	"github.com/nsysq/nsysq/internal/analysis/replay"
	"github.com/nsysq/nsysq/internal/analysis/sample"
	"github.com/nsysq/nsysq/internal/files/input"
	"github.com/nsysq/nsysq/internal/table"
)

// prediction is a run as it was measured, and as it was replayed.
type prediction struct {
	changes                  string
	measured                 int64
	path                     *replay.Path
	measuredPeriods, periods sample.Sample
}

// outcomeColumns hold a predicted length against the measured one.
func outcomeColumns[T any](lengths func(*T) (measured, predicted int64)) []table.Field[T] {
	column := func(name, title string, unit table.Unit, doc string, get func(int64, int64) table.Value) table.Field[T] {
		return table.Col(name, title, unit, doc, func(r *T) table.Value { return get(lengths(r)) })
	}
	return table.Fields(
		column("predicted_ns", "Predicted", nanos, "The length of the run in the replay.",
			func(_, predicted int64) table.Value { return table.Int(predicted) }),
		column("gain_ns", "Gain", nanos, "The measured length less the predicted one.",
			func(measured, predicted int64) table.Value { return table.Int(measured - predicted) }),
		column("gain_pct", "Of the run", percent, "The gain as a share of the measured length.",
			func(measured, predicted int64) table.Value { return table.Share(measured-predicted, measured) }),
		column("speedup", "Speed-up", ratio, "The measured length over the predicted one.",
			func(measured, predicted int64) table.Value {
				return table.Float(float64(measured) / float64(predicted))
			}).Unless("no time would be left"),
	)
}

const noPeriod = "there is no loop with two steps that launch a kernel"

var whatIfTable = table.Define(
	table.Schema{
		Name:  "whatif",
		Title: "Prediction",
		Doc:   "One row: the run as it was measured, and as it was replayed.",
		Brief: "measured_ns predicted_ns gain_ns speedup measured_period_ns? predicted_period_ns?",
	},
	table.Fields(
		table.Col("changes", "Changes", text, "What was changed, in words.",
			func(p *prediction) table.Value { return table.StrOrNull(p.changes) }).Names().OrNone("none"),
		table.IntCol("measured_ns", "Measured", nanos, "From the first selected launch to the end of the last selected op.",
			func(p *prediction) int64 { return p.measured }),
	),
	outcomeColumns(func(p *prediction) (int64, int64) { return p.measured, p.path.Length }),
	table.AllUnless(noPeriod,
		table.Col("measured_period_ns", "Step", nanos, "The median period of the loop's steps after warm-up.",
			func(p *prediction) table.Value { return table.Round(p.measuredPeriods.Median()) }),
		table.Col("predicted_period_ns", "Step predicted", nanos, "That of the same steps in the replay.",
			func(p *prediction) table.Value { return table.Round(p.periods.Median()) }),
	),
	table.Fields(
		table.Col("binds", "Binds", text, "The resource with most of the replay's critical path.", bindsOf).OrNone("-"),
	),
)

func bindsOf(p *prediction) table.Value {
	if p.path.Length == 0 {
		return table.Null
	}
	return table.Str(p.path.ByKind.Ranked()[0].String())
}

type optionRow struct {
	replay.Option
	measured int64
}

// flagOf is what to type in a POSIX shell to replay an option.
func flagOf(o *replay.Option) string {
	if o.NoWait != "" {
		return "--no-wait " + input.ShellWord(o.NoWait)
	}
	return "--faster " + input.ShellWord(fmt.Sprintf("%s=%d", o.Target, replay.TrialFactor))
}

var optionsTable = table.Define(
	table.Schema{
		Name:  "options",
		Title: "Worth trying",
		Doc:   "With no change given: a row per change that would gain 1% or more, the largest gain first.",
		Brief: "change gain_ns gain_pct limit_ns",
		Limit: 12,
	},
	table.Fields(
		table.TextCol("change", "Change", "The change, in words.", func(r *optionRow) string { return r.Words() }).Names(),
	),
	outcomeColumns(func(r *optionRow) (int64, int64) { return r.measured, r.measured - r.Gain }),
	table.Fields(
		table.IntCol("limit_ns", "At most", nanos, "The gain if that work took no time at all.",
			func(r *optionRow) int64 { return r.Limit }),
		table.TextCol("flag", "Flag", "What to give `nsysq whatif` in a shell to replay it.",
			func(r *optionRow) string { return flagOf(&r.Option) }).Names(),
	),
)

type curveRow struct {
	replay.CurvePoint
	measured int64
}

var curveTable = table.Define(
	table.Schema{
		Name:  "curve",
		Title: "Gain against factor",
		Doc:   "With --curve: a row per thing that gets faster, and per factor.",
		Brief: "what* factor predicted_ns gain_ns gain_pct",
	},
	table.Fields(
		table.TextCol("what", "What", "What gets faster.", func(r *curveRow) string { return r.Target.Words() }).Names(),
		table.Col("factor", "Factor", ratio, "How many times as fast it gets.",
			func(r *curveRow) table.Value { return table.Float(r.Factor) }),
	),
	outcomeColumns(func(r *curveRow) (int64, int64) { return r.measured, r.Length }),
)
