package render

import (
	"bufio"
	"strings"

	"github.com/nsysq/nsysq/internal/table"
)

var markdownSpecials = strings.NewReplacer(
	"&", "&amp;",
	"<", "&lt;",
	">", "&gt;",
	`\`, `\\`,
	"|", `\|`,
	"`", "\\`",
	"*", `\*`,
	"[", `\[`,
	"]", `\]`,
	"~", `\~`,
	"$", `\$`,
)

// Markdown escapes text for a paragraph or a table's cell.
func Markdown(text string) string {
	text = markdownSpecials.Replace(Escape(text))
	var b strings.Builder
	for i := range len(text) {
		// Inside a word an underscore is plain, and most names have one there.
		if text[i] == '_' && !insideWord(text, i) {
			b.WriteByte('\\')
		}
		b.WriteByte(text[i])
	}
	return b.String()
}

// insideWord reports whether the byte at i stands between ASCII letters or digits.
func insideWord(text string, i int) bool {
	return i > 0 && i < len(text)-1 && isAlphanumeric(text[i-1]) && isAlphanumeric(text[i+1])
}

func isAlphanumeric(c byte) bool {
	return '0' <= c && c <= '9' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
}

// markdownPage is a Markdown document as it is written.
type markdownPage struct {
	blockWriter
	options   Options
	footnotes footnotes
}

func writeMarkdown(w *bufio.Writer, r *table.Result, o Options) error {
	page := &markdownPage{blockWriter: blockWriter{w: w}, options: o}
	for _, text := range r.Text {
		page.paragraph(Markdown(text))
	}
	tables := visibleOrMain(r)
	several := len(tables) > 1
	for _, t := range tables {
		if several && t.Len == 0 {
			continue
		}
		switch {
		case t == r.MainTable() && o.Caption != "":
			page.title(o.Caption)
		case several && t.Title != "":
			page.title(t.Title)
		}
		page.table(t)
	}
	for i, note := range page.footnotes {
		page.paragraph(superscript(i+1) + " " + Markdown(note.String()))
	}
	return nil
}

func (p *markdownPage) paragraph(markup string) {
	p.startBlock()
	putLine(p.w, markup)
}

func (p *markdownPage) title(text string) { p.paragraph("**" + Markdown(text) + "**") }

func (p *markdownPage) table(t *table.Table) {
	v := newView(t, t.Len, &p.footnotes)
	var titles, rules []string
	for _, column := range v.columns {
		titles = append(titles, Markdown(t.Columns[column].Title))
		if v.isText(column) {
			rules = append(rules, "---")
		} else {
			rules = append(rules, "---:")
		}
	}
	p.startBlock()
	p.row(titles)
	p.row(rules)

	name := v.namePosition()
	cells := make([]string, len(v.columns))
	for i := range v.rows {
		for position, column := range v.columns {
			cells[position] = Markdown(v.cell(i, column, p.options))
			if position == name {
				cells[position] = markdownName(cells[position], v.indent(i), v.marks[i])
			}
		}
		p.row(cells)
	}
}

func markdownName(markup string, indent int, marks []int) string {
	markup = strings.Repeat("&emsp;", indent) + markup
	if len(marks) > 0 {
		markup += " " + superscript(marks...)
	}
	return markup
}

func (p *markdownPage) row(cells []string) {
	for _, cell := range cells {
		put(p.w, "| ", cell, " ")
	}
	putLine(p.w, "|")
}
