package render

import (
	"testing"
)

func TestTypst(t *testing.T) {
	r := resultOf(rangesTable())
	r.Text = []string{`A "quoted" \ word`}
	checkText(t, written(t, "typst", r, Options{Digits: -1, Caption: "Ranges", Label: "r"}), `
#"A \"quoted\" \\ word"

#figure(
  kind: table,
  caption: figure.caption(position: top, "Ranges"),
  table(
    columns: 4,
    align: (left, right, right, right,),
    stroke: none,
    table.hline(stroke: 0.08em),
    table.header("Name", "Calls", "Wall" + "\n" + "(ms)", "Share" + "\n" + "(%)"),
    table.hline(stroke: 0.05em),
    "step", "1,200", "2.50", "62.5",
    h(1em) + "a_b&c" + super("a"), "3", "−1.25", "n/a",
    table.hline(stroke: 0.08em),
  ) + align(left, text(size: 0.8em, super("a") + "Too low by 5%.")),
) <r>
`)
}
