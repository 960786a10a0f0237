package figure

import (
	"errors"
	"image/color"
	"math"
	"strconv"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/nsysq/nsysq/internal/render"
	"github.com/nsysq/nsysq/internal/table"
)

// Okabe and Ito's colours, which colour-blind readers can tell apart.
var (
	black      = color.NRGBA{0, 0, 0, 255}
	white      = color.NRGBA{255, 255, 255, 255}
	grey       = color.NRGBA{150, 150, 150, 255}
	paleGrey   = color.NRGBA{228, 228, 228, 255}
	blue       = color.NRGBA{0, 94, 158, 255}
	sky        = color.NRGBA{86, 180, 233, 255}
	orange     = color.NRGBA{230, 159, 0, 255}
	vermillion = color.NRGBA{213, 94, 0, 255}
	green      = color.NRGBA{0, 158, 115, 255}
	yellow     = color.NRGBA{240, 228, 66, 255}
	purple     = color.NRGBA{204, 121, 167, 255}
)

// fill is a colour with a hatch that rises (1), falls (-1), crosses (2) or is absent (0).
type fill struct {
	colour color.NRGBA
	hatch  int
}

var fills = []fill{{blue, 0}, {orange, 1}, {yellow, 0}, {green, -1}, {purple, 2}, {sky, 0}, {white, 1}, {black, 0}}

func stroke(colour color.Color, width vg.Length, dashes ...vg.Length) draw.LineStyle {
	return draw.LineStyle{Color: colour, Width: width, Dashes: dashes}
}

func box(x0, y0, x1, y1 vg.Length) vg.Rectangle {
	return vg.Rectangle{Min: vg.Point{X: x0, Y: y0}, Max: vg.Point{X: x1, Y: y1}}
}

func paint(c draw.Canvas, r vg.Rectangle, colour color.Color) {
	c.SetColor(colour)
	c.Fill(r.Path())
}

func (f fill) draw(c draw.Canvas, r vg.Rectangle) {
	const spacing = 3
	size := r.Size()
	if size.X <= 0 {
		return
	}
	paint(c, r, f.colour)
	for _, slope := range map[int][]vg.Length{1: {1}, -1: {-1}, 2: {1, -1}}[f.hatch] {
		base := map[vg.Length]vg.Length{1: r.Min.Y, -1: r.Max.Y}[slope]
		for x := -size.Y; x < size.X; x += spacing {
			from, to := max(x, 0), min(x+size.Y, size.X)
			c.StrokeLine2(stroke(black, 0.3), r.Min.X+from, base+slope*(from-x), r.Min.X+to, base+slope*(to-x))
		}
	}
	c.SetLineStyle(stroke(black, 0.3))
	c.Stroke(r.Path())
}

// entry is an item of a legend.
type entry struct {
	label string
	mark  func(c draw.Canvas, r vg.Rectangle)
}

func lineEntry(label string, style draw.LineStyle) entry {
	return entry{label, func(c draw.Canvas, r vg.Rectangle) {
		c.StrokeLine2(style, r.Min.X, (r.Min.Y+r.Max.Y)/2, r.Max.X, (r.Min.Y+r.Max.Y)/2)
	}}
}

func glyphEntry(label string, style draw.GlyphStyle) entry {
	return entry{label, func(c draw.Canvas, r vg.Rectangle) { c.DrawGlyphNoClip(style, r.Min.Add(r.Max).Scale(0.5)) }}
}

// area is a chart's data area, and the mapping from values into it.
type area struct {
	draw.Canvas
	x, y func(float64) vg.Length
}

func (a area) point(x, y float64) vg.Point { return vg.Point{X: a.x(x), Y: a.y(y)} }

func (a area) box(x0, y0, x1, y1 float64) vg.Rectangle {
	return box(a.x(x0), a.y(y0), a.x(x1), a.y(y1))
}

func (a area) line(style draw.LineStyle, x0, y0, x1, y1 float64) {
	a.StrokeLine2(style, a.x(x0), a.y(y0), a.x(x1), a.y(y1))
}

type plotter func(area)

func (p plotter) Plot(c draw.Canvas, in *plot.Plot) {
	x, y := in.Transforms(&c)
	p(area{c, x, y})
}

