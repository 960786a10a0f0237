package figure

import (
	"fmt"
	"slices"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/nsysq/nsysq/internal/base/abridge"
	"github.com/nsysq/nsysq/internal/render"
)

const (
	textSize = 7.5
	// longestLabel bounds, in characters, what fitted has to measure.
	longestLabel = 120
)

var textFont = font.Font{Typeface: "Liberation", Variant: "Sans", Size: textSize}

func textStyle() draw.TextStyle {
	return draw.TextStyle{Color: black, Font: textFont, Handler: plot.DefaultTextHandler}
}

// drawable replaces the characters that the font lacks by their code points.
func drawable(text string) string {
	face := font.DefaultCache.Lookup(textFont, textSize)
	var b strings.Builder
	for _, r := range render.Escape(text) {
		if index, _ := face.Face.GlyphIndex(nil, r); index == 0 {
			fmt.Fprintf(&b, "[U+%04X]", r)
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// fitted shortens a user's text to a width.
func fitted(text string, style draw.TextStyle, width vg.Length) string {
	whole := drawable(abridge.One(text, longestLabel))
	short := whole
	for cells := len(whole); cells > 1 && style.Width(short) > width; cells-- {
		short = abridge.One(whole, cells)
	}
	return short
}

// fittedApart is fitted for several labels, and keeps what they differ in.
func fittedApart(texts []string, style draw.TextStyle, width vg.Length) []string {
	var whole []string
	for _, text := range abridge.Apart(texts, longestLabel) {
		whole = append(whole, drawable(text))
	}
	short := slices.Clone(whole)
	tooWide := func(text string) bool { return style.Width(text) > width }
	for cells := longestLabel; cells > 1 && slices.ContainsFunc(short, tooWide); cells-- {
		for i, text := range abridge.Apart(whole, cells) {
			if tooWide(short[i]) {
				short[i] = text
			}
		}
	}
	return short
}
