package figure

import (
	"cmp"
	"slices"
	"strings"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

var (
	// outlierRing goes around a step's own mark, and offScale replaces it at the top of the axis.
	outlierRing = glyph(draw.RingGlyph{}, black, 3.2)
	offScale    = glyph(arrowGlyph{}, black, 2.5)
	medianLine  = stroke(black, 0.6)
	medianBand  = tint(grey, 0.55)
	warmUpShade = tint(grey, 0.18)
)

// arrowGlyph points up at its place.
type arrowGlyph struct{}

func (arrowGlyph) DrawGlyph(c *draw.Canvas, style draw.GlyphStyle, at vg.Point) {
	r := style.Radius
	tip := at.Add(vg.Point{Y: r})
	line := stroke(style.Color, 0.6)
	c.StrokeLines(line, []vg.Point{tip.Add(vg.Point{X: -r * 0.7, Y: -r}), tip, tip.Add(vg.Point{X: r * 0.7, Y: -r})})
	c.StrokeLine2(line, at.X, at.Y-r, tip.X, tip.Y)
}

const (
	// halfStep is how far a step's own stretch of an axis reaches to each side of its number.
	halfStep  = 0.5
	stepTicks = 6
	// warmUpRoom is the most of the axis that warm-up gets, as a multiple of the longest step that was kept.
	warmUpRoom = 1.3
)

// top is the longest time that is drawn to scale.
func (d *stepsData) top() float64 {
	top := d.longest
	for _, s := range d.steps {
		if s.time <= warmUpRoom*d.longest {
			top = max(top, s.time)
		}
	}
	return top
}

func (d *stepsData) chart(width float64) *chart {
	name := fitted(d.rangeName, textStyle(), vg.Length(width)/2)
	axis := "Step"
	if !strings.EqualFold(name, axis) {
		axis += " (" + name + ")"
	}
	ch := newChart(width, axis, d.scale.label(d.metric))
	setRange(&ch.X, 1-halfStep, d.lastStep+halfStep)
	setRange(&ch.Y, 0, d.scale.of(headroom*d.top()))
	ch.X.Tick.Marker = roundTicks{count: stepTicks, whole: true}
	ch.legend = d.legend(ch.width)
	ch.dataHeight = seriesHeight
	ch.drawData = d.draw
	return ch
}

func (d *stepsData) has(kind stepKind) bool {
	return slices.ContainsFunc(d.steps, func(s step) bool { return s.kind == kind })
}

func (d *stepsData) legend(width vg.Length) legend {
	var l legend
	for i, label := range fittedApart(d.runs, textStyle(), width-markWidth-markGap-entryGap) {
		l = append(l, glyphEntry(cmp.Or(label, "Step"), runGlyphs[i]))
	}
	if d.has(warmUpStep) {
		l = append(l, glyphEntry("Warm-up, dropped", faded(runGlyphs[0])))
	}
	top := d.top()
	if slices.ContainsFunc(d.steps, func(s step) bool { return s.time > top }) {
		l = append(l, glyphEntry("Warm-up, off the scale", offScale))
	}
	if d.has(outlierStep) {
		l = append(l, glyphEntry("Outlier, kept", outlierRing))
	}
	if len(d.medians) > 0 {
		l = append(l, lineEntry("Median", medianLine))
	}
	if slices.ContainsFunc(d.medians, func(m median) bool { return m.interval != nil }) {
		l = append(l, paintEntry("95% interval", medianBand))
	}
	return l
}

// faded is a run's mark for its warm-up.
func faded(style draw.GlyphStyle) draw.GlyphStyle {
	style.Color = tint(grey, 0.7)
	return style
}

func (d *stepsData) draw(a area) {
	warmUpEnd := d.lastWarmUp + halfStep
	paint(a.Canvas, a.box(1-halfStep, 0, warmUpEnd, a.yMax), warmUpShade)
	for _, m := range d.medians {
		if ends := m.interval; ends != nil {
			paint(a.Canvas, a.box(warmUpEnd, d.scale.of(ends.low), a.xMax, d.scale.of(ends.high)), medianBand)
		}
	}
	d.drawSteps(a)
	for _, m := range d.medians { // last, so that many steps do not hide it
		y := d.scale.of(m.time)
		a.line(medianLine, warmUpEnd, y, a.xMax, y)
	}
}

// drawSteps draws one glyph for those that would hide each other: a million steps fall on a few thousand spots.
func (d *stepsData) drawSteps(a area) {
	const spotsPerPoint = 2
	type spot struct {
		x, y, run int
		kind      stepKind
	}
	drawn := map[spot]bool{}
	top := d.top()
	for _, s := range d.steps {
		at := a.point(s.number, d.scale.of(s.time))
		mark := runGlyphs[s.run]
		switch {
		case s.time > top:
			at.Y = a.Max.Y - offScale.Radius
			mark = offScale
		case s.kind == warmUpStep:
			mark = faded(mark)
		}
		here := spot{int(spotsPerPoint * at.X), int(spotsPerPoint * at.Y), s.run, s.kind}
		if drawn[here] {
			continue
		}
		drawn[here] = true
		a.DrawGlyphNoClip(mark, at)
		if s.kind == outlierStep {
			a.DrawGlyphNoClip(outlierRing, at)
		}
	}
}
