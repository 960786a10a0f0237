package render

import (
	"testing"
)

func TestMarkdownOfOneTable(t *testing.T) {
	r := resultOf(rangesTable())
	r.Text = []string{"Some *prose*."}
	checkText(t, written(t, "markdown", r, Options{Digits: 2}), `
Some \*prose\*.

| Name | Calls | Wall | Share |
| --- | ---: | ---: | ---: |
| step | 1,200 | 2.50 ms | 62.50% |
| &emsp;a_b&amp;c ¹ | 3 | -1.25 ms | n/a |

¹ Too low by 5%.
`)
}

func TestMarkdownTitlesSeveralTables(t *testing.T) {
	other := namesTable("b")
	other.Title = "Other"
	quiet := namesTable("c")
	quiet.Quiet = true
	r := resultOf(namesTable("a"), namesTable(), other, quiet)
	checkText(t, written(t, "markdown", r, Options{Caption: "Main"}), `
**Main**

| Name |
| --- |
| a |

**Other**

| Name |
| --- |
| b |
`)
}

func TestMarkdownEscapes(t *testing.T) {
	checkText(t, Markdown("_a_B__c_ <x|y> [$]\n"), `\_a_B\_\_c\_ &lt;x\|y&gt; \[\$\]\\n`)
}
