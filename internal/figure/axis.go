package figure

import (
	"math"
	"strconv"

	"gonum.org/v1/plot"

	"github.com/nsysq/nsysq/internal/render"
)

const (
	// In points.
	tickLength   = 3
	labelPadding = 3

	usualTicks, leastTicks = 5, 3
	// mostTicks ends an axis whose step is too small for a float to add.
	mostTicks = 50
)

func styleAxis(axis *plot.Axis, label string) {
	axis.Padding = 0
	axis.Label.Text = label
	axis.Label.TextStyle.Font = textFont
	axis.Label.Padding = labelPadding
	axis.Tick.Label.Font = textFont
	axis.Tick.Length = tickLength
	axis.Tick.Marker = roundTicks{count: usualTicks}
}

func setRange(axis *plot.Axis, low, high float64) {
	axis.Min = low
	axis.Max = high
}

// roundTicks puts up to about count ticks at round values, and only at integers if whole is set.
type roundTicks struct {
	count int
	whole bool
}

func (t roundTicks) Ticks(low, high float64) []plot.Tick {
	step := roundStep((high - low) / float64(t.count))
	// A step that was rounded far up may leave only two ticks, such as 0 and 5 on an axis to 9.
	if ticksWithin(low, high, step) < leastTicks {
		step = roundStep(step / 2.6)
	}
	if t.whole {
		step = max(step, 1)
	}
	const roundingError = 1e-9
	digits := max(int(math.Ceil(-math.Log10(step)-roundingError)), 0)
	var ticks []plot.Tick
	for k := math.Ceil(low / step); k*step <= high && len(ticks) < mostTicks; k++ {
		label := strconv.FormatFloat(k*step+0, 'f', digits, 64) // adding 0 turns -0 into 0
		ticks = append(ticks, plot.Tick{Value: k * step, Label: label})
	}
	return ticks
}

func ticksWithin(low, high, step float64) int {
	return int(math.Floor(high/step)-math.Ceil(low/step)) + 1
}

// logTicks are for an axis of logarithms to the base 10. They stand at 1, 2 and 5 times the powers of ten, at only the
// powers on a long axis, and at round values on a short one.
type logTicks struct{}

func (logTicks) Ticks(low, high float64) []plot.Tick {
	const mostDecadesInDetail = 2
	var ticks []plot.Tick
	if high-low < 1 {
		ticks = roundTicks{count: panelTicks}.Ticks(math.Pow(10, low), math.Pow(10, high))
		for i := range ticks {
			ticks[i].Value = math.Log10(ticks[i].Value)
		}
		return ticks
	}
	factors := []float64{1, 2, 5}
	if high-low > mostDecadesInDetail {
		factors = factors[:1]
	}
	stride := int(math.Ceil((high - low) / usualTicks))
	for power := int(math.Floor(low)); float64(power) <= high; power += stride {
		for _, factor := range factors {
			value := factor * math.Pow10(power)
			if at := math.Log10(value); low <= at && at <= high {
				ticks = append(ticks, plot.Tick{Value: at, Label: strconv.FormatFloat(value, 'f', max(-power, 0), 64)})
			}
		}
	}
	return ticks
}

// roundStep is the first power of ten times 1, 2 or 5 that reaches least.
func roundStep(least float64) float64 {
	factors := [...]float64{2, 2.5, 2} // from 1 to 2, to 5, to 10
	step := math.Pow10(int(math.Floor(math.Log10(least))))
	for i := 0; step < least; i++ {
		step *= factors[i%len(factors)]
	}
	return step
}

// scale is the unit of an axis.
type scale struct {
	name string
	// size is how many of a column's own units make one.
	size float64
}

var unscaled = scale{size: 1}

// timeScale suits an axis that reaches that many nanoseconds. A unit is taken once two of it fit, so that 1.5 s is
// drawn as 1500 ms, with whole numbers at its ticks.
func timeScale(o Options, most float64) scale {
	s := render.TimeScale(o.Unit, most/2)
	return scale{name: s.Name, size: float64(s.Size)}
}

// of is a value's place on the axis.
func (s scale) of(value float64) float64 { return value / s.size }

// label is the title of an axis that shows what in this unit.
func (s scale) label(what string) string { return what + " (" + s.name + ")" }
