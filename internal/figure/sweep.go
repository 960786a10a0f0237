package figure

import (
	"math"
	"slices"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"

	"github.com/nsysq/nsysq/internal/render"
	"github.com/nsysq/nsysq/internal/table"
)

// logRatio is the ratio of the parameter's last value to its first from which the axis is logarithmic.
const logRatio = 16

// longestParameter is the room for the parameter's name in a title, in points.
const longestParameter = 60

// sweepData is a figure of measures against a parameter, a panel for each.
type sweepData struct {
	// axis is the title of the parameter's axis.
	axis string
	// settings are the parameter's values, in rising order.
	settings []setting
	measures []measure
}

type setting struct {
	label string
	// x is the value or, on a logarithmic axis, its logarithm.
	x float64
}

// measure is what one panel shows. Its numbers are in the unit of their column.
type measure struct {
	axis  string
	scale scale
	// top is the largest number that the axis must show.
	top float64
	// readings has one for each setting.
	readings []reading
}

type reading struct {
	value    float64
	interval *bounds // or nil
}

// Sweep draws time per step, throughput and utilisation against the parameter.
func Sweep(r *table.Result, o Options) (*Figure, error) {
	d, err := readSweep(r, o)
	if err != nil {
		return nil, err
	}
	return panels(d.charts(o.Width)), nil
}

func readSweep(r *table.Result, o Options) (*sweepData, error) {
	rows := slices.DeleteFunc(allRows(r.Table("sweep")), func(row table.Row) bool {
		return row.Get("median_ns").Int == 0
	})
	if len(rows) == 0 {
		return nil, ErrNothing
	}
	parameter := fitted(rows[0].Get("param").Str, textStyle(), longestParameter)
	d := &sweepData{axis: parameter}
	for _, row := range rows {
		value := row.Get("value")
		label := string(render.AppendPlain(nil, value, 0))
		d.settings = append(d.settings, setting{label: label, x: value.Number()})
	}
	d.takeLogarithmsIfWide()

	// A measure that is unknown anywhere has NaN as its top, and so gets no panel.
	if stepTime := readStepTime(rows, o); stepTime.top > 0 {
		d.measures = append(d.measures, stepTime)
	}
	items := fitted(strings.TrimSuffix(columnTitle(r.Table("sweep"), "throughput"), "/s"), textStyle(), longestParameter)
	if throughput := readMeasure(rows, "throughput", items+" per second"); throughput.top > 0 {
		d.measures = append(d.measures, throughput)
	}
	if busy := readMeasure(rows, "busy_pct", "GPU busy (%)"); busy.top > 0 {
		busy.top = 100
		d.measures = append(d.measures, busy)
	}
	return d, nil
}

// ends are the places of the first and the last setting.
func (d *sweepData) ends() (first, last float64) {
	return d.settings[0].x, d.settings[len(d.settings)-1].x
}

func (d *sweepData) takeLogarithmsIfWide() {
	first, last := d.ends()
	wide := first > 0 && last/first >= logRatio
	if !wide {
		return
	}
	d.axis += " (log scale)"
	for i, s := range d.settings {
		d.settings[i].x = math.Log2(s.x)
	}
}

func readMeasure(rows []table.Row, column, axis string) measure {
	m := measure{axis: axis, scale: unscaled}
	for _, row := range rows {
		value := row.Get(column).Number()
		m.readings = append(m.readings, reading{value: value})
		m.top = max(m.top, value)
	}
	return m
}

// readStepTime is the measure that has intervals and a choice of units.
func readStepTime(rows []table.Row, o Options) measure {
	what := "Time per step"
	if o.Metric != "" && o.Metric != "period" {
		what = o.Metric + "/step"
	}
	m := readMeasure(rows, "median_ns", what)
	for i, row := range rows {
		if ends := medianInterval(row); ends != nil {
			m.readings[i].interval = ends
			m.top = max(m.top, ends.high)
		}
	}
	m.scale = timeScale(o, m.top)
	m.axis = m.scale.label(what)
	return m
}

const (
	// sweepPadding is the room at each end of the axis, as a share of what the settings take.
	sweepPadding = 0.05
	// leastSweepExtent gives a single setting an axis.
	leastSweepExtent = 1e-9

	// In points.
	sweepPanelHeight  = 72
	verticalAxisWidth = 50 // a guess, since the ticks are chosen before the layout is known
	tickLabelGap      = 7
)

var sweepLine = stroke(blue, 0.7)

func (d *sweepData) charts(width float64) []*chart {
	first, last := d.ends()
	padding := max(last-first, leastSweepExtent) * sweepPadding
	var charts []*chart
	for _, m := range d.measures {
		ch := newChart(width, d.axis, m.axis)
		setRange(&ch.X, first-padding, last+padding)
		setRange(&ch.Y, 0, m.scale.of(headroom*m.top))
		ch.X.Tick.Marker = d.ticks(ch.X.Max-ch.X.Min, width-verticalAxisWidth)
		ch.Y.Tick.Marker = roundTicks{count: panelTicks}
		ch.dataHeight = sweepPanelHeight
		ch.drawData = func(a area) { d.draw(a, m) }
		charts = append(charts, ch)
	}
	return charts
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
		points = append(points, a.point(x, m.scale.of(r.value)))
		if r.interval != nil {
			a.line(intervalLine, x, m.scale.of(r.interval.low), x, m.scale.of(r.interval.high))
		}
	}
	a.StrokeLines(sweepLine, points)
	for _, p := range points {
		a.DrawGlyphNoClip(dot, p)
	}
}
