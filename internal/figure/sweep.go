package figure

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/nsysq/nsysq/internal/render"
	"github.com/nsysq/nsysq/internal/table"
)

// logRatio is the ratio of the parameter's last value to its first from which the axis is logarithmic.
const logRatio = 16

// longestParameter is the room for the parameter's name in a title, in points.
const longestParameter = 60

// Panel is something that a sweep can show.
type Panel string

// The panels.
const (
	TimePanel       Panel = "time"
	RatePanel       Panel = "rate"
	ThroughputPanel Panel = "throughput"
	SpeedupPanel    Panel = "speedup"
	BusyPanel       Panel = "busy"
)

// Panels lists them.
var Panels = []Panel{TimePanel, RatePanel, ThroughputPanel, SpeedupPanel, BusyPanel}

// Log says which axes of a sweep are logarithmic.
type Log string

// The choices. LogAuto, like "", takes the parameter's axis if its values are far apart.
const (
	LogAuto Log = "auto"
	LogNone Log = "none"
	LogX    Log = "x"
	LogY    Log = "y"
	LogBoth Log = "xy"
)

// Logs lists them.
var Logs = []Log{LogAuto, LogNone, LogX, LogY, LogBoth}

func (l Log) String() string { return string(l) }

// sweepData is a figure of measures against a parameter, a panel for each.
type sweepData struct {
	// axis is the title of the parameter's axis.
	axis string
	// settings are the parameter's values, in rising order.
	settings []setting
	measures []measure
	// logY is set if the measures' axes are logarithmic.
	logY bool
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
	// bottom and top are the least and the largest number that the axis must show.
	bottom, top float64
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
	if err := d.chooseAxes(o.Log); err != nil {
		return nil, err
	}
	chosen := o.Panels
	if chosen == nil {
		chosen = usualPanels(o)
	}
	for _, panel := range chosen {
		// A measure that is unknown anywhere has NaN as its top.
		m := readPanel(panel, rows, o)
		switch {
		case m.top > 0 && (m.bottom > 0 || !d.logY):
			d.measures = append(d.measures, m)
		case o.Panels != nil:
			return nil, fmt.Errorf("panel %s is unknown or 0 at some value; leave it out of --panels", panel)
		}
	}
	if len(d.measures) == 0 {
		return nil, ErrNothing
	}
	return d, nil
}

// usualPanels has a throughput only where it is known what a step works on.
func usualPanels(o Options) []Panel {
	if o.HasItems {
		return []Panel{TimePanel, ThroughputPanel, BusyPanel}
	}
	return []Panel{TimePanel, BusyPanel}
}

func readPanel(panel Panel, rows []table.Row, o Options) measure {
	switch panel {
	case RatePanel:
		return readMeasure(rows, "steps_per_s", "Steps/s")
	case ThroughputPanel:
		return readMeasure(rows, "throughput", "Items/s")
	case SpeedupPanel:
		m := readMeasure(rows, "steps_per_s", "Speed-up")
		m.scale = scale{size: m.readings[0].value}
		return m
	case BusyPanel:
		m := readMeasure(rows, "busy_pct", "GPU busy (%)")
		if m.top > 0 {
			m.top = 100
		}
		return m
	}
	return readStepTime(rows, o)
}

// ends are the places of the first and the last setting.
func (d *sweepData) ends() (first, last float64) {
	return d.settings[0].x, d.settings[len(d.settings)-1].x
}

func (d *sweepData) chooseAxes(log Log) error {
	d.logY = log == LogY || log == LogBoth
	first, last := d.ends()
	asked := log == LogX || log == LogBoth
	if asked && first <= 0 {
		return fmt.Errorf("a logarithmic axis cannot show %s = %s; use --log y or --log none",
			d.axis, d.settings[0].label)
	}
	wide := first > 0 && last/first >= logRatio
	if asked || wide && cmp.Or(log, LogAuto) == LogAuto {
		d.axis += " (log scale)"
		for i, s := range d.settings {
			d.settings[i].x = math.Log2(s.x)
		}
	}
	return nil
}

func readMeasure(rows []table.Row, column, axis string) measure {
	m := measure{axis: axis, scale: unscaled, bottom: math.Inf(1)}
	for _, row := range rows {
		value := row.Get(column).Number()
		m.readings = append(m.readings, reading{value: value})
		m.bottom = min(m.bottom, value)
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
			m.bottom = min(m.bottom, ends.low)
			m.top = max(m.top, ends.high)
		}
	}
	m.scale = timeScale(o, m.top)
	m.axis = m.scale.label(what)
	return m
}
