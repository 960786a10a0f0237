package render

import (
	"slices"
	"strconv"
	"strings"

	"github.com/nsysq/nsysq/internal/table"
)

// footnotes are those of one output, each once. They are numbered from 1, in the order in which they are first needed.
type footnotes []table.Footnote

// mark adds a row's footnotes, and returns their numbers in order.
func (f *footnotes) mark(t *table.Table, row table.Row) []int {
	if t.Footnotes == nil {
		return nil
	}
	var marks []int
	for _, note := range t.Footnotes(row) {
		if !slices.Contains(*f, note) {
			*f = append(*f, note)
		}
		marks = append(marks, slices.Index(*f, note)+1)
	}
	slices.Sort(marks)
	return marks
}

var raisedDigits = []rune("⁰¹²³⁴⁵⁶⁷⁸⁹")

// superscript writes footnote marks as raised numbers.
func superscript(marks ...int) string {
	raise := func(digit rune) rune { return raisedDigits[digit-'0'] }
	var words []string
	for _, mark := range marks {
		words = append(words, strings.Map(raise, strconv.Itoa(mark)))
	}
	return strings.Join(words, " ")
}

// letters writes footnote marks for print, where a raised digit would read as a power. After z come aa, bb and so on.
func letters(marks ...int) string {
	const alphabet = "abcdefghijklmnopqrstuvwxyz"
	var words []string
	for _, mark := range marks {
		letter := alphabet[(mark-1)%len(alphabet)]
		repeats := (mark-1)/len(alphabet) + 1
		words = append(words, strings.Repeat(string(letter), repeats))
	}
	return strings.Join(words, ",")
}
