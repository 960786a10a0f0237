package answer

import (
	"slices"

	"github.com/nsysq/nsysq/internal/analysis/sample"
	"github.com/nsysq/nsysq/internal/analysis/steps"
	"github.com/nsysq/nsysq/internal/table"
	"github.com/nsysq/nsysq/trace"
)

var elapsedColumn = table.Column{
	Name:  "elapsed_ns",
	Title: "Elapsed",
	Unit:  nanos,
	Doc: "What a synchronised timer would show: from the range's start, or the end of the earlier work that held " +
		"it up, until both the range and its GPU work have ended.",
	Unknown: "work was or may have been launched, and the export has no record of it",
}

// lastStep is why a period is null.
const lastStep = "no step follows"

// noValues is why a statistic is null.
const noValues = noOps + " or, for the period, there is one step"

var periodColumn = table.Column{
	Name:  "period_ns",
	Title: "Period",
	Unit:  nanos,
	Doc: "The time from a step's beginning to that of the next, with all that lies between ranges. " +
		"It follows the GPU when the CPU runs ahead.",
	None: "-",
}

// rangeColumn is the declaration of a column of table ranges.
func rangeColumn(name string) table.Column { return pick(rangeFields, name)[0].Column }

// MetricColumn declares a metric as the table ranges does.
func MetricColumn(metric steps.Metric) table.Column {
	switch metric {
	case steps.Elapsed:
		return elapsedColumn
	case steps.Period:
		return periodColumn
	}
	return rangeColumn(metric.String() + "_ns")
}

type stepRow struct {
	steps.Step
	series  *steps.Series
	outlier *steps.Outlier
}

// ifKnown is the cell of a number that is known if some metric is.
func (s *stepRow) ifKnown(metric steps.Metric, n int64) table.Value {
	return table.IntIf(s.series.Known[metric] && s.Has(metric), n)
}

var stepFields = slices.Concat(
	table.Fields(
		table.IntCol("step", "Step", id, "The step's number in its process, from 1, skipped ones included.",
			func(s *stepRow) int64 { return int64(s.Number) }),
	),
	labelColumns(func(s *stepRow) *trace.Label { return &s.series.Label }),
	threadColumns(func(s *stepRow) threadID { return threadID{s.PID, s.TID} }),
	table.Fields(
		table.IntCol("start_ns", "Start", instant, "When it started on the CPU.",
			func(s *stepRow) int64 { return s.Start }),
	),
	metricFields(),
	table.Fields(
		table.As(rangeColumn("ops"), func(s *stepRow) table.Value { return s.ifKnown(steps.Busy, s.Ops) }),
		table.As(rangeColumn("lost"), func(s *stepRow) table.Value { return s.ifKnown(steps.Busy, s.Lost) }),
	),
)

func metricFields() []table.Field[stepRow] {
	var fields []table.Field[stepRow]
	for metric := range steps.Period {
		get := func(s *stepRow) table.Value { return s.ifKnown(metric, s.Values[metric]) }
		fields = append(fields, table.As(MetricColumn(metric), get))
	}
	return fields
}

// wholeStepFields stand last, so that no released column moves in CSV.
var wholeStepFields = table.Fields(
	table.As(periodColumn, func(s *stepRow) table.Value { return table.IntIf(s.HasPeriod, s.Values[steps.Period]) }),
	table.Col("busy_pct", "Busy share", percent,
		"The share of the period in which a physical GPU ran any op, as a mean over those of the process.",
		(*stepRow).busyShare).OrNone("-"),
)

func (s *stepRow) busyShare() table.Value {
	if !s.HasPeriod || s.WholeBusy < 0 {
		return table.Null
	}
	return table.Share(s.WholeBusy, s.Values[steps.Period])
}

const stepBrief = "step pid* start_ns period_ns busy_pct? elapsed_ns wall_ns busy_ns"

