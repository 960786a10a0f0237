package figure

import (
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

const (
	// axisHeight is what the horizontal axis takes below the data, in points.
	axisHeight = 28
	// seriesHeight is that of the data, in a chart of values over steps or time.
	seriesHeight = 105
	// headroom is the top of a vertical axis, as a multiple of the largest value.
	headroom = 1.08
	// rowLabelShare is the most of a figure's width that the label of a row may take.
	rowLabelShare = 0.38
)

// chart is a pair of axes under a legend. The legend has rows of its own, so it covers nothing.
type chart struct {
	*plot.Plot
	width      vg.Length
	dataHeight vg.Length
	legend     legend
	drawData   func(area)
}

func newChart(width float64, xLabel, yLabel string) *chart {
	ch := &chart{Plot: plot.New(), width: vg.Length(width)}
	ch.BackgroundColor = nil
	styleAxis(&ch.X, xLabel)
	styleAxis(&ch.Y, yLabel)
	ch.Add(dataLayer{ch})
	return ch
}

// listRows makes the vertical axis a list, whose first item is at the top. The i-th is at rowY(i).
func (ch *chart) listRows(labels []string) {
	var ticks plot.ConstantTicks
	for i, label := range fittedApart(labels, ch.Y.Tick.Label, ch.width*rowLabelShare) {
		if label != "" {
			ticks = append(ticks, plot.Tick{Value: rowY(i), Label: label})
		}
	}
	// The axis reaches 0.6 of a row past the first and the last.
	setRange(&ch.Y, 0.4-float64(len(labels)), 0.6)
	ch.Y.Tick.Marker = ticks
	ch.Y.Tick.Length = 0
}

// rowY is the middle of a row on an axis made by listRows.
func rowY(row int) float64 { return -float64(row) }

func (ch *chart) height() vg.Length {
	height := ch.dataHeight + axisHeight + ch.legend.height(ch.width)
	if ch.X.Label.Text == "" {
		height -= textSize + labelPadding
	}
	return height
}

func (ch *chart) draw(c draw.Canvas) {
	ch.legend.draw(c, ch.width)
	ch.Draw(draw.Crop(c, 0, 0, 0, -ch.legend.height(ch.width)))
}

// dataLayer is how gonum calls a chart back, once it knows what room the axes leave.
type dataLayer struct{ chart *chart }

func (l dataLayer) Plot(c draw.Canvas, p *plot.Plot) {
	x, y := p.Transforms(&c)
	l.chart.drawData(area{
		Canvas: c,
		x:      x,
		y:      y,
		xMax:   p.X.Max,
		yMin:   p.Y.Min,
		yMax:   p.Y.Max,
	})
}

// area is a chart's data area, and the mapping from values on its axes into it.
type area struct {
	draw.Canvas
	x, y func(float64) vg.Length
	// The values at the right, lower and upper edges.
	xMax, yMin, yMax float64
}

func (a area) point(x, y float64) vg.Point { return vg.Point{X: a.x(x), Y: a.y(y)} }

func (a area) box(x0, y0, x1, y1 float64) vg.Rectangle {
	return box(a.x(x0), a.y(y0), a.x(x1), a.y(y1))
}

func (a area) line(style draw.LineStyle, x0, y0, x1, y1 float64) {
	a.StrokeLine2(style, a.x(x0), a.y(y0), a.x(x1), a.y(y1))
}
