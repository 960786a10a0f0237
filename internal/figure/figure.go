// Package figure draws tables as figures for print: vector, repeatable to the byte, and legible in
// grey, because fills differ in lightness and hatching as well as in hue.
//
// Each kind of figure has a file, and is made in two steps. A function named read… takes from the tables all that the
// figure shows, as plain numbers and labels; only that step knows the names of columns. A method of its result then
// turns it into a chart, and knows only of axes, colours and points.
package figure

import (
	"errors"
	"io"
	"sync"
	"time"

	"codeberg.org/go-pdf/fpdf"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgpdf"
	"gonum.org/v1/plot/vg/vgsvg"
)

// Formats are the file formats, which are also their extensions.
var Formats = []string{"pdf", "svg", "png"}

// The widths of one and two columns of a paper, in points.
const (
	SingleColumn = 3.3 * 72
	DoubleColumn = 6.9 * 72
)

// ErrNothing is the error for a result without anything to draw.
var ErrNothing = errors.New("there is nothing to draw")

// Options are the choices that all figures share.
type Options struct {
	// Width is in points.
	Width float64
	// Unit is that of durations, or "" to choose one.
	Unit string
	// Top is the most bars.
	Top int
	// Metric is what is measured of a step or instance.
	Metric string
	// Variants has the label of each export that shares one with others, as the ranks of a job do.
	Variants map[string]string
	// Panels are those of a sweep, or nil for the usual ones, and Log the axes that are logarithmic.
	Panels []Panel
	Log    Log
	// HasItems is set if it is known how many a step of a sweep works on.
	HasItems bool
}

// namesMetric reports whether an axis must say what is measured, because it is not the default.
func (o Options) namesMetric() bool { return o.Metric != "" && o.Metric != "elapsed" }

// Figure is ready to be written.
type Figure struct {
	width, height vg.Length
	// charts stand under each other.
	charts []*chart
	// panelled is set if each chart keeps to its own height, and all their data begin at one place. Otherwise one chart
	// fills the figure.
	panelled bool
}

// The margins of a figure, in points. The right one has room for half of the last tick's label.
const (
	margin      = 2
	rightMargin = 4
	panelGap    = 3
)

const pngDPI = 300

// single makes a figure of one chart.
func single(ch *chart) *Figure {
	return &Figure{width: ch.width, height: ch.height(), charts: []*chart{ch}}
}

// panels makes a figure of charts that have one width.
func panels(charts []*chart) *Figure {
	f := &Figure{
		width:    charts[0].width,
		height:   2 * margin,
		charts:   charts,
		panelled: true,
	}
	for _, ch := range charts {
		f.height += ch.height()
	}
	return f
}

// Write writes the figure in one of Formats.
func (f *Figure) Write(w io.Writer, format string) error {
	canvas := newCanvas(format, f.width, f.height)
	f.draw(draw.New(canvas))
	_, err := canvas.WriteTo(w)
	return err
}

func (f *Figure) draw(page draw.Canvas) {
	paint(page, page.Rectangle, white)
	c := draw.Crop(page, margin, -rightMargin, margin, -margin)
	if !f.panelled {
		f.charts[0].draw(c)
		return
	}
	var left vg.Length
	right := c.Max.X
	for _, ch := range f.charts {
		data := ch.DataCanvas(c)
		left = max(left, data.Min.X)
		right = min(right, data.Max.X)
	}
	for _, ch := range f.charts {
		data := ch.DataCanvas(c)
		panel := draw.Crop(c, left-data.Min.X, right-data.Max.X, 0, 0)
		panel.Min.Y = c.Max.Y - ch.height() + panelGap
		ch.draw(panel)
		c.Max.Y -= ch.height()
	}
}

func newCanvas(format string, width, height vg.Length) vg.CanvasWriterTo {
	switch format {
	case "pdf":
		makePDFsRepeatable()
		return outlining{CanvasWriterTo: vgpdf.New(width, height), keepsASCII: true}
	case "svg":
		return outlining{CanvasWriterTo: vgsvg.New(width, height)}
	}
	return vgimg.PngCanvas{Canvas: vgimg.NewWith(vgimg.UseWH(width, height), vgimg.UseDPI(pngDPI))}
}

// makePDFsRepeatable takes the clock and the order of maps out of fpdf's output. Its settings are global.
var makePDFsRepeatable = sync.OnceFunc(func() {
	epoch := time.Unix(0, 0).UTC()
	fpdf.SetDefaultCreationDate(epoch)
	fpdf.SetDefaultModificationDate(epoch)
	fpdf.SetDefaultCatalogSort(true)
})
