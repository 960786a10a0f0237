package render

import (
	"fmt"
	"strings"
	"testing"

	"github.com/nsysq/nsysq/internal/table"
	"github.com/nsysq/nsysq/internal/testkit"
)

// numbers has a name of 10 pt, and ten columns of 20 pt.
func numbers() *table.Table {
	columns := []table.Column{{Name: "name", Title: "a", Unit: table.Text}}
	row := cells{"aa"}
	brief := "name"
	for i := range 10 {
		columns = append(columns, table.Column{Name: fmt.Sprint("c", i), Title: "a", Unit: table.ID})
		row = append(row, 1234)
		brief += fmt.Sprint(" c", i)
	}
	t := makeTable(columns, row)
	t.Brief = brief
	return t
}

func TestATableIsSetAsLooselyAsFits(t *testing.T) {
	// The cells take 214.2 pt with their margin, and have 22 sides.
	byWidth := map[float64]setting{347: settings[0], 346: settings[1], 302: settings[2], 275: settings[3]}
	for width, want := range byWidth {
		s := newSheet(numbers(), Options{Digits: -1, PageWidth: width})
		testkit.Equal(t, true, s.setting == want && s.excess <= 0 && s.dropped == nil)
	}
}

func TestOnlyColumnsThatWereNotChosenAreDropped(t *testing.T) {
	// At the tightest, the name takes 13.67 pt and each number 22.34.
	narrow := Options{Digits: -1, PageWidth: 200}
	testkit.Equal(t, []string{"c8", "c9"}, FitOf(numbers(), narrow).Dropped)
	chosen := numbers()
	chosen.Chosen = chosen.Written()
	fit := FitOf(chosen, narrow)
	testkit.Equal(t, 11, len(fit.Columns))
	testkit.Near(t, 37.07, fit.Excess)
}

func TestRowsAreGroupedAndConstantColumnsGo(t *testing.T) {
	columns := []table.Column{
		table.Source, column("domain", table.Text), column("name", table.Text),
		column("calls", table.Count), column("lost", table.Count), column("ops", table.Count),
	}
	rows := makeTable(columns,
		cells{"before", "", "step", 20, nil, 1},
		cells{"before", "blas", "init", 20, nil, 2},
		cells{"after", "", "step", 20, nil, 3})
	rows.Brief = "source domain name calls lost ops"
	checkText(t, written(t, "latex", resultOf(rows), usualOptions), `
\noindent\begin{tabular}{lr}
\toprule
{}Name & Ops \\
\midrule
\multicolumn{2}{l}{\emph{before}} \\
step & 1 \\
blas:init & 2 \\
\midrule
\multicolumn{2}{l}{\emph{after}} \\
step & 3 \\
\bottomrule
\end{tabular}
\par\smallskip\noindent\parbox{\linewidth}{\footnotesize\raggedright In every row, Calls is 20.}
`)
}

func TestPrintLeavesHintsOut(t *testing.T) {
	rows := numbers()
	rows.Footnotes = func(table.Row) []table.Footnote {
		return []table.Footnote{{Text: "Too low.", Hint: "--scope counts it."}}
	}
	for format, hasHint := range map[string]bool{"table": true, "latex": false, "typst": false} {
		text := written(t, format, resultOf(rows), usualOptions)
		testkit.Equal(t, true, strings.Contains(text, "Too low."))
		testkit.Equal(t, hasHint, strings.Contains(text, "scope"))
	}
}

func TestBreakTitle(t *testing.T) {
	testkit.Equal(t, []string{"Idle in", "the span"}, breakTitle("Idle in the span", 30))
	testkit.Equal(t, []string{"Idle in the span"}, breakTitle("Idle in the span", 100))
}
