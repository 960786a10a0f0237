package figure

import (
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/nsysq/nsysq/internal/table"
)

// stepsData is a figure of each step's time. Times are in nanoseconds.
type stepsData struct {
	// rangeName is what a step is, and metric the title of what is measured.
	rangeName, metric string
	scale             scale
	// steps has the warm-up first.
	steps   []step
	longest float64
	// lastStep and lastWarmUp are numbers of steps; the second is 0 without a warm-up.
	lastStep, lastWarmUp float64
	// median is nil if there are several, as for exports that are not combined.
	median *median
}

type step struct {
	number, time float64
	kind         stepKind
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
	readStep := func(row table.Row, kind stepKind) step {
		return step{number: row.Get("step").Number(), time: row.Get(column).Number(), kind: kind}
	}
	d := &stepsData{}
	for _, row := range allRows(r.Table("skipped")) {
		d.add(readStep(row, warmUpStep))
	}
	for _, row := range allRows(kept) {
		kind := usualStep
		if row.Get("outlier").Int != 0 {
			kind = outlierStep
		}
		d.add(readStep(row, kind))
	}
	if d.longest <= 0 {
		return nil, ErrNothing
	}
	d.rangeName = rangeName(kept.Row(0))
	d.metric = columnTitle(kept, column)
	d.scale = timeScale(o, d.longest)
	d.median = readMedian(r.Table("summary"), o.Metric)
	return d, nil
}

// add leaves out a step whose time is unknown, as the period of the last one is.
func (d *stepsData) add(s step) {
	if math.IsNaN(s.time) {
		return
	}
	d.steps = append(d.steps, s)
	d.longest = max(d.longest, s.time)
	d.lastStep = max(d.lastStep, s.number)
	if s.kind == warmUpStep {
		d.lastWarmUp = max(d.lastWarmUp, s.number)
	}
}

// readMedian is nil unless exactly one row of the summary is about the metric.
func readMedian(summary *table.Table, metric string) *median {
	rows := slices.DeleteFunc(allRows(summary), func(row table.Row) bool { return row.Get("metric").Str != metric })
	if len(rows) != 1 {
		return nil
	}
	return &median{time: rows[0].Get("median_ns").Number(), interval: medianInterval(rows[0])}
}

func (d *stepsData) has(kind stepKind) bool {
	return slices.ContainsFunc(d.steps, func(s step) bool { return s.kind == kind })
}

var (
	stepGlyphs = [...]draw.GlyphStyle{
		warmUpStep:  glyph(draw.RingGlyph{}, black, 1.8),
		usualStep:   dot,
		outlierStep: glyph(draw.PyramidGlyph{}, vermillion, 2.6),
	}
	medianLine = stroke(black, 0.6)
	medianBand = tint(sky, 0.45)
)

const (
	// halfStep is how far a step's own stretch of an axis reaches to each side of its number.
	halfStep  = 0.5
	stepTicks = 6
)

func (d *stepsData) chart(width float64) *chart {
	name := fitted(d.rangeName, textStyle(), vg.Length(width)/2)
	ch := newChart(width, "Step ("+name+")", d.scale.label(d.metric))
	setRange(&ch.X, 1-halfStep, d.lastStep+halfStep)
	setRange(&ch.Y, 0, d.scale.of(headroom*d.longest))
	ch.X.Tick.Marker = roundTicks{count: stepTicks, whole: true}
	ch.legend = d.legend()
	ch.dataHeight = seriesHeight
	ch.drawData = d.draw
	return ch
}

func (d *stepsData) legend() legend {
	l := legend{glyphEntry("Step", stepGlyphs[usualStep])}
	if d.has(warmUpStep) {
		l = append(l, glyphEntry("Warm-up, dropped", stepGlyphs[warmUpStep]))
	}
	if d.has(outlierStep) {
		l = append(l, glyphEntry("Outlier, kept", stepGlyphs[outlierStep]))
	}
	if d.median != nil {
		l = append(l, lineEntry("Median", medianLine))
		if d.median.interval != nil {
			l = append(l, paintEntry("95% interval", medianBand))
		}
	}
	return l
}

func (d *stepsData) draw(a area) {
	warmUpEnd := d.lastWarmUp + halfStep
	paint(a.Canvas, a.box(1-halfStep, 0, warmUpEnd, a.yMax), paleGrey)
	if d.median != nil && d.median.interval != nil {
		ends := d.median.interval
		paint(a.Canvas, a.box(warmUpEnd, d.scale.of(ends.low), a.xMax, d.scale.of(ends.high)), medianBand)
	}
	d.drawSteps(a)
	if d.median != nil { // last, so that many steps do not hide it
		y := d.scale.of(d.median.time)
		a.line(medianLine, warmUpEnd, y, a.xMax, y)
	}
}

// drawSteps draws one glyph for those that would hide each other: a million steps fall on a few thousand spots.
func (d *stepsData) drawSteps(a area) {
	const spotsPerPoint = 2
	type spot struct {
		x, y int
		kind stepKind
	}
	drawn := map[spot]bool{}
	for _, s := range d.steps {
		at := a.point(s.number, d.scale.of(s.time))
		here := spot{x: int(spotsPerPoint * at.X), y: int(spotsPerPoint * at.Y), kind: s.kind}
		if !drawn[here] {
			drawn[here] = true
			a.DrawGlyphNoClip(stepGlyphs[s.kind], at)
		}
	}
}
