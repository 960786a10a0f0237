package render

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
)

// Escape makes visible whatever could move a terminal's cursor or reorder its text.
func Escape(text string) string {
	if utf8.ValidString(text) && !strings.ContainsFunc(text, controlsTerminal) {
		return text
	}
	var b strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		invalid := r == utf8.RuneError && size == 1
		if invalid || controlsTerminal(r) {
			quoted := strconv.QuoteToASCII(text[:size])
			b.WriteString(quoted[1 : len(quoted)-1])
		} else {
			b.WriteRune(r)
		}
		text = text[size:]
	}
	return b.String()
}

func controlsTerminal(r rune) bool {
	return unicode.IsControl(r) || unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// Wrap breaks text at spaces only, so that flags and numbers with their units stay whole. A line that follows such a
// break starts with indent. Only a word that is wider than a line is cut.
func Wrap(text string, width int, indent string) []string {
	var lines []string
	line := ""
	for _, word := range unbreakableWords(text) {
		switch {
		case line == "":
			line = word
		case ansi.StringWidth(line)+1+ansi.StringWidth(word) <= width:
			line += " " + word
		default:
			lines = append(lines, line)
			line = indent + word
		}
		if ansi.StringWidth(line) > width {
			pieces := strings.Split(ansi.Hardwrap(line, width, true), "\n")
			last := len(pieces) - 1
			lines = append(lines, pieces[:last]...)
			line = pieces[last]
		}
	}
	return append(lines, line)
}

// wrapText is Wrap as one string, with a newline after every line.
func wrapText(text string, width int) string {
	return strings.Join(Wrap(text, width, ""), "\n") + "\n"
}

// unbreakableWords splits text at spaces, but keeps a unit with the word before it.
func unbreakableWords(text string) []string {
	var words []string
	rest := strings.Split(text, " ")
	for len(rest) > 0 {
		taken := 1
		if len(rest) > 1 && isUnit(rest[1]) {
			taken = 2
		}
		words = append(words, strings.Join(rest[:taken], " "))
		rest = rest[taken:]
	}
	return words
}

var unitWords = []string{"ns", "µs", "ms", "s", "B", "kB", "MB", "GB"}

func isUnit(word string) bool {
	return slices.Contains(unitWords, strings.TrimRight(word, ".,;:)"))
}

// spaces is that many spaces, or none if n is negative.
func spaces(n int) string { return strings.Repeat(" ", max(n, 0)) }
