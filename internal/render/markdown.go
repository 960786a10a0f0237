package render

import (
	"bufio"
	"strings"

	"github.com/nsysq/nsysq/internal/table"
)

var markdownSpecials = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", `\`, `\\`, "|", `\|`, "`", "\\`",
	"*", `\*`, "[", `\[`, "]", `\]`, "~", `\~`, "$", `\$`)

// Markdown escapes text for a paragraph or a table's cell.
func Markdown(text string) string {
	text = markdownSpecials.Replace(Escape(text))
	var b strings.Builder
	for i := range len(text) {
		// Between letters or digits an underscore is plain, and most names have one there.
		if text[i] == '_' && (i == 0 || i == len(text)-1 || !alphanumeric(text[i-1]) || !alphanumeric(text[i+1])) {
			b.WriteByte('\\')
		}
		b.WriteByte(text[i])
	}
	return b.String()
}

func alphanumeric(c byte) bool { return '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z' }

func writeMarkdown(w *bufio.Writer, r *table.Result, o Options) error {
	var footnotes []string
	separator := ""
	block := func(text string) {
		put(w, separator, text, "\n")
		separator = "\n"
	}
	for _, text := range r.Text {
		block(Markdown(text))
	}
	tables := visibleOrMain(r)
	for _, t := range tables {
		if t.Len == 0 && len(tables) > 1 {
			continue
		}
		if t == r.MainTable() && o.Caption != "" {
			block("**" + Markdown(o.Caption) + "**")
		} else if len(tables) > 1 && t.Title != "" {
			block("**" + Markdown(t.Title) + "**")
		}
		v := newView(t, t.Len, &footnotes)
		header, rule := "|", "|"
		for _, k := range v.columns {
			if header += " " + Markdown(t.Columns[k].Title) + " |"; v.isText(k) {
				rule += " --- |"
			} else {
				rule += " ---: |"
			}
		}
		block(header + "\n" + rule)
		name := v.nameColumn()
		for i, row := range v.rows {
			for position, k := range v.columns {
				text := Markdown(Cell(&t.Columns[k], row.Cells[k], t.Origin, o))
				if position == name {
					text = strings.TrimSuffix(strings.Repeat("&emsp;", min(v.depth(i), deepest))+text+" "+superscript(v.marks[i]), " ")
				}
				put(w, "| ", text, " ")
			}
			put(w, "|\n")
		}
	}
	for i, note := range footnotes {
		block(superscript([]int{i + 1}) + " " + Markdown(note))
	}
	return nil
}
