// Package figure draws tables as figures for print: vector, repeatable to the byte, and legible in
// grey, because fills differ in lightness and hatching as well as in hue.
package figure

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"time"
	"unicode"

	"codeberg.org/go-pdf/fpdf"
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgpdf"
	"gonum.org/v1/plot/vg/vgsvg"

	"github.com/nsysq/nsysq/internal/render"
)

// Formats are the file formats, which are also their extensions.
var Formats = []string{"pdf", "svg", "png"}

// The widths of one and two columns of a paper, in points.
const (
	SingleColumn = 3.3 * 72
	DoubleColumn = 6.9 * 72
)

// Options are the choices that all figures share.
type Options struct {
	// Width is in points. Unit is that of durations, or "" to choose one.
	Width float64
	Unit  string
	// Top is the most bars, and Metric what is measured of a step or instance.
	Top    int
	Metric string
}

// namesMetric reports whether an axis must say what is measured, because it is not the default.
func (o Options) namesMetric() bool { return o.Metric != "" && o.Metric != "elapsed" }

// Figure is ready to be written.
type Figure struct {
	width, height vg.Length
	draw          func(draw.Canvas)
}

var repeatablePDF = sync.OnceFunc(func() {
	epoch := time.Unix(0, 0).UTC()
	fpdf.SetDefaultCreationDate(epoch)
	fpdf.SetDefaultModificationDate(epoch)
	fpdf.SetDefaultCatalogSort(true)
})

// Write writes the figure in one of Formats.
func (f *Figure) Write(w io.Writer, format string) error {
	var canvas vg.CanvasWriterTo
	switch format {
	case "pdf":
		repeatablePDF()
		canvas = outlining{vgpdf.New(f.width, f.height), true}
	case "svg":
		canvas = outlining{vgsvg.New(f.width, f.height), false}
	default:
		canvas = vgimg.PngCanvas{Canvas: vgimg.NewWith(vgimg.UseWH(f.width, f.height), vgimg.UseDPI(300))}
	}
	c := draw.New(canvas)
	c.SetColor(white)
	c.Fill(c.Path())
	f.draw(draw.Crop(c, 2, -4, 2, -2))
	_, err := canvas.WriteTo(w)
	return err
}

// outlining draws text as shapes where the canvas would get it wrong: gonum's SVG embeds no font,
// and its PDF garbles what is not ASCII.
type outlining struct {
	vg.CanvasWriterTo
	keepsASCII bool
}

func (o outlining) FillString(face font.Face, at vg.Point, text string) {
	if o.keepsASCII && !strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII }) {
		o.CanvasWriterTo.FillString(face, at, text)
		return
	}
	var buffer sfnt.Buffer
	var path vg.Path
	em := fixed.Int26_6(face.Face.UnitsPerEm())
	scale := face.Font.Size / vg.Length(em)
	for _, r := range text {
		// A glyph that cannot be loaded is left blank; drawable has replaced those that the font lacks.
		glyph, _ := face.Face.GlyphIndex(&buffer, r)
		segments, _ := face.Face.LoadGlyph(&buffer, glyph, em, nil)
		var last vg.Point
		for _, s := range segments {
			var p [3]vg.Point
			for i, arg := range s.Args {
				p[i] = vg.Point{X: at.X + vg.Length(arg.X)*scale, Y: at.Y - vg.Length(arg.Y)*scale}
			}
			switch s.Op {
			case sfnt.SegmentOpMoveTo:
				path.Move(p[0])
				last = p[0]
			case sfnt.SegmentOpLineTo:
				path.Line(p[0])
				last = p[0]
			case sfnt.SegmentOpQuadTo: // as a cubic, which fpdf draws exactly
				path.CubeTo(last.Add(p[0].Sub(last).Scale(2.0/3)), p[1].Add(p[0].Sub(p[1]).Scale(2.0/3)), p[1])
				last = p[1]
			case sfnt.SegmentOpCubeTo:
				path.CubeTo(p[0], p[1], p[2])
				last = p[2]
			}
		}
		advance, _ := face.Face.GlyphAdvance(&buffer, glyph, em, 0)
		at.X += vg.Length(advance) * scale
	}
	if len(path) > 0 {
		path.Close()
		o.Fill(path)
	}
}

const textSize = 7.5

func textStyle() draw.TextStyle {
	return draw.TextStyle{Color: black, Font: font.Font{Typeface: "Liberation", Variant: "Sans", Size: textSize}, Handler: plot.DefaultTextHandler}
}

// drawable replaces the characters that the font lacks by their code points.
func drawable(text string) string {
	face := font.DefaultCache.Lookup(textStyle().Font, textSize)
	var b strings.Builder
	for _, r := range render.Escape(text) {
		if glyph, _ := face.Face.GlyphIndex(nil, r); glyph == 0 {
			fmt.Fprintf(&b, "[U+%04X]", r)
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// fitted shortens a user's text to a width.
func fitted(text string, style draw.TextStyle, width vg.Length) string {
	text = drawable(render.Shorten(text, 120))
	for cells, whole := len(text), text; cells > 1 && style.Width(text) > width; cells-- {
		text = render.Shorten(whole, cells)
	}
	return text
}
