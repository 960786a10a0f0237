package render

import (
	"fmt"
	"strings"
	"testing"

	"github.com/nsysq/nsysq/internal/diag"
	"github.com/nsysq/nsysq/internal/table"
)

func TestShownColumns(t *testing.T) {
	var columns []table.Column
	for _, name := range []string{"same", "varied", "zero", "some", "always"} {
		columns = append(columns, column(name, table.Count))
	}
	rows := makeTable(columns, cells{7, 1, 0, 0, 0}, cells{7, 2, nil, 3, 0})
	checkList(t, ShownColumns(rows), 0, 1, 2, 3, 4)
	rows.Brief = "always same* varied* zero? some? absent always"
	checkList(t, ShownColumns(rows), 4, 1, 3)
	rows.Chosen = []int{2, 0}
	checkList(t, ShownColumns(rows), 2, 0)
}

func TestFootnotesAreNumberedOnceAsTheyAppear(t *testing.T) {
	rows := namesTable("x", "", "y x", "y")
	rows.Footnotes = func(row table.Row) (notes []table.Footnote) {
		for word := range strings.FieldsSeq(row.Get("name").Str) {
			notes = append(notes, table.Footnote{Text: word})
		}
		return notes
	}
	notes := footnotes{{Text: "earlier"}}
	v := newView(rows, rows.Len, &notes)
	checkText(t, fmt.Sprint(notes), "[earlier x y]")
	checkText(t, fmt.Sprint(v.marks), "[[2] [] [2 3] [3]]")
}

func TestFootnoteMarks(t *testing.T) {
	checkText(t, superscript(1, 20), "¹ ²⁰")
	checkText(t, letters(1, 26, 27, 54), "a,z,aa,bbb")
}

func TestRemarksSayACodeOnce(t *testing.T) {
	checkList(t,
		Remarks([]diag.Remark{
			{Code: diag.Skew, Message: "Early.", Source: "a"},
			{Code: diag.JIT, Message: "Slow.", Source: "a"},
			{Code: diag.Skew, Message: "Late.", Source: "b"},
			{Code: diag.Unclosed, Message: "One."},
			{Code: diag.Unclosed, Message: "Two."},
		}),
		"skew: a: Early. (Also in 1 other export; JSON lists each.)",
		"jit: a: Slow.",
		"unclosed: One.",
		"unclosed: Two.")
}
