package command

import (
	"fmt"
	"math"
	"slices"

	"github.com/spf13/pflag"

	"github.com/nsysq/nsysq/internal/analysis/sample"
	"github.com/nsysq/nsysq/internal/analysis/steps"
	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/command/flagtype"
	"github.com/nsysq/nsysq/internal/table"
	"github.com/nsysq/nsysq/trace"
)

type stepRow struct {
	steps.Step
	label   trace.Label
	known   [steps.MetricCount]bool
	differs string
}

const elapsedDoc = "What a synchronised timer would show: from the later of the range's start and the end of the work launched before it, " +
	"until both the range and its GPU work have ended; never below its busy time on one GPU."

// metricColumn declares a metric as the ranges table does.
func metricColumn(metric steps.Metric) table.Column {
	if metric == steps.Elapsed {
		return table.Column{Name: "elapsed_ns", Title: "Elapsed", Unit: nanos, Doc: elapsedDoc, Unknown: "work was launched, and the export has no record of it"}
	}
	return rangeFieldsNamed(metric.String() + "_ns")[0].Column
}

var stepFields = slices.Concat(table.Fields(
	table.IntCol("step", "Step", id, "The instance's number in its process, from 1, skipped ones included.", func(s *stepRow) int64 { return int64(s.Number) })),
	labelColumns(func(s *stepRow) *trace.Label { return &s.label }), threadColumns(func(s *stepRow) (int64, int64) { return s.PID, s.TID }),
	table.Fields(table.IntCol("start_ns", "Start", instant, "When the instance began.", func(s *stepRow) int64 { return s.Start })),
	func() (fields []table.Field[stepRow]) {
		for metric := range steps.MetricCount {
			fields = append(fields, table.Field[stepRow]{Column: metricColumn(metric), Get: func(s *stepRow) table.Value { return table.IntIf(s.known[metric], s.Values[metric]) }})
		}
		return append(fields,
			table.Field[stepRow]{Column: rangeFieldsNamed("ops")[0].Column, Get: func(s *stepRow) table.Value { return table.IntIf(s.known[steps.Busy], s.Ops) }},
			table.Field[stepRow]{Column: rangeFieldsNamed("lost")[0].Column, Get: func(s *stepRow) table.Value { return table.IntIf(s.known[steps.Busy], s.Lost) }})
	}())

const stepBrief = "step pid* start_ns elapsed_ns wall_ns busy_ns span_idle_ns cpu_only_ns"

var (
	stepsTable = table.Define(table.Schema{Name: "steps", Title: "Steps", Doc: "A row per instance that counts.", Limit: 12, Brief: stepBrief + " differs?"}, stepFields, table.Fields(
		table.Col("outlier", "Outlier", flag, "Whether its elapsed time is over 5% and 3.5 scaled MADs from the median. Outliers stay in the summary.",
			func(s *stepRow) table.Value { return table.Bool(s.differs != "") }),
		table.Col("differs", "Outlier by", text, "For an outlier: the part that differed most from its median, and the difference in ops.",
			func(s *stepRow) table.Value { return table.StrOrNull(s.differs) }).OrNone(" ")))
	skippedTable = table.Define(table.Schema{Name: "skipped", Title: "Skipped steps", Doc: "The instances that --skip dropped.", Brief: stepBrief}, stepFields)
)

const tooFew = "there are fewer than 6 values, too few for a 95% interval"

func intervalColumns[T any](of func(*T) *sample.Sample) []table.Field[T] {
	end := func(name, title, which string, pick int) table.Field[sample.Sample] {
		return table.Col(name, title, nanos, "The "+which+" end of the distribution-free 95% confidence interval of the median.", func(s *sample.Sample) table.Value {
			low, high := steps.Interval(*s)
			return table.Round([]float64{low, high}[pick])
		}).Unless(tooFew)
	}
	return table.Within(of, table.IntCol("n", "n", count, "The number of values.", func(s *sample.Sample) int64 { return s.N }),
		table.Col("median_ns", "Median", nanos, "The median, to the nearest nanosecond.", func(s *sample.Sample) table.Value { return table.Round(s.Median()) }).Unless(noOps),
		end("ci_low_ns", "CI low", "lower", 0), end("ci_high_ns", "CI high", "upper", 1))
}

type metricRow struct {
	metric steps.Metric
	label  trace.Label
	// The sample is empty if the metric is unknown.
	sample.Sample
	lost int64
}

