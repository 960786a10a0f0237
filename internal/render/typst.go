package render

import (
	"bufio"
	"fmt"
	"strconv"
	"strings"

	"github.com/nsysq/nsysq/internal/table"
)

var typstSpecials = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

// typstString quotes text. A string, unlike markup, has nothing else to escape.
func typstString(text string) string {
	return `"` + typstSpecials.Replace(Escape(text)) + `"`
}

// writeTypst writes the main table as a figure, with the rules that booktabs would give it.
func writeTypst(w *bufio.Writer, r *table.Result, o Options) error {
	for _, text := range r.Text {
		put(w, "#", typstString(text), "\n\n")
	}
	s := newSheet(r.MainTable(), o)
	putLine(w, "#figure(")
	putLine(w, "  kind: table,")
	if o.Caption != "" {
		putLine(w, "  caption: figure.caption(position: top, ", typstString(o.Caption), "),")
	}
	if s.isTight() {
		put(w, fmt.Sprintf("  text(size: %gem,", s.setting.scale))
	}
	writeTypstTable(w, s)
	if s.isTight() {
		put(w, ")")
	}
	if s.constants != "" {
		put(w, " + align(left, text(size: 0.8em, ", typstString(s.constants), "))")
	}
	for i, note := range s.footnotes {
		put(w, " + align(left, text(size: 0.8em, ", typstMarks(i+1), " + ", typstString(note.Text), "))")
	}
	put(w, ",\n)")
	if o.Label != "" {
		put(w, " <", o.Label, ">")
	}
	put(w, "\n")
	return nil
}

// writeTypstTable leaves its last line open, for footnotes to be added to the table.
func writeTypstTable(w *bufio.Writer, s *sheet) {
	var alignments, headings []string
	for _, h := range s.headings {
		alignments = append(alignments, typstAlignment(h)+",") // without a comma, one item would not be an array
		headings = append(headings, typstHeading(h))
	}
	putLine(w, "  table(")
	putLine(w, "    columns: ", strconv.Itoa(len(s.headings)), ",")
	putLine(w, "    align: (", strings.Join(alignments, " "), "),")
	putLine(w, "    stroke: none,")
	if s.isTight() {
		putLine(w, fmt.Sprintf("    inset: (x: %gpt, y: 0.45em),", s.setting.padding))
	}
	putLine(w, "    table.hline(stroke: 0.08em),")
	putLine(w, "    table.header(", strings.Join(headings, ", "), "),")
	putLine(w, "    table.hline(stroke: 0.05em),")
	for i, row := range s.rows {
		if s.hasRuleAbove(i) {
			putLine(w, "    table.hline(stroke: 0.05em),")
		}
		if row.group != "" {
			span := strconv.Itoa(len(s.headings))
			putLine(w, "    table.cell(colspan: ", span, ", align: left, emph(", typstString(row.group), ")),")
		}
		put(w, "   ")
		for position := range row.cells {
			put(w, " ", typstCell(s, row, position), ",")
		}
		put(w, "\n")
	}
	putLine(w, "    table.hline(stroke: 0.08em),")
	put(w, "  )")
}

func typstAlignment(h heading) string {
	if h.isText {
		return "left"
	}
	return "right"
}

func typstHeading(h heading) string {
	var lines []string
	for _, line := range h.lines {
		lines = append(lines, typstString(line))
	}
	return strings.Join(lines, ` + "\n" + `)
}

func typstCell(s *sheet, row sheetRow, position int) string {
	text := row.cells[position]
	if rest, negative := strings.CutPrefix(text, "-"); negative && !s.headings[position].isText {
		text = "−" + rest // a true minus sign
	}
	cell := typstString(text)
	if position != s.namePosition {
		return cell
	}
	if row.indent > 0 {
		cell = fmt.Sprintf("h(%dem) + %s", row.indent, cell)
	}
	if len(row.marks) > 0 {
		cell += " + " + typstMarks(row.marks...)
	}
	return cell
}

func typstMarks(marks ...int) string { return `super("` + letters(marks...) + `")` }
