package render

import (
	"bufio"
	"fmt"
	"strings"

	"github.com/nsysq/nsysq/internal/table"
)

// longestLaTeXLine keeps a paragraph within the buffer that TeX reads a line into.
const longestLaTeXLine = 1 << 16

// writeLaTeX writes the main table for booktabs. With a caption or a label, it is a float.
func writeLaTeX(w *bufio.Writer, r *table.Result, o Options) error {
	for _, text := range r.Text {
		putLine(w, wrapText(LaTeX(text), longestLaTeXLine))
	}
	s := newSheet(r.MainTable(), o)
	floats := o.Caption != "" || o.Label != ""
	if floats {
		beginLaTeXFloat(w, o)
	}
	writeLaTeXTabular(w, s)
	for i, note := range s.footnotes {
		put(w, `\par\smallskip\noindent\parbox{\linewidth}`)
		putLine(w, `{\footnotesize`, latexMarks(i+1), LaTeX(note), "}")
	}
	if floats {
		putLine(w, `\end{table}`)
	}
	return nil
}

func beginLaTeXFloat(w *bufio.Writer, o Options) {
	putLine(w, `\begin{table}[htbp]`)
	putLine(w, `\centering`)
	putLine(w, `\caption{`, LaTeX(o.Caption), "}")
	if o.Label != "" {
		putLine(w, `\label{`, o.Label, "}")
	}
	putLine(w, `\smallskip`)
}

func writeLaTeXTabular(w *bufio.Writer, s *sheet) {
	var alignments, headings []string
	for position, h := range s.headings {
		alignments = append(alignments, latexAlignment(s, position))
		headings = append(headings, latexHeading(h))
	}
	putLine(w, `\begin{tabular}{`, strings.Join(alignments, ""), "}")
	putLine(w, `\toprule`)
	putLine(w, "{}", strings.Join(headings, " & "), ` \\`)
	putLine(w, `\midrule`)
	for _, row := range s.rows {
		putLine(w, strings.Join(latexCells(s, row), " & "), ` \\`)
	}
	putLine(w, `\bottomrule`)
	putLine(w, `\end{tabular}`)
}

func latexAlignment(s *sheet, position int) string {
	switch {
	case s.holdsSentences(position):
		return `p{0.45\linewidth}`
	case s.headings[position].isText:
		return "l"
	}
	return "r"
}

// latexHeading puts the unit under the title.
func latexHeading(h heading) string {
	if h.unit == "" {
		return LaTeX(h.title)
	}
	return fmt.Sprintf(`\begin{tabular}[b]{@{}r@{}}%s\\(%s)\end{tabular}`, LaTeX(h.title), LaTeX(h.unit))
}

func latexCells(s *sheet, row sheetRow) []string {
	cells := make([]string, len(row.cells))
	for position, text := range row.cells {
		if s.headings[position].isText {
			cells[position] = LaTeX(text)
		} else {
			cells[position] = LaTeXNumber(text)
		}
	}
	cells[s.namePosition] = strings.Repeat(`\quad{}`, row.indent) + cells[s.namePosition]
	if len(row.marks) > 0 {
		cells[s.namePosition] += latexMarks(row.marks...)
	}
	if strings.HasPrefix(cells[0], "(") { // booktabs would read it as an argument of \midrule
		cells[0] = "{}" + cells[0]
	}
	return cells
}

func latexMarks(marks ...int) string { return `\textsuperscript{` + letters(marks...) + "}" }
