package render

import (
	"bufio"
	"fmt"
	"strings"

	"github.com/nsysq/nsysq/internal/table"
)

// typstString quotes text. A string, unlike markup, has nothing else to escape.
func typstString(text string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(Escape(text)) + `"`
}

func writeTypst(w *bufio.Writer, r *table.Result, o Options) error {
	for _, text := range r.Text {
		put(w, "#", typstString(text), "\n\n")
	}
	s := newSheet(r.MainTable(), o)
	var alignment, header string
	for i, title := range s.titles {
		if s.text[i] {
			alignment += "left, "
		} else {
			alignment += "right, "
		}
		if header += typstString(title); s.units[i] != "" {
			header += ` + "\n" + ` + typstString("("+s.units[i]+")")
		}
		header += ", "
	}
	put(w, "#figure(\n  kind: table,\n")
	if o.Caption != "" {
		put(w, "  caption: figure.caption(position: top, ", typstString(o.Caption), "),\n")
	}
	put(w, "  table(\n    columns: ", fmt.Sprint(len(s.titles)), ",\n    align: (", strings.TrimSpace(alignment), "),\n    stroke: none,\n",
		"    table.hline(stroke: 0.08em),\n    table.header(", strings.TrimSuffix(header, ", "), "),\n    table.hline(stroke: 0.05em),\n")
	name := s.nameColumn()
	for i, row := range s.cells {
		put(w, "   ")
		for k, text := range row {
			if rest, negative := strings.CutPrefix(text, "-"); negative && !s.text[k] {
				text = "−" + rest
			}
			cell := typstString(text)
			if depth := min(s.depth(i), deepest); k == name && depth > 0 {
				cell = fmt.Sprintf("h(%dem) + %s", depth, cell)
			}
			if k == name && len(s.marks[i]) > 0 {
				cell += ` + super("` + letters(s.marks[i]) + `")`
			}
			put(w, " ", cell, ",")
		}
		put(w, "\n")
	}
	put(w, "    table.hline(stroke: 0.08em),\n  )")
	for i, note := range s.footnotes {
		put(w, " + align(left, text(size: 0.8em, super(\"", letters([]int{i + 1}), "\") + ", typstString(note), "))")
	}
	put(w, ",\n)")
	if o.Label != "" {
		put(w, " <", o.Label, ">")
	}
	put(w, "\n")
	return nil
}
