package render

import (
	"testing"

	"github.com/nsysq/nsysq/internal/table"
)

func TestLaTeX(t *testing.T) {
	rows := rangesTable()
	rows.Chosen = []int{0, 1, 2}
	checkText(t, written(t, "latex", resultOf(rows), Options{Digits: -1, Caption: "R&D", Label: "tab:r"}), `
\begin{table}[htbp]
\centering
\caption{R\&D}
\label{tab:r}
\smallskip
\begin{tabular}{lrr}
\toprule
{}Name & Calls & \begin{tabular}[b]{@{}r@{}}Wall\\(ms)\end{tabular} \\
\midrule
step & 1,200 & 2.50 \\
\quad{}a\_b\&c\textsuperscript{a} & 3 & \ensuremath{-}1.25 \\
\bottomrule
\end{tabular}
\par\smallskip\noindent\parbox{\linewidth}{\footnotesize\raggedright \textsuperscript{a}Too low by 5\%.}
\end{table}
`)
}

func TestLaTeXOfWordsWithoutAFloat(t *testing.T) {
	columns := []table.Column{column("name", table.Text), column("value", table.Text)}
	r := resultOf(makeTable(columns, cells{"(none)", "-a sentence of over 24 letters"}))
	r.Text = []string{"100%"}
	checkText(t, written(t, "latex", r, usualOptions), `
\begin{sloppypar}
100\%
\end{sloppypar}

\noindent\begin{tabular}{lp{\dimexpr(\linewidth-54pt)/1\relax}}
\toprule
{}Name & Value \\
\midrule
{}(none) & \raggedright{}-a sentence of over 24 letters \tabularnewline
\bottomrule
\end{tabular}
`)
}

func TestLaTeXEscapes(t *testing.T) {
	for text, want := range map[string]string{
		`\input{x}`: `\ensuremath{\backslash}input\ensuremath{\{}x\ensuremath{\}}`,
		"--top ''":  `-{}-top '{}'`,
		"é ï ç":     `\'{e} \"{\i} \c{c}`,
		"e\u0301":   `\'{e}`,
		"5 µs":      `5 \ensuremath{\mu}s`,
		"漢ő":        `{[U+6F22]}{[U+0151]}`,
	} {
		checkText(t, LaTeX(text), want)
	}
}
