package figure

import (
	"image/color"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// The layout of a legend, in points.
const (
	legendRow  = 11
	markWidth  = 12
	markHeight = 6
	markGap    = 3 // between a mark and its label
	entryGap   = 7
	legendGap  = 3 // below the last row
)

// entry is an item of a legend.
type entry struct {
	label string
	// mark draws a sample in a rectangle. It is nil for a remark.
	mark func(c draw.Canvas, r vg.Rectangle)
}

func fillEntry(label string, f fill) entry { return entry{label: label, mark: f.draw} }

func paintEntry(label string, colour color.Color) entry {
	mark := func(c draw.Canvas, r vg.Rectangle) { paint(c, r, colour) }
	return entry{label: label, mark: mark}
}

func lineEntry(label string, style draw.LineStyle) entry {
	mark := func(c draw.Canvas, r vg.Rectangle) {
		middle := (r.Min.Y + r.Max.Y) / 2
		c.StrokeLine2(style, r.Min.X, middle, r.Max.X, middle)
	}
	return entry{label: label, mark: mark}
}

func glyphEntry(label string, style draw.GlyphStyle) entry {
	mark := func(c draw.Canvas, r vg.Rectangle) {
		centre := r.Min.Add(r.Max).Scale(0.5)
		c.DrawGlyphNoClip(style, centre)
	}
	return entry{label: label, mark: mark}
}

// legend is entries that flow in rows, as words do.
type legend []entry

// places are where the entries begin in a figure of that width, to the right of and below the legend's corner.
func (l legend) places(figureWidth vg.Length) []vg.Point {
	room := figureWidth - (margin + rightMargin)
	var places []vg.Point
	var next vg.Point
	for _, e := range l {
		width := markWidth + markGap + textStyle().Width(e.label)
		if next.X > 0 && next.X+width > room {
			next = vg.Point{Y: next.Y + legendRow}
		}
		places = append(places, next)
		next.X = next.X + width + entryGap
	}
	return places
}

func (l legend) height(figureWidth vg.Length) vg.Length {
	if len(l) == 0 {
		return 0
	}
	last := l.places(figureWidth)[len(l)-1]
	return last.Y + legendRow + legendGap
}

// draw draws the legend at the top of c.
func (l legend) draw(c draw.Canvas, figureWidth vg.Length) {
	const middleOfRow = 5
	style := textStyle()
	style.YAlign = draw.YCenter
	for i, place := range l.places(figureWidth) {
		x := c.Min.X + place.X
		y := c.Max.Y - place.Y - middleOfRow
		if mark := l[i].mark; mark != nil {
			mark(c, box(x, y-markHeight/2, x+markWidth, y+markHeight/2))
		}
		c.FillText(style, vg.Point{X: x + markWidth + markGap, Y: y}, l[i].label)
	}
}
