package figure

import (
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
)

const (
	// sweepPadding is the room at each end of the axis, as a share of what the settings take.
	sweepPadding = 0.05
	// leastSweepExtent gives a single setting an axis.
	leastSweepExtent = 1e-9

	// logHeadroom is the room below and above the values on a logarithmic axis, as a factor.
	logHeadroom = 1.2

	// In points.
	sweepPanelHeight  = 72
	verticalAxisWidth = 50 // a guess, since the ticks are chosen before the layout is known
	tickLabelGap      = 7
)

var sweepLine = stroke(black, 0.7)

func (d *sweepData) charts(width float64) []*chart {
	first, last := d.ends()
	padding := max(last-first, leastSweepExtent) * sweepPadding
	var charts []*chart
	for i, m := range d.measures {
		ch := newChart(width, "", m.axis)
		if i == len(d.measures)-1 {
			ch.X.Label.Text = d.axis
		}
		setRange(&ch.X, first-padding, last+padding)
		ch.X.Tick.Marker = d.ticks(ch.X.Max-ch.X.Min, width-verticalAxisWidth)
		setRange(&ch.Y, 0, m.scale.of(headroom*m.top))
		ch.Y.Tick.Marker = roundTicks{count: panelTicks}
		if d.logY {
			setRange(&ch.Y, d.y(m, m.bottom/logHeadroom), d.y(m, m.top*logHeadroom))
			ch.Y.Tick.Marker = logTicks{}
			ch.Y.Label.Text += ", log"
		}
		ch.dataHeight = sweepPanelHeight
		if len(d.measures) == 1 {
			ch.dataHeight = seriesHeight
		}
		ch.drawData = func(a area) { d.draw(a, m) }
		charts = append(charts, ch)
	}
	return charts
}

// y is a value's place on its panel's axis.
func (d *sweepData) y(m measure, value float64) float64 {
	if d.logY {
		return math.Log10(m.scale.of(value))
	}
	return m.scale.of(value)
}

// ticks labels the settings that have room, on an axis that draws that extent of values in that many points.
func (d *sweepData) ticks(extent, points float64) plot.ConstantTicks {
	var ticks plot.ConstantTicks
	for _, s := range d.settings {
		if len(ticks) > 0 {
			room := (s.x - ticks[len(ticks)-1].Value) / extent * points
			fits := room > float64(textStyle().Width(s.label))+tickLabelGap
			if !fits {
				continue
			}
		}
		ticks = append(ticks, plot.Tick{Value: s.x, Label: s.label})
	}
	return ticks
}

func (d *sweepData) draw(a area, m measure) {
	var points []vg.Point
	for i, r := range m.readings {
		x := d.settings[i].x
		points = append(points, a.point(x, d.y(m, r.value)))
		if r.interval != nil {
			a.line(intervalLine, x, d.y(m, r.interval.low), x, d.y(m, r.interval.high))
		}
	}
	a.StrokeLines(sweepLine, points)
	for _, p := range points {
		a.DrawGlyphNoClip(dot, p)
	}
}
