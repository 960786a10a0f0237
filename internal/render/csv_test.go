package render

import (
	"testing"

	"github.com/nsysq/nsysq/internal/testkit"
)

func TestCSV(t *testing.T) {
	checkText(t, written(t, "csv", resultOf(rangesTable(), namesTable("not the main table")), usualOptions), `
name,calls,wall,share,depth
step,1200,2500000,62.5,0
a_b&c,3,-1250000,,1
`)
}

func TestTSVOfChosenColumns(t *testing.T) {
	rows := rangesTable()
	rows.Chosen = []int{3, 0}
	rows.Columns[3].Decimals = 2
	checkText(t, written(t, "tsv", resultOf(rows), usualOptions), "share\tname\n62.50\tstep\n\ta_b&c\n")
}

func TestCSVQuotesAndDisarmsText(t *testing.T) {
	rows := namesTable("a,b", `say "hi"`, "a;b", "", "=1+1", " @x", "two\nlines")
	checkText(t, written(t, "csv", resultOf(rows), usualOptions), `
name
"a,b"
"say ""hi"""
"a;b"
""
'=1+1
' @x
"two
lines"
`)
}

func TestCSVEscapesOnlyForATerminal(t *testing.T) {
	r := resultOf(namesTable("\x1b[2J"))
	checkText(t, written(t, "csv", r, Options{}), "name\n\x1b[2J\n")
	checkText(t, written(t, "csv", r, Options{OnTerminal: true}), "name\n\\x1b[2J\n")
}

func TestFixedDecimalsRoundTiesUp(t *testing.T) {
	for x, want := range map[float64]string{
		0: "0.00", 12.05: "12.05", 0.125: "0.13", 9.999: "10.00", -1.5: "-1.50", 1e16: "10000000000000000.00",
	} {
		testkit.Equal(t, want, string(appendRounded(nil, x, 2)))
	}
}
