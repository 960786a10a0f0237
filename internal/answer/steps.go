package answer

import (
	"fmt"
	"math"
	"slices"

	"github.com/nsysq/nsysq/internal/analysis/steps"
	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/diag"
	"github.com/nsysq/nsysq/internal/loop"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/session"
	"github.com/nsysq/nsysq/internal/table"
)

// Steps asks how long a step takes.
type Steps struct{}

// StepsTables are those that Steps answers with.
var StepsTables = []*table.Schema{
	&stepsTable.Schema, &stepSummaryTable.Schema, &skippedTable.Schema, &loopsTable.Schema,
}

// Needs implements [Question].
func (Steps) Needs() session.Needs { return session.Needs{Parts: loop.Parts} }

func (Steps) answer(c *session.Capture) (*table.Result, error) {
	l, err := c.Loop()
	if err != nil {
		return nil, err
	}
	series := steps.Measure(c.Unskipped, l)
	if len(series.Kept) == 0 {
		return nil, l.NoStepLeft()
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
	second := loop.Second(c.Unskipped)
	loops := loopsTable.Of(loopRows(c, l, otherLoops(c, l, second)...))
	loops.Quiet = loops.Len == 1

	result := &table.Result{
		Headline: headline(c, human.Clip(l.Telling()), human.Plural(len(series.Kept), "step")),
		Lead:     []string{stepsLead(c, series, main)},
		Tables:   []*table.Table{summary, kept, skipped, loops},
		Main:     stepsTable.Name,
		Notes:    slices.Concat(choiceNotes(l, c.Steps), keptNotes(l, c.Steps.Skip)),
		Warnings: stepWarnings(c.Model, l),
		Hints: []string{
			"The period is that of the whole step; the other metrics are of " + instanceOf(l) + ".",
			OneRunNote,
		},
		UsageHints: []string{"`nsysq explain period` defines a metric."},
	}
	if !l.Minor {
		result.Lead = append(result.Lead, loopLeads(c, l.Steady(c.Steps.Skip), second)...)
	}
	if main.N < steps.LeastForInterval {
		result.Notes.Addf(diag.TooLittle, "No interval: that takes %d values, and there are %d.",
			steps.LeastForInterval, main.N)
	}
	result.Notes.Add(outlierNote(series, outliers)...)
	return result, nil
}

// otherLoops lists the candidates but the one that was taken.
func otherLoops(c *session.Capture, taken, second *loop.Loop) []*loop.Loop {
	others := slices.DeleteFunc(loop.Candidates(c.Unskipped), func(other *loop.Loop) bool {
		isSecond := second != nil && other.Kind == loop.OfRange && other.Mark == second.Mark
		return isSecond || other.Mark == taken.Mark && other.Kernels == taken.Kernels
	})
	if second != nil && second.Launching().Clip(taken.Launching()).Empty() { // the user may have chosen it
		return slices.Insert(others, 0, second)
	}
	return others
}

// stepWarnings has none about ranges if the steps need none.
func stepWarnings(m *model.Model, l *loop.Loop) diag.List {
	if l.Kind == loop.OfRange {
		return diag.AllWarnings(m)
	}
	return diag.Warnings(m)
}

func instanceOf(l *loop.Loop) string {
	if l.HasInstances() {
		return l.String() + " alone"
	}
	return "what is launched from one start to the next"
}

// metricRows has a row for each metric, at its own index.
func metricRows(series *steps.Series) []metricRow {
	rows := make([]metricRow, steps.MetricCount)
	for metric := range steps.MetricCount {
		rows[metric] = metricRow{metric: metric, label: series.Label, Sample: series.Sample(metric)}
		if metric != steps.Wall { // only the CPU's side loses nothing
			rows[metric].lost = series.Lost()
		}
	}
	return rows
}

func stepsLead(c *session.Capture, series *steps.Series, main *metricRow) string {
	median := duration(main.Median())
	basis := "median period"
	if main.metric != steps.Period {
		basis = fmt.Sprintf("%s time; without a next step, there is no period", main.metric)
	}
	if main.N >= steps.LeastForInterval {
		low, high := steps.Interval(main.Sample)
		basis += fmt.Sprintf(", 95%% interval %s to %s", duration(low), duration(high))
	}
	if series.Minor {
		return fmt.Sprintf("No loop was found in the GPU's work, but %s repeats, every %s (%s).",
			series.Mark, median, basis)
	}
	verb := "takes"
	if main.lost > 0 {
		verb = "seems to take"
	}
	lead := fmt.Sprintf("A step %s %s (%s)%s.", verb, median, basis, busyClause(c.Model, series.BusyShare()))
	const noticeable = 0.01
	steady := series.Steady(c.Steps.Skip).Periods().Median()
	if main.metric == steps.Period && math.Abs(steady-main.Median()) > noticeable*steady {
		lead += fmt.Sprintf(" Without the warm-up, it takes %s.", duration(steady))
	}
	if main.lost > 0 {
		lead += fmt.Sprintf(" That rests on incomplete data: %s in the steps left no record.",
			human.Plural(main.lost, "launch"))
	}
	return lead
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
