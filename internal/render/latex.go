package render

import (
	"bufio"
	"fmt"
	"math"
	"strings"

	"github.com/nsysq/nsysq/internal/table"
)

// longestLaTeXLine keeps a paragraph within the buffer that TeX reads a line into.
const longestLaTeXLine = 1 << 16

// writeLaTeX writes the main table for booktabs. With a caption or a label, it is a float.
func writeLaTeX(w *bufio.Writer, r *table.Result, o Options) error {
	for _, text := range r.Text {
		// Loose spaces are better than a line that a long name pushes into the margin.
		putLine(w, `\begin{sloppypar}`)
		put(w, wrapText(LaTeX(text), longestLaTeXLine))
		putLine(w, `\end{sloppypar}`)
		putLine(w)
	}
	s := newSheet(r.MainTable(), o)
	floats := o.Caption != "" || o.Label != ""
	if floats {
		beginLaTeXFloat(w, o)
	}
	if s.isTight() {
		putLine(w, `\begingroup`, s.setting.size, fmt.Sprintf(`\setlength{\tabcolsep}{%gpt}%%`, s.setting.padding))
	}
	if !floats {
		put(w, `\noindent`)
	}
	writeLaTeXTabular(w, s)
	if s.isTight() {
		putLine(w, `\endgroup`)
	}
	if s.constants != "" {
		putLaTeXNote(w, LaTeX(s.constants))
	}
	for i, note := range s.footnotes {
		putLaTeXNote(w, latexMarks(i+1)+LaTeX(note.Text))
	}
	if floats {
		putLine(w, `\end{table}`)
	}
	return nil
}

func putLaTeXNote(w *bufio.Writer, markup string) {
	putLine(w, `\par\smallskip\noindent\parbox{\linewidth}{\footnotesize\raggedright `, markup, "}")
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
	rowEnd := ` \\`
	if s.wrappedColumns() > 0 { // \raggedright takes over the short form
		rowEnd = ` \tabularnewline`
	}
	for i, row := range s.rows {
		if s.hasRuleAbove(i) {
			putLine(w, `\midrule`)
		}
		if row.group != "" {
			putLine(w, fmt.Sprintf(`\multicolumn{%d}{l}{\emph{%s}} \\`, len(s.headings), LaTeX(row.group)))
		}
		putLine(w, strings.Join(latexCells(s, row), " & "), rowEnd)
	}
	putLine(w, `\bottomrule`)
	putLine(w, `\end{tabular}`)
}

func latexAlignment(s *sheet, position int) string {
	switch {
	case s.headings[position].wraps && s.excess > 0:
		return fmt.Sprintf(`p{%.0fpt}`, s.setting.scale*s.columnWidth(position))
	case s.headings[position].wraps:
		// Sentences share what is left of the line, however long that turns out to be.
		others := s.width(func(h heading) bool { return !h.wraps })
		return fmt.Sprintf(`p{\dimexpr(\linewidth-%.0fpt)/%d\relax}`, math.Ceil(others), s.wrappedColumns())
	case s.headings[position].isText:
		return "l"
	}
	return "r"
}

func latexHeading(h heading) string {
	var lines []string
	for _, line := range h.lines {
		lines = append(lines, LaTeX(line))
	}
	if len(lines) == 1 {
		return lines[0]
	}
	alignment := "r"
	if h.isText {
		alignment = "l"
	}
	return fmt.Sprintf(`\begin{tabular}[b]{@{}%s@{}}%s\end{tabular}`, alignment, strings.Join(lines, `\\`))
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
	for position, h := range s.headings {
		if h.wraps {
			cells[position] = `\raggedright{}` + cells[position]
		}
	}
	if strings.HasPrefix(cells[0], "(") { // booktabs would read it as an argument of \midrule
		cells[0] = "{}" + cells[0]
	}
	return cells
}

func latexMarks(marks ...int) string { return `\textsuperscript{` + letters(marks...) + "}" }