var stepsTable = table.Define(
	table.Schema{
		Name:  "steps",
		Title: "Steps",
		Doc:   "A row per step that counts.",
		Brief: stepBrief + " differs?",
		Limit: 12,
	},
	stepFields,
	table.Fields(
		table.Col("outlier", "Outlier", flag,
			"Whether its period or elapsed time is over 3.5 scaled MADs and 5% of a step from the median. "+
				"Outliers stay in the summary.",
			func(s *stepRow) table.Value { return table.Bool(s.outlier != nil) }),
		table.Col("differs", "Outlier by", text,
			"For an outlier: the part that differed most from its median, and the difference in ops.",
			func(s *stepRow) table.Value { return table.StrOrNull(describeOutlier(s.outlier)) }).OrNone(" "),
	),
	wholeStepFields,
)

var skippedTable = table.Define(
	table.Schema{Name: "skipped", Title: "Skipped steps", Doc: "The steps that --skip dropped.", Brief: stepBrief},
	stepFields,
	wholeStepFields,
)

// intervalColumns are the size of a sample, its median, and the confidence interval of that.
func intervalColumns[T any](of func(*T) *sample.Sample) []table.Field[T] {
	const tooFew = "there are fewer than 6 values, too few for a 95% interval"
	const ofInterval = " end of the distribution-free 95% confidence interval of the median."
	low := func(s *sample.Sample) table.Value {
		end, _ := steps.Interval(*s)
		return table.Round(end)
	}
	high := func(s *sample.Sample) table.Value {
		_, end := steps.Interval(*s)
		return table.Round(end)
	}
	return table.Within(of,
		table.IntCol("n", "n", count, "The number of values.", func(s *sample.Sample) int64 { return s.N }),
		quantileColumn("median_ns", "Median", "The median, to the nearest nanosecond.", 0.5).Unless(noValues),
		table.Col("ci_low_ns", "CI low", nanos, "The lower"+ofInterval, low).Unless(tooFew),
		table.Col("ci_high_ns", "CI high", nanos, "The upper"+ofInterval, high).Unless(tooFew),
	)
}

func lostInStepsColumn[T any](get func(*T) int64) table.Field[T] {
	return table.IntCol("lost", "Lost", count,
		"Launches in the steps that left no GPU record. Above 0, the metric is not to be trusted.", get)
}

type metricRow struct {
	metric steps.Metric
	label  trace.Label
	// The sample is empty if the metric is unknown.
	sample.Sample
	lost int64
}

func (r *metricRow) values() *sample.Sample { return &r.Sample }

var stepSummaryTable = table.Define(
	table.Schema{
		Name:  "summary",
		Title: "Over the steps",
		Doc:   "A row per metric.",
		Brief: "name* metric n median_ns ci_low_ns ci_high_ns mean_ns stddev_ns p5_ns p95_ns",
	},
	table.Fields(
		table.TextCol("metric", "Metric", "The column of table steps that the row describes.",
			func(r *metricRow) string { return r.metric.String() }),
	),
	intervalColumns((*metricRow).values),
	table.Within((*metricRow).values,
		table.Col("mean_ns", "Mean", nanos, "The mean.",
			func(s *sample.Sample) table.Value { return table.Round(s.Mean()) }).Unless(noValues),
		table.Col("stddev_ns", "Std dev", nanos, "The standard deviation, dividing by n-1.",
			func(s *sample.Sample) table.Value { return table.Round(s.StdDev()) },
		).Unless("there are fewer than 2 values"),
		quantileColumn("p5_ns", "p5", "The 5th percentile, interpolated.", 0.05).Unless(noValues),
		quantileColumn("p95_ns", "p95", "The 95th percentile, interpolated.", 0.95).Unless(noValues),
	),
	table.Fields(lostInStepsColumn(func(r *metricRow) int64 { return r.lost })),
	labelColumns(func(r *metricRow) *trace.Label { return &r.label }),
).Combining(table.Merger[metricRow]{
	Key: func(r *metricRow) string { return labelKey(&r.label) + r.metric.String() },
	Add: func(into, r *metricRow) {
		into.Sample = into.Merge(r.Sample)
		into.lost += r.lost
	},
})
