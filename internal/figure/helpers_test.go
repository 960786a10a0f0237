package figure

import (
	"fmt"
	"image/color"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/recorder"

	"github.com/nsysq/nsysq/internal/table"
)

const ms = 1_000_000

var testOptions = Options{Width: DoubleColumn, Top: 10, Metric: "elapsed"}

// cells are a row of a hand-made table: ints, floats, strings, bools and nil for null.
type cells []any

// makeTable takes the columns' names as words. A column's title is its name in capitals, without "_ns".
func makeTable(name, columns string, rows ...cells) *table.Table {
	t := &table.Table{Schema: table.Schema{Name: name}, Len: len(rows)}
	for _, column := range strings.Fields(columns) {
		title := strings.ToUpper(strings.TrimSuffix(column, "_ns"))
		t.Columns = append(t.Columns, table.Column{Name: column, Title: title})
	}
	t.Fill = func(i int, values []table.Value) {
		for k := range values {
			values[k] = valueOf(rows[i][k])
		}
	}
	return t
}

func valueOf(cell any) table.Value {
	switch cell := cell.(type) {
	case int:
		return table.Int(cell)
	case float64:
		return table.Float(cell)
	case string:
		return table.Str(cell)
	case bool:
		return table.Bool(cell)
	}
	return table.Null
}

func resultOf(tables ...*table.Table) *table.Result { return &table.Result{Tables: tables} }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func checkEqual[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("\n got %+v\nwant %+v", got, want)
	}
}

// checkDrawing draws a figure, and compares what reached the canvas with want. That has, for each chart, its axes, its
// legend, and a line for each shape of its data, with the places read back in the units of the axes.
func checkDrawing(t *testing.T, f *Figure, want string) {
	t.Helper()
	page := &tracing{Canvas: new(recorder.Canvas)}
	for _, ch := range f.charts {
		drawData := ch.drawData
		ch.drawData = func(a area) {
			page.describeFrame(ch)
			page.area = &a
			drawData(a)
			page.area = nil
		}
	}
	f.draw(draw.NewCanvas(page, f.width, f.height))

	var wanted []string
	for line := range strings.Lines(strings.TrimSpace(want)) {
		wanted = append(wanted, strings.TrimSpace(line))
	}
	if !slices.Equal(page.lines, wanted) {
		t.Errorf("drew\n%s\n\nwant\n%s", strings.Join(page.lines, "\n"), strings.Join(wanted, "\n"))
	}
	for _, label := range page.labels {
		if label != "" && !slices.Contains(page.texts, label) {
			t.Errorf("%q is not on the page", label)
		}
	}
}

// tracing is a canvas that describes what is drawn on it.
type tracing struct {
	vg.Canvas
	colour    color.Color
	lineWidth vg.Length
	// area is set while a chart draws its data.
	area  *area
	lines []string
	// labels are what the charts mean to write, and texts what was written.
	labels, texts []string
	// colours are those of every shape, in a data area or not.
	colours []string
}

func (c *tracing) SetColor(colour color.Color)  { c.colour = colour }
func (c *tracing) SetLineWidth(width vg.Length) { c.lineWidth = width }

func (c *tracing) printf(format string, args ...any) {
	c.lines = append(c.lines, fmt.Sprintf(format, args...))
}

func (c *tracing) describeFrame(ch *chart) {
	c.describeAxis("x", &ch.X)
	c.describeAxis("y", &ch.Y)
	for _, e := range ch.legend {
		sample := &tracing{Canvas: new(recorder.Canvas), colours: []string{"none"}}
		if e.mark != nil {
			sample.colours = nil
			e.mark(draw.NewCanvas(sample, markWidth, markHeight), box(0, 0, markWidth, markHeight))
		}
		c.printf("legend %s %q", sample.colours[0], e.label)
		c.labels = append(c.labels, e.label)
	}
}

func (c *tracing) describeAxis(name string, axis *plot.Axis) {
	c.printf("%s %q %s..%s", name, axis.Label.Text, number(axis.Min), number(axis.Max))
	c.labels = append(c.labels, axis.Label.Text)
	ticks, _ := axis.Tick.Marker.(plot.ConstantTicks)
	for _, tick := range ticks {
		c.printf("tick %s %q", number(tick.Value), tick.Label)
		c.labels = append(c.labels, tick.Label)
	}
}

func (c *tracing) FillString(_ font.Face, _ vg.Point, text string) {
	c.texts = append(c.texts, text)
	if c.area != nil {
		c.printf("text %q", text)
	}
}

func (c *tracing) Fill(path vg.Path) {
	colour := c.noteColour()
	if c.area == nil {
		return
	}
	points, round := corners(path)
	switch {
	case round:
		c.printf("disc %s %s", colour, c.places(points...))
	case len(points) == 3:
		c.printf("triangle %s %s", colour, c.places(centre(points)))
	case len(points) == 4:
		c.printf("box %s %s", colour, c.places(points[0], points[2]))
	default:
		c.printf("polygon %s %s", colour, c.places(points...))
	}
}

// Stroke leaves out hatches and outlines.
func (c *tracing) Stroke(path vg.Path) {
	colour := c.noteColour()
	if c.area == nil || c.lineWidth == hairline.Width {
		return
	}
	points, round := corners(path)
	size := points[len(points)-1].Sub(points[0])
	switch {
	case round:
		c.printf("ring %s %s", colour, c.places(points...))
	case number(math.Abs(float64(size.X))) == number(math.Abs(float64(size.Y))): // half of a cross
		c.printf("slash %s %s", colour, c.places(centre(points)))
	default:
		c.printf("line %s %s", colour, c.places(points...))
	}
}

var colourNames = map[color.Color]string{
	black: "black", white: "white", grey: "grey", paleGrey: "paleGrey", blue: "blue", sky: "sky", orange: "orange",
	vermillion: "vermillion", green: "green", yellow: "yellow", purple: "purple", plum: "plum",
	faded(dot).Color: "fadedGrey", medianBand: "bandGrey", warmUpShade: "shadeGrey",
}

func (c *tracing) noteColour() string {
	name, known := colourNames[c.colour]
	if !known {
		r, g, b, _ := c.colour.RGBA()
		name = fmt.Sprintf("%d/%d/%d", r>>8, g>>8, b>>8)
	}
	c.colours = append(c.colours, name)
	return name
}

// corners are those of a path or, if it is round, its centre.
func corners(path vg.Path) (points []vg.Point, round bool) {
	for _, piece := range path {
		switch piece.Type {
		case vg.ArcComp:
			return []vg.Point{piece.Pos}, true
		case vg.MoveComp, vg.LineComp:
			points = append(points, piece.Pos)
		}
	}
	return points, false
}

func centre(points []vg.Point) vg.Point {
	var sum vg.Point
	for _, p := range points {
		sum = sum.Add(p)
	}
	return sum.Scale(1 / vg.Length(len(points)))
}

// places reads points of the page back as values on the axes.
func (c *tracing) places(points ...vg.Point) string {
	zero := c.area.point(0, 0)
	one := c.area.point(1, 1).Sub(zero)
	var words []string
	for _, p := range points {
		p = p.Sub(zero)
		words = append(words, number(float64(p.X/one.X))+","+number(float64(p.Y/one.Y)))
	}
	return strings.Join(words, " ")
}

// number rounds to three decimals.
func number(x float64) string { return fmt.Sprint(math.Round(x*1000)/1000 + 0) }
