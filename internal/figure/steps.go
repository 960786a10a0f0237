package figure

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/nsysq/nsysq/internal/table"
)

// stepsData is a figure of each step's time. Times are in nanoseconds.
type stepsData struct {
	// rangeName is what a step is, and metric the title of what is measured.
	rangeName, metric string
	scale             scale
	// runs has the labels of the runs, or only "".
	runs []string
	// steps has the warm-up first.
	steps []step
	// longest is the longest step that was kept. Warm-up may be far longer, and would flatten the rest.
	longest  float64
	lastStep float64
	// lastWarmUp is the number of the last step that every run dropped, or 0.
	lastWarmUp float64
	// medians has one for each run whose summary is a single row.
	medians []median
}

type step struct {
	number, time float64
	kind         stepKind
	run          int
}

type stepKind int

const (
	warmUpStep stepKind = iota
	usualStep
	outlierStep
)

type median struct {
	time     float64
	interval *bounds // nil if there are too few steps
}

// Steps draws each step's time, the warm-up, and the median with its interval.
func Steps(r *table.Result, o Options) (*Figure, error) {
	d, err := readSteps(r, o)
	if err != nil {
		return nil, err
	}
	return single(d.chart(o.Width)), nil
}

func readSteps(r *table.Result, o Options) (*stepsData, error) {
	kept := r.Table("steps")
	if o.Metric == "period" && kept.Row(0).Get("period_ns") == table.Null { // a single step
		o.Metric = "elapsed"
	}
	column := o.Metric + "_ns"
	d := &stepsData{}
	runOf := d.findRuns(kept, o.Variants)
	if len(d.runs) > len(runGlyphs) {
		return nil, fmt.Errorf("a figure tells %d runs apart, and there are %d; name fewer, "+
			"or give several one label, as in base=FOLDER", len(runGlyphs), len(d.runs))
	}
	add := func(row table.Row, kind stepKind) {
		d.add(step{row.Get("step").Number(), row.Get(column).Number(), kind, runOf[row.Source()]})
	}
	for _, row := range allRows(r.Table("skipped")) {
		add(row, warmUpStep)
	}
	firstKept := math.Inf(1)
	for _, row := range allRows(kept) {
		kind := usualStep
		if row.Get("outlier").Int != 0 {
			kind = outlierStep
		}
		add(row, kind)
		firstKept = min(firstKept, row.Get("step").Number())
	}
	if d.longest <= 0 {
		return nil, ErrNothing
	}
	d.lastWarmUp = min(d.lastWarmUp, firstKept-1)
	d.rangeName = rangeName(kept.Row(0))
	d.metric = columnTitle(kept, column)
	d.scale = timeScale(o, d.longest)
	d.medians = readMedians(r.Table("summary"), o.Metric, runOf)
	return d, nil
}

// findRuns names the runs, and gives that of each export. The exports of one variant count as one.
func (d *stepsData) findRuns(steps *table.Table, variants map[string]string) map[string]int {
	runOf := map[string]int{}
	for _, row := range allRows(steps) {
		if _, known := runOf[row.Source()]; known {
			continue
		}
		label := cmp.Or(variants[row.Source()], row.Shown(table.Source.Name))
		if !slices.Contains(d.runs, label) {
			d.runs = append(d.runs, label)
		}
		runOf[row.Source()] = slices.Index(d.runs, label)
	}
	return runOf
}

// add leaves out a step whose time is unknown, as the period of the last one is.
func (d *stepsData) add(s step) {
	if math.IsNaN(s.time) {
		return
	}
	d.steps = append(d.steps, s)
	d.lastStep = max(d.lastStep, s.number)
	if s.kind == warmUpStep {
		d.lastWarmUp = max(d.lastWarmUp, s.number)
	} else {
		d.longest = max(d.longest, s.time)
	}
}

// readMedians gives none unless each run has exactly one row of the summary about the metric.
func readMedians(summary *table.Table, metric string, runOf map[string]int) []median {
	var medians []median
	seen := map[int]bool{}
	for _, row := range allRows(summary) {
		if row.Get("metric").Str != metric {
			continue
		}
		run := runOf[row.Source()]
		if seen[run] {
			return nil
		}
		seen[run] = true
		if time := row.Get("median_ns"); time != table.Null {
			medians = append(medians, median{time: time.Number(), interval: medianInterval(row)})
		}
	}
	return medians
}
