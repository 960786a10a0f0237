package render

import (
	"strings"
)

// This file estimates widths in print, in points. They are those of LaTeX's usual font at 10 pt.

// letterWidths has the letters of each width, rounded up.
var letterWidths = []struct {
	points  float64
	letters string
}{
	{2.8, "!',.:;[]`il"},
	{3.4, "fj- "},
	{4, "I()rst_"},
	{4.5, "cez"},
	{5, "–$*/0123456789ago?\\^{}"},
	{5.6, `JkqvxySbdhnpu"`},
	{6.6, "ZLFµ"},
	{7.9, "EPBCTwRAHNUVXYD&+=@GKOQ<>~×±"},
	{8.4, "#%m"},
	{11.7, "MW…"},
}

const (
	// codePointWidth is that of a character which is written as "[U+6F22]".
	codePointWidth = 50
	// wideLetter is assumed for any other.
	wideLetter = 7.9
)

func printedWidth(text string) (points float64) {
	for _, letter := range text {
		points += widthOfLetter(letter)
	}
	return points
}

func widthOfLetter(letter rune) float64 {
	for _, w := range letterWidths {
		if strings.ContainsRune(w.letters, letter) {
			return w.points
		}
	}
	if strings.Contains(latexRune(letter), "[U+") {
		return codePointWidth
	}
	return wideLetter
}

const (
	indentPoints = 10
	// markScale is the size of a raised letter.
	markScale = 0.85
	// minusPoints is what a minus sign takes beyond a hyphen.
	minusPoints = 4.5
	// leastWrapped is the narrowest that a column of sentences may get.
	leastWrapped = 90
)

// cellWidth is that of a cell on one line or, if it wraps, of its longest word.
func (s *sheet) cellWidth(row sheetRow, position int) float64 {
	text := row.cells[position]
	width := printedWidth(text)
	switch h := s.headings[position]; {
	case h.wraps:
		width = leastWrapped
		for word := range strings.FieldsSeq(text) {
			width = max(width, printedWidth(word))
		}
	case !h.isText && strings.HasPrefix(text, "-"):
		width += minusPoints
	}
	if position == s.namePosition {
		width += float64(indentPoints*row.indent) + markScale*printedWidth(letters(row.marks...))
	}
	return width
}

// bodyWidth is that of a column without its heading.
func (s *sheet) bodyWidth(position int) (width float64) {
	for _, row := range s.rows {
		width = max(width, s.cellWidth(row, position))
	}
	return width
}

// columnWidth is the same for all columns that wrap, since they share their room equally.
func (s *sheet) columnWidth(position int) float64 {
	width := s.bodyWidth(position)
	for other, h := range s.headings {
		if h.wraps && s.headings[position].wraps {
			width = max(width, s.bodyWidth(other))
		}
	}
	for _, line := range s.headings[position].lines {
		width = max(width, printedWidth(line))
	}
	return width
}

// width is that of the columns which pass a test, and of the padding of all.
func (s *sheet) width(counts func(heading) bool) (width float64) {
	const margin = 1.02 // for kerning, and for Typst's font
	for position, h := range s.headings {
		width += 2 * s.setting.padding
		if counts(h) {
			width += margin * s.setting.scale * s.columnWidth(position)
		}
	}
	return width
}