// chart is a pair of axes under a legend. The legend has rows of its own, so it covers nothing.
type chart struct {
	*plot.Plot
	width  vg.Length
	legend []entry
}

func newChart(o Options, xLabel, yLabel string) *chart {
	p := plot.New()
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		axis.Label.TextStyle.Font, axis.Tick.Label.Font = textStyle().Font, textStyle().Font
		axis.Padding, axis.Label.Padding, axis.Tick.Length, axis.Tick.Marker = 0, 3, 3, roundTicks{5, false}
	}
	p.X.Label.Text, p.Y.Label.Text, p.BackgroundColor = xLabel, yLabel, nil
	return &chart{Plot: p, width: vg.Length(o.Width)}
}

// roundTicks puts up to about that many ticks at round values.
type roundTicks struct {
	count int
	whole bool
}

func (t roundTicks) Ticks(low, high float64) (ticks []plot.Tick) {
	rough := (high - low) / float64(t.count)
	step := math.Pow10(int(math.Floor(math.Log10(rough))))
	for i := 0; step < rough; i++ {
		step *= []float64{2, 2.5, 2}[i%3]
	}
	if t.whole {
		step = max(step, 1)
	}
	digits := max(int(math.Ceil(-math.Log10(step)-1e-9)), 0)
	for k := math.Ceil(low / step); k*step <= high && len(ticks) < 50; k++ {
		ticks = append(ticks, plot.Tick{Value: k * step, Label: strconv.FormatFloat(k*step+0, 'f', digits, 64)})
	}
	return ticks
}

// rows makes the vertical axis a list, whose first item is at the top and whose i-th is at -i.
func (ch *chart) rows(labels []string) {
	var ticks plot.ConstantTicks
	for i, label := range labels {
		if label != "" {
			ticks = append(ticks, plot.Tick{Value: -float64(i), Label: fitted(label, ch.Y.Tick.Label, ch.width*0.38)})
		}
	}
	ch.Y.Min, ch.Y.Max, ch.Y.Tick.Marker, ch.Y.Tick.Length = 0.4-float64(len(labels)), 0.6, ticks, 0
}

const (
	legendRow = 11
	// axisHeight is what the horizontal axis takes below the data.
	axisHeight = 28
)

// figure lays the chart out with a data area of that height.
func (ch *chart) figure(height vg.Length, data func(area)) *Figure {
	const mark, space = 12, 7
	style := textStyle()
	style.YAlign = draw.YCenter
	var places []vg.Point
	var at vg.Point
	for _, e := range ch.legend {
		width := mark + 3 + style.Width(e.label)
		if at.X > 0 && at.X+width > ch.width-6 {
			at = vg.Point{Y: at.Y + legendRow}
		}
		places, at.X = append(places, at), at.X+width+space
	}
	var legendHeight vg.Length
	if len(places) > 0 {
		legendHeight = at.Y + legendRow + 3
	}
	ch.Add(plotter(data))
	return &Figure{ch.width, height + axisHeight + legendHeight, func(c draw.Canvas) {
		for i, e := range ch.legend {
			x, y := c.Min.X+places[i].X, c.Max.Y-places[i].Y-legendRow/2
			e.mark(c, box(x, y-3, x+mark, y+3))
			c.FillText(style, vg.Point{X: x + mark + 3, Y: y}, e.label)
		}
		ch.Draw(draw.Crop(c, 0, 0, 0, -legendHeight))
	}}
}

// ErrNothing is the error for a result without anything to draw.
var ErrNothing = errors.New("there is nothing to draw")

// timeScale is the unit of an axis that reaches that many nanoseconds, and its size.
func timeScale(o Options, most float64) (name string, size float64) {
	scale := render.TimeScale(o.Unit, most/2)
	return scale.Name, float64(scale.Size)
}

func allRows(t *table.Table) (rows []table.Row) {
	for i := 0; t != nil && i < t.Len; i++ {
		rows = append(rows, t.Row(i))
	}
	return rows
}

// rangeName labels a row that is about a range.
func rangeName(r table.Row) string {
	if r.Get("name").Kind == table.IsNull {
		return "(no range)"
	}
	return r.Get("name").Str
}
