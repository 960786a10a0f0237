package render

import (
	"bufio"
	"fmt"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/nsysq/nsysq/internal/table"
)

// latexSymbols use only fonts that every LaTeX has as outlines. The braces break ligatures and optional arguments.
var latexSymbols = map[rune]string{
	'\\': `\ensuremath{\backslash}`, '{': `\ensuremath{\{}`, '}': `\ensuremath{\}}`, '#': `\#`, '$': `{\char36}`, '%': `\%`, '&': `\&`, '_': `\_`,
	'~': `\ensuremath{\sim}`, '^': `\^{}`, '<': `\ensuremath{<}`, '>': `\ensuremath{>}`, '|': `\ensuremath{|}`, '"': `\texttt{"}`, '`': "{}`{}",
	'[': `{[}`, ']': `{]}`, '*': `{*}`, 'µ': `\ensuremath{\mu}`, 'μ': `\ensuremath{\mu}`, '×': `\ensuremath{\times}`, '…': `\ldots{}`,
	'±': `\ensuremath{\pm}`, '→': `\ensuremath{\rightarrow}`, '·': `\ensuremath{\cdot}`, '–': `--{}`, '—': `---{}`, 'ß': `\ss{}`, 'ø': `\o{}`, 'Ø': `\O{}`,
	'æ': `\ae{}`, 'Æ': `\AE{}`, 'ł': `\l{}`, 'Ł': `\L{}`, 'α': `\ensuremath{\alpha}`, 'β': `\ensuremath{\beta}`, '’': `'{}`, '\u00a0': `~`,
}

var latexAccents = map[rune]string{'\u0300': "`", '\u0301': "'", '\u0302': "^", '\u0303': "~", '\u0308': `"`, '\u030a': "r", '\u030c': "v", '\u0327': "c"}

// LaTeX escapes text for plain pdflatex. A character that it has no glyph for is shown by its code point.
func LaTeX(text string) string {
	var b strings.Builder
	runes := []rune(norm.NFC.String(Escape(text)))
	for i, r := range runes {
		parts := []rune(norm.NFD.String(string(r)))
		switch {
		case latexSymbols[r] != "":
			b.WriteString(latexSymbols[r])
		case (r == '-' || r == '\'') && i+1 < len(runes) && runes[i+1] == r:
			b.WriteString(string(r) + "{}")
		case r < unicode.MaxASCII:
			b.WriteRune(r)
		case len(parts) == 2 && parts[0] < unicode.MaxASCII && unicode.IsLetter(parts[0]) && latexAccents[parts[1]] != "":
			fmt.Fprintf(&b, `\%s{%s}`, latexAccents[parts[1]], strings.Replace(string(parts[0]), "i", `\i`, 1))
		default:
			fmt.Fprintf(&b, "{[U+%04X]}", r)
		}
	}
	return b.String()
}

// LaTeXNumber writes a formatted number with a true minus sign.
func LaTeXNumber(text string) string {
	if rest, negative := strings.CutPrefix(text, "-"); negative {
		return `\ensuremath{-}` + LaTeX(rest)
	}
	return LaTeX(text)
}

func writeLaTeX(w *bufio.Writer, r *table.Result, o Options) error {
	for _, text := range r.Text {
		put(w, strings.Join(Wrap(LaTeX(text), 1<<16, ""), "\n"), "\n\n")
	}
	s := newSheet(r.MainTable(), o)
	floats := o.Caption != "" || o.Label != ""
	if floats {
		put(w, "\\begin{table}[htbp]\n\\centering\n\\caption{", LaTeX(o.Caption), "}\n")
	}
	if o.Label != "" {
		put(w, `\label{`, o.Label, "}\n")
	}
	if floats {
		put(w, "\\smallskip\n")
	}
	var alignment string
	var header []string
	for i, title := range s.titles {
		switch {
		case s.long(i):
			alignment += `p{0.45\linewidth}`
		case s.text[i]:
			alignment += "l"
		default:
			alignment += "r"
		}
		if header = append(header, LaTeX(title)); s.units[i] != "" {
			header[i] = fmt.Sprintf(`\begin{tabular}[b]{@{}r@{}}%s\\(%s)\end{tabular}`, header[i], LaTeX(s.units[i]))
		}
	}
	put(w, `\begin{tabular}{`, alignment, "}\n\\toprule\n{}", strings.Join(header, " & "), " \\\\\n\\midrule\n")
	name := s.nameColumn()
	for i, row := range s.cells {
		cells := make([]string, len(row))
		for k, text := range row {
			if cells[k] = LaTeXNumber(text); s.text[k] {
				cells[k] = LaTeX(text)
			}
		}
		cells[name] = strings.Repeat(`\quad{}`, min(s.depth(i), deepest)) + cells[name]
		if len(s.marks[i]) > 0 {
			cells[name] += `\textsuperscript{` + letters(s.marks[i]) + "}"
		}
		if strings.HasPrefix(cells[0], "(") { // booktabs would read it as an argument of \midrule
			cells[0] = "{}" + cells[0]
		}
		put(w, strings.Join(cells, " & "), " \\\\\n")
	}
	put(w, "\\bottomrule\n\\end{tabular}\n")
	for i, note := range s.footnotes {
		put(w, `\par\smallskip\noindent\parbox{\linewidth}{\footnotesize\textsuperscript{`, letters([]int{i + 1}), "}", LaTeX(note), "}\n")
	}
	if floats {
		put(w, "\\end{table}\n")
	}
	return nil
}

// letters marks footnotes in print, where a raised digit would read as a power.
func letters(marks []int) string {
	var words []string
	for _, mark := range marks {
		words = append(words, strings.Repeat(string(rune('a'+(mark-1)%26)), (mark+25)/26))
	}
	return strings.Join(words, ",")
}
