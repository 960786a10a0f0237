package figure

import (
	"strings"
	"unicode"

	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
)

// outlining draws text as shapes where the canvas would get it wrong: gonum's SVG embeds no font,
// and its PDF garbles what is not ASCII.
type outlining struct {
	vg.CanvasWriterTo
	keepsASCII bool
}

func (o outlining) FillString(face font.Face, at vg.Point, text string) {
	if o.keepsASCII && isASCII(text) {
		o.CanvasWriterTo.FillString(face, at, text)
		return
	}
	if path := outline(face, at, text); len(path) > 0 {
		path.Close()
		o.Fill(path)
	}
}

func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII })
}

// outline is the shape of text whose baseline begins at a point.
func outline(face font.Face, at vg.Point, text string) vg.Path {
	var buffer sfnt.Buffer
	em := fixed.Int26_6(face.Face.UnitsPerEm())
	p := pen{origin: at, scale: face.Font.Size / vg.Length(em)}
	for _, r := range text {
		// A glyph that cannot be loaded is left blank; drawable has replaced those that the font lacks.
		index, _ := face.Face.GlyphIndex(&buffer, r)
		segments, _ := face.Face.LoadGlyph(&buffer, index, em, nil)
		for _, s := range segments {
			p.trace(s)
		}
		advance, _ := face.Face.GlyphAdvance(&buffer, index, em, 0)
		p.origin.X += vg.Length(advance) * p.scale
	}
	return p.path
}

// pen turns the segments of glyphs into a path.
type pen struct {
	path vg.Path
	// origin is that of the current glyph, and last is where the path ends.
	origin, last vg.Point
	// scale is points per unit of the font.
	scale vg.Length
}

// place puts a point of a glyph on the page. A font's y grows downwards.
func (p *pen) place(point fixed.Point26_6) vg.Point {
	return vg.Point{
		X: p.origin.X + vg.Length(point.X)*p.scale,
		Y: p.origin.Y - vg.Length(point.Y)*p.scale,
	}
}

func (p *pen) trace(s sfnt.Segment) {
	a := p.place(s.Args[0])
	b := p.place(s.Args[1])
	c := p.place(s.Args[2])
	switch s.Op {
	case sfnt.SegmentOpMoveTo:
		p.path.Move(a)
		p.last = a
	case sfnt.SegmentOpLineTo:
		p.path.Line(a)
		p.last = a
	case sfnt.SegmentOpQuadTo: // as a cubic, which fpdf draws exactly
		p.path.CubeTo(twoThirds(p.last, a), twoThirds(b, a), b)
		p.last = b
	case sfnt.SegmentOpCubeTo:
		p.path.CubeTo(a, b, c)
		p.last = c
	}
}

// twoThirds lies that share of the way from an end of a quadratic curve to its control point, which is where the
// equal cubic curve has one of its own.
func twoThirds(end, control vg.Point) vg.Point {
	return end.Add(control.Sub(end).Scale(2.0 / 3))
}
