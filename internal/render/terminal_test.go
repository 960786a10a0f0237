package render

import (
	"fmt"
	"strings"
	"testing"

	"github.com/nsysq/nsysq/internal/diag"
	"github.com/nsysq/nsysq/internal/table"
)

func onScreen(t *testing.T, width int, tables ...*table.Table) string {
	t.Helper()
	return written(t, "table", resultOf(tables...), Options{Width: width, Digits: -1, OnTerminal: true})
}

func TestTerminalPutsTheAnswerFirstAndCaveatsLast(t *testing.T) {
	empty := namesTable()
	empty.IfEmpty = "No gaps."
	quiet := namesTable("hidden")
	quiet.Quiet = true
	r := &table.Result{
		Headline: "a.sqlite",
		Lead:     []string{"The lead is long enough to be wrapped once."},
		Text:     []string{"The text is long enough to be wrapped once."},
		Picture:  func(width int, _ bool) string { return fmt.Sprintln("picture of", width) },
		Tables:   []*table.Table{rangesTable(), empty, quiet},
		Warnings: diag.List{{Code: diag.Skew, Message: "Early."}},
		Hints:    []string{"A hint."},
	}
	checkText(t, written(t, "table", r, Options{Width: 40, Digits: 2}), `
a.sqlite

The lead is long enough to be wrapped
  once.

The text is long enough to be wrapped
once.

picture of 40

Ranges
Name       Calls      Wall   Share
step       1,200   2.50 ms  62.50%
  a_b&c ¹      3  -1.25 ms     n/a

No gaps.

¹ Too low by 5%.

! skew: Early.

A hint.
`)
}

func TestTerminalInColour(t *testing.T) {
	r := resultOf(namesTable("\x1b[31m"))
	r.Headline = "Head"
	checkText(t, written(t, "table", r, Options{Colour: true}), "\x1b[1mHead\x1b[0m\n\n\x1b[2mName\x1b[0m\n\\x1b[31m\n")
}

func TestTerminalLimitsRows(t *testing.T) {
	rows := namesTable("a", "b", "c", "d")
	rows.Limit = 2
	checkText(t, onScreen(t, 0, rows), "Name\na\nb\nc\nd\n")
	rows.Limit = 1
	checkText(t, onScreen(t, 0, rows), "Name\na\n… 3 more rows left out; --top 0 shows all.\n")
	rows.Preview = []int{0, 2}
	checkText(t, onScreen(t, 0, rows), "Name\na\nc\n… 2 more rows left out; --top 0 shows all.\n")
	rows.Top(3)
	checkText(t, onScreen(t, 0, rows), "Name\na\nb\nc\n… 1 more row left out; --top 0 shows all.\n")
}

// wideTable has a name of 26 letters, and three numbers of 12 digits.
func wideTable() *table.Table {
	columns := []table.Column{
		column("name", table.Text), column("a", table.ID), column("b", table.ID), column("c", table.ID),
	}
	return makeTable(columns, cells{"abcdefghijklmnopqrstuvwxyz", 111111111111, 222222222222, 333333333333})
}

func TestTerminalShortensTextBeforeItDropsColumns(t *testing.T) {
	rows := wideTable()
	rows.Brief = "name a b c"
	checkText(t, onScreen(t, 56, rows), `
Name                       A             B             C
abcdefgh…vwxyz  111111111111  222222222222  333333333333
`)
	checkText(t, onScreen(t, 50, rows), `
Name                               A             B
abcdefghijklm…stuvwxyz  111111111111  222222222222
… 1 more column did not fit; --columns chooses.
`)
}

func TestTerminalContinuesChosenColumnsInBlocks(t *testing.T) {
	rows := wideTable()
	rows.Chosen = []int{0, 1, 2, 3}
	checkText(t, onScreen(t, 54, rows), `
Name                                   A             B
abcdefghijklmnopqrstuvwxyz  111111111111  222222222222

Name                                   C
abcdefghijklmnopqrstuvwxyz  333333333333
`)
}

func TestTerminalStopsIndentingDeepRows(t *testing.T) {
	checkText(t, indentation(12), strings.Repeat(" ", 24))
	checkText(t, indentation(13), strings.Repeat(" ", 20)+"+13 ")
}

func TestTerminalShowsProseAsAList(t *testing.T) {
	rows := namesTable("The first paragraph takes two lines.")
	rows.Prose = func(row table.Row) []string { return []string{row.Get("name").Str, "A cure."} }
	checkText(t, onScreen(t, 30, table.Stack([]string{"a"}, []*table.Table{rows})), `
• a: The first paragraph takes
  two lines.
  A cure.
`)
}

func TestAPipeKeepsNamesWholeAndDropsColumns(t *testing.T) {
	long := strings.Repeat("x", 20)
	rows := makeTable(
		[]table.Column{column("name", table.Text), column("calls", table.Count), column("ops", table.Count)},
		cells{long, 1, 123456}, cells{"y", 2, 3})
	rows.Brief = "name calls ops"
	checkText(t, written(t, "table", resultOf(rows), Options{Width: 34, Digits: -1}), `
Name                  Calls
xxxxxxxxxxxxxxxxxxxx      1
y                         2
… 1 more column did not fit;
  --columns chooses.
`)
}

func TestRoutineNotesOfManyExportsAreSaidOnce(t *testing.T) {
	var notes diag.List
	for _, rank := range []string{"a", "b", "c"} {
		notes.Add(diag.Remark{Code: diag.Outliers, Message: "Slow.", Source: rank})
		notes.Add(diag.Remark{Code: diag.StepChoice, Message: "Loop.", Source: rank})
	}
	checkList(t, Notes(notes), "a: Slow. (JSON has 2 more such notes, on other exports.)",
		"a: Loop.", "b: Loop.", "c: Loop.")
	checkList(t, Notes(notes[:4]), "a: Slow.", "a: Loop.", "b: Slow.", "b: Loop.")
}