var stepSummaryTable = table.Define(table.Schema{Name: "summary", Title: "Over the steps", Doc: "A row per metric.",
	Brief: "name* metric n median_ns ci_low_ns ci_high_ns mean_ns stddev_ns p5_ns p95_ns"},
	table.Fields(table.TextCol("metric", "Metric", "The column of table steps that the row describes.", func(r *metricRow) string { return r.metric.String() })),
	intervalColumns(func(r *metricRow) *sample.Sample { return &r.Sample }), table.Fields(
		table.Col("mean_ns", "Mean", nanos, "The mean.", func(r *metricRow) table.Value { return table.Round(r.Mean()) }).Unless(noOps),
		table.Col("stddev_ns", "Std dev", nanos, "The standard deviation, dividing by n-1.", func(r *metricRow) table.Value { return table.Round(r.StdDev()) }).Unless("there are fewer than 2 values"),
		table.Col("p5_ns", "p5", nanos, "The 5th percentile, interpolated.", func(r *metricRow) table.Value { return table.Round(r.Quantile(0.05)) }).Unless(noOps),
		table.Col("p95_ns", "p95", nanos, "The 95th percentile, interpolated.", func(r *metricRow) table.Value { return table.Round(r.Quantile(0.95)) }).Unless(noOps),
		table.IntCol("lost", "Lost", count, "Launches in the steps that left no GPU record. Above 0, the metric is not to be trusted.", func(r *metricRow) int64 { return r.lost })),
	labelColumns(func(r *metricRow) *trace.Label { return &r.label }),
).Combining(table.Merger[metricRow]{Key: func(r *metricRow) string { return labelKey(&r.label) + r.metric.String() }, Add: func(into, r *metricRow) {
	into.Sample, into.lost = into.Merge(r.Sample), into.lost+r.lost
}})

// OneRunNote qualifies intervals and tests whose sample is the steps of one run.
const OneRunNote = "Steps of one run are not independent runs: intervals and tests describe these runs, not the next."

var stepsCommand = &Command{
	Name: "steps", Args: "[FILE...]", Several: true, Short: "Time per step, with its median, confidence interval and outliers",
	Long:    "Each instance of the range is one measurement. --skip auto drops " + steps.AutoRule + ".",
	Example: "nsysq steps report.sqlite --range step --skip 5\nnsysq steps --skip auto --table summary -o steps.tex",
	Tables:  []*table.Schema{&stepsTable.Schema, &stepSummaryTable.Schema, &skippedTable.Schema},
	PerCapture: func(flags *pflag.FlagSet) Analyser {
		warmUp := newWarmUp(flags, "the `RANGE` that is one step; by default the outermost that repeats")
		return Analyser{Needs: needing(0), Analyse: func(c *Capture) (*table.Result, error) {
			series, notes, err := warmUp.series(c)
			if err != nil {
				return nil, err
			}
			return answerSteps(c, series, notes), nil
		}}
	},
}

func answerSteps(c *Capture, series *steps.Series, notes []string) *table.Result {
	differences := series.Outliers()
	var lost int64
	var outliers []string
	for i, s := range series.Kept {
		if lost += s.Lost; differences[i] != "" {
			outliers = append(outliers, fmt.Sprintf("step %d (%s)", s.Number, differences[i]))
		}
	}
	metrics := make([]metricRow, steps.MetricCount)
	for metric := range steps.MetricCount {
		if metrics[metric] = (metricRow{metric: metric, label: series.Label}); series.Known[metric] {
			metrics[metric].Sample = sample.Of(steps.Values(series.Kept, metric))
		}
		if metric != steps.Wall {
			metrics[metric].lost = lost
		}
	}
	main := metrics[series.Main()]
	takes, doubt := "takes", ""
	if main.lost > 0 {
		takes = "seems to take"
		doubt = fmt.Sprintf(" That rests on incomplete data: %s in the steps left no record.", human.Plural(main.lost, "launch"))
	}
	lead := fmt.Sprintf("A step of %q %s %s (median %s time", human.Clip(series.Label.String()), takes,
		human.Duration(int64(math.Round(main.Median()))), main.metric)
	if low, high := steps.Interval(main.Sample); main.N >= steps.LeastForInterval {
		lead += fmt.Sprintf(", 95%% interval %s to %s", human.Duration(int64(low)), human.Duration(int64(high)))
	} else {
		notes = append(notes, fmt.Sprintf("No interval: that takes %d steps, and there are %d.", steps.LeastForInterval, main.N))
	}
	if len(outliers) > 0 {
		notes = append(notes, "Outliers, which stay in the summary: "+human.List(outliers, 4)+".")
	}
	summary := stepSummaryTable.Of(metrics)
	kept := stepsTable.Lazy(len(series.Kept), func(i int) stepRow { return stepRow{series.Kept[i], series.Label, series.Known, differences[i]} })
	dropped := skippedTable.Lazy(len(series.Skipped), func(i int) stepRow { return stepRow{series.Skipped[i], series.Label, series.Known, ""} })
	summary.Footnotes, kept.Footnotes, dropped.Quiet = lostFootnote, lostFootnote, true
	return &table.Result{Headline: c.headline(human.Clip(series.Label.String()), human.Plural(len(series.Kept), "step")), Lead: []string{lead + ")." + doubt},
		Tables: []*table.Table{summary, kept, dropped}, Main: stepsTable.Name, Notes: notes, Warnings: c.AllWarnings(),
		Hints: []string{OneRunNote, "`nsysq explain elapsed` defines a metric."}}
}

func lostFootnote(r table.Row) []string {
	if r.Get("lost").Int > 0 {
		return []string{"GPU numbers are too low: launches in this range left no record (column lost)."}
	}
	return nil
}

// metricFlag declares --metric.
func metricFlag(flags *pflag.FlagSet) func() steps.Metric {
	choice := flagtype.Choice(flags, "metric", "elapsed", "what to measure of each instance", steps.MetricNames...)
	return func() steps.Metric { return steps.Metric(slices.Index(steps.MetricNames, choice.Is)) }
}
