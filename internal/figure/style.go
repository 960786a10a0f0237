package figure

import (
	"image/color"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Okabe and Ito's colours, which colour-blind readers can tell apart.
var (
	black      = rgb(0, 0, 0)
	white      = rgb(255, 255, 255)
	grey       = rgb(150, 150, 150)
	paleGrey   = rgb(228, 228, 228)
	blue       = rgb(0, 94, 158)
	sky        = rgb(86, 180, 233)
	orange     = rgb(230, 159, 0)
	vermillion = rgb(213, 94, 0)
	green      = rgb(0, 158, 115)
	yellow     = rgb(240, 228, 66)
	purple     = rgb(204, 121, 167)
)

func rgb(r, g, b uint8) color.NRGBA { return color.NRGBA{R: r, G: g, B: b, A: 255} }

// tint lies that share of the way from white to a colour.
func tint(c color.NRGBA, share float64) color.NRGBA {
	mix := func(channel uint8) uint8 { return uint8(255 - share*float64(255-channel)) }
	return rgb(mix(c.R), mix(c.G), mix(c.B))
}

// The lines and marks that several figures share.
var (
	hairline     = stroke(black, 0.3)
	intervalLine = stroke(black, 0.7)
	dot          = glyph(draw.CircleGlyph{}, black, 1.6)
)

func stroke(colour color.Color, width vg.Length, dashes ...vg.Length) draw.LineStyle {
	return draw.LineStyle{Color: colour, Width: width, Dashes: dashes}
}

func glyph(shape draw.GlyphDrawer, colour color.Color, radius vg.Length) draw.GlyphStyle {
	return draw.GlyphStyle{Color: colour, Radius: radius, Shape: shape}
}

func box(x0, y0, x1, y1 vg.Length) vg.Rectangle {
	return vg.Rectangle{Min: vg.Point{X: x0, Y: y0}, Max: vg.Point{X: x1, Y: y1}}
}

// paint fills a rectangle, and gives it no outline.
func paint(c draw.Canvas, r vg.Rectangle, colour color.Color) {
	c.SetColor(colour)
	c.Fill(r.Path())
}

// hatch is a set of diagonals.
type hatch uint8

const (
	solid   hatch = 0
	rising  hatch = 1
	falling hatch = 2
	crossed       = rising | falling
)

// hatchSpacing is the distance between diagonals along a rectangle's base, in points.
const hatchSpacing = 3

// fill is a colour with a hatch, which tells it from others in grey.
type fill struct {
	colour color.NRGBA
	hatch  hatch
}

// draw fills and outlines a rectangle, unless it has no width.
func (f fill) draw(c draw.Canvas, r vg.Rectangle) {
	if r.Size().X <= 0 {
		return
	}
	paint(c, r, f.colour)
	if f.hatch&rising != 0 {
		drawDiagonals(c, r, r.Min.Y, 1)
	}
	if f.hatch&falling != 0 {
		drawDiagonals(c, r, r.Max.Y, -1)
	}
	c.SetLineStyle(hairline)
	c.Stroke(r.Path())
}

// drawDiagonals draws lines with a slope of 1 or -1 from the edge of r at height base, and cuts them at its sides.
func drawDiagonals(c draw.Canvas, r vg.Rectangle, base, slope vg.Length) {
	size := r.Size()
	for x := -size.Y; x < size.X; x += hatchSpacing {
		from := max(x, 0)
		to := min(x+size.Y, size.X)
		c.StrokeLine2(hairline, r.Min.X+from, base+slope*(from-x), r.Min.X+to, base+slope*(to-x))
	}
}
