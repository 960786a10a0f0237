package answer

import (
	"fmt"
	"math"

	"github.com/nsysq/nsysq/internal/analysis/steps"
	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/diag"
	"github.com/nsysq/nsysq/internal/session"
	"github.com/nsysq/nsysq/internal/table"
)

// Steps asks how long a step takes.
type Steps struct{ steps.Options }

// StepsTables are those that Steps answers with.
var StepsTables = []*table.Schema{&stepsTable.Schema, &stepSummaryTable.Schema, &skippedTable.Schema}

// Needs implements [Question].
func (Steps) Needs() session.Needs { return session.Needs{} }

func (q Steps) answer(c *session.Capture) (*table.Result, error) {
	series, err := steps.Find(c.Model, q.Options)
	if err != nil {
		return nil, err
	}
	outliers := series.Outliers()
	metrics := metricRows(series)
	main := &metrics[series.Main()]

	summary := stepSummaryTable.Of(metrics)
	summary.Footnotes = lostFootnote
	kept := stepsTable.Lazy(len(series.Kept), func(i int) stepRow {
		return stepRow{Step: series.Kept[i], series: series, outlier: outliers[i]}
	})
	kept.Footnotes = lostFootnote
	skipped := skippedTable.Lazy(len(series.Skipped), func(i int) stepRow {
		return stepRow{Step: series.Skipped[i], series: series}
	})
	skipped.Quiet = true

	result := &table.Result{
		Headline: headline(c, human.Clip(series.Label.String()), human.Plural(len(series.Kept), "step")),
		Lead:     []string{stepsLead(main)},
		Tables:   []*table.Table{summary, kept, skipped},
		Main:     stepsTable.Name,
		Notes:    seriesNotes(series, q.Skip),
		Warnings: diag.AllWarnings(c.Model),
		Hints:    []string{OneRunNote, "`nsysq explain elapsed` defines a metric."},
	}
	if main.N < steps.LeastForInterval {
		result.Notes.Addf(diag.TooLittle, "No interval: that takes %d steps, and there are %d.",
			steps.LeastForInterval, main.N)
	}
	result.Notes.Add(outlierNote(series, outliers)...)
	return result, nil
}

// metricRows has a row for each metric, at its own index.
func metricRows(series *steps.Series) []metricRow {
	rows := make([]metricRow, steps.MetricCount)
	for metric := range steps.MetricCount {
		rows[metric] = metricRow{metric: metric, label: series.Label, Sample: series.Sample(metric)}
		if metric != steps.Wall { // the CPU's side loses nothing
			rows[metric].lost = series.Lost()
		}
	}
	return rows
}

func stepsLead(main *metricRow) string {
	basis := fmt.Sprintf("median %s time", main.metric)
	if main.N >= steps.LeastForInterval {
		low, high := steps.Interval(main.Sample)
		basis += fmt.Sprintf(", 95%% interval %s to %s", human.Duration(int64(low)), human.Duration(int64(high)))
	}
	name := human.Clip(main.label.String())
	median := human.Duration(int64(math.Round(main.Median())))
	if main.lost == 0 {
		return fmt.Sprintf("A step of %q takes %s (%s).", name, median, basis)
	}
	return fmt.Sprintf("A step of %q seems to take %s (%s). "+
		"That rests on incomplete data: %s in the steps left no record.",
		name, median, basis, human.Plural(main.lost, "launch"))
}

func outlierNote(series *steps.Series, outliers []*steps.Outlier) diag.List {
	var named []string
	for i, outlier := range outliers {
		if outlier != nil {
			named = append(named, fmt.Sprintf("step %d (%s)", series.Kept[i].Number, describeOutlier(outlier)))
		}
	}
	if len(named) == 0 {
		return nil
	}
	return diag.List{diag.Newf(diag.Outliers, "Outliers, which stay in the summary: %s.", human.List(named, 4))}
}

// describeOutlier is "" for nil.
func describeOutlier(o *steps.Outlier) string {
	if o == nil {
		return ""
	}
	words := fmt.Sprintf("%s %s", o.Metric, human.Signed(o.By))
	if o.Ops != 0 {
		words += fmt.Sprintf(", %+d ops", o.Ops)
	}
	return words
}
