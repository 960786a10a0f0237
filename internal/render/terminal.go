package render

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/charmbracelet/lipgloss"
	"github.com/charmbracelet/x/ansi"
	"github.com/muesli/termenv"

	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/table"
)

const (
	// DefaultWidth is used where there is no terminal to ask.
	DefaultWidth = 100
	gutter       = 2
	leastText    = 14 // a text column shrinks to this before a number column is dropped
	deepest      = 12 // levels of indentation
)

// Styles returns a maker of styles that use colour or do not.
func Styles(colour bool) *lipgloss.Renderer {
	r := lipgloss.NewRenderer(io.Discard)
	if r.SetColorProfile(termenv.Ascii); colour {
		r.SetColorProfile(termenv.ANSI)
	}
	return r
}

type screen struct {
	*bufio.Writer
	Options
	plain, strong, faint, alert lipgloss.Style
	footnotes                   []string
	started                     bool
}

func writeTerminal(w *bufio.Writer, r *table.Result, o Options) error {
	style := Styles(o.Colour).NewStyle()
	o.Width = max(cmp.Or(o.Width, DefaultWidth), 30)
	s := &screen{Writer: w, Options: o, plain: style, strong: style.Bold(true), faint: style.Faint(true), alert: style.Foreground(lipgloss.Color("3"))}
	if r.Headline != "" {
		s.paragraphs(s.strong, "", r.Headline)
	}
	s.paragraphs(s.plain, "", r.Lead...)
	for _, text := range r.Text {
		s.gap()
		put(w, strings.Join(Wrap(Escape(text), o.Width, ""), "\n"), "\n")
	}
	if r.Picture != nil {
		s.gap()
		put(w, r.Picture(o.Width, o.Colour))
	}
	tables := visible(r)
	for _, t := range tables {
		s.table(t, len(tables) > 1)
	}
	var footnotes []string
	for i, note := range s.footnotes {
		footnotes = append(footnotes, superscript([]int{i + 1})+" "+note)
	}
	s.paragraphs(s.plain, "", append(footnotes, r.Notes...)...)
	s.paragraphs(s.alert, "! ", Remarks(r.Warnings)...)
	s.paragraphs(s.faint, "", r.Hints...)
	return nil
}

func (s *screen) gap() {
	if s.started {
		put(s.Writer, "\n")
	}
	s.started = true
}

func (s *screen) paragraphs(style lipgloss.Style, bullet string, texts ...string) {
	if len(texts) > 0 {
		s.gap()
	}
	for _, text := range texts {
		s.wrapped(style, bullet+text)
	}
}

func (s *screen) wrapped(style lipgloss.Style, text string) {
	for _, line := range Wrap(Escape(text), s.Width, "  ") {
		put(s.Writer, style.Render(line), "\n")
	}
}

// Wrap breaks text at spaces only, so that flags and numbers with their units stay whole.
func Wrap(text string, width int, indent string) (lines []string) {
	line := ""
	words := strings.Split(text, " ")
	for i := 0; i < len(words); i++ {
		word := words[i]
		if i+1 < len(words) && slices.Contains([]string{"ns", "µs", "ms", "s", "B", "kB", "MB", "GB"}, strings.TrimRight(words[i+1], ".,;:)")) {
			i++
			word += " " + words[i]
		}
		switch {
		case line == "":
			line = word
		case ansi.StringWidth(line)+1+ansi.StringWidth(word) <= width:
			line += " " + word
		default:
			lines, line = append(lines, line), indent+word
		}
		if ansi.StringWidth(line) > width {
			pieces := strings.Split(ansi.Hardwrap(line, width, true), "\n")
			lines, line = append(lines, pieces[:len(pieces)-1]...), pieces[len(pieces)-1]
		}
	}
	return append(lines, line)
}

// Shorten cuts the middle out of text that is wider than width: both ends of a name tell.
func Shorten(text string, width int) string {
	full := ansi.StringWidth(text)
	if full <= width {
		return text
	}
	head := ansi.Truncate(text, max(width*3/5, 0), "")
	for cut := full - (width - 1 - ansi.StringWidth(head)); cut < full; cut++ { // a wide character may straddle the cut
		if short := head + "…" + ansi.TruncateLeft(text, cut, ""); ansi.StringWidth(short) <= width {
			return short
		}
	}
	return head + "…"
}

// strip is a column laid out: its title and then its cells.
type strip struct {
	cells, suffixes []string
	width           int
	text            bool
}

func (s *screen) table(t *table.Table, titled bool) {
	if t.Len == 0 {
		if t.IfEmpty != "" {
			s.paragraphs(s.plain, "", t.IfEmpty)
		}
		return
	}
	limit := t.Len
	if t.Limit > 0 && !t.Topped && t.Len > t.Limit+2 {
		limit = cmp.Or(len(t.Preview), t.Limit)
	}
	v := newView(t, limit, &s.footnotes)
	if s.gap(); titled && t.Title != "" {
		s.wrapped(s.strong, t.Title)
	}
	if t.Prose != nil && t.Chosen == nil {
		s.prose(v)
	} else {
		s.grid(v)
	}
	if left := t.Len - limit + t.Omitted; left > 0 {
		s.wrapped(s.faint, fmt.Sprintf("… %s left out; --top 0 shows all.", human.Plural(left, "more row")))
	}
}

func (s *screen) prose(v *view) {
	for _, row := range v.rows {
		for i, text := range v.Prose(row) {
			if source := row.Source(); i == 0 && source != "" {
				text = source + ": " + text
			}
			for k, line := range Wrap(Escape(text), s.Width-2, "") {
				bullet := "  "
				if i+k == 0 {
					bullet = "• "
				}
				put(s.Writer, bullet, line, "\n")
			}
		}
	}
}

func (s *screen) grid(v *view) {
	strips := make([]*strip, len(v.columns))
	for i, k := range v.columns {
		strips[i] = s.strip(v, k, i == v.nameColumn())
	}
	if v.Chosen == nil && v.Brief != "" {
		kept := strips
		for len(kept) > 2 && widthOf(kept, leastText) > s.Width {
			kept = kept[:len(kept)-1]
		}
		if s.block(kept); len(kept) < len(strips) {
			s.wrapped(s.faint, fmt.Sprintf("… %s did not fit; --columns chooses.", human.Plural(len(strips)-len(kept), "more column")))
		}
		return
	}
	// Columns that were asked for are never dropped: they go on in further blocks, each with the names again.
	var block []*strip
	name := strips[v.nameColumn()]
	for _, c := range strips {
		if len(block) > 1 && widthOf(strips, leastText) > s.Width && widthOf(append(block, c), 2*leastText) > s.Width {
			s.block(block)
			if s.gap(); name.text && c != name && slices.Index(strips, name) < slices.Index(strips, c) {
				block = []*strip{name}
			} else {
				block = nil
			}
		}
		block = append(block, c)
	}
	s.block(block)
}

// block writes strips side by side, narrowing the widest text columns until they fit.
func (s *screen) block(strips []*strip) {
	most := s.Width
	for most > leastText && widthOf(strips, most) > s.Width {
		most--
	}
	for line := range strips[0].cells {
		var b strings.Builder
		for _, c := range strips {
			text, width := c.cells[line], c.width
			if c.text {
				width = min(width, most)
				text = Shorten(text, width-ansi.StringWidth(c.suffixes[line]))
			}
			text += c.suffixes[line]
			if padding := strings.Repeat(" ", max(width-ansi.StringWidth(text), 0)); c.text {
				b.WriteString(text + padding)
			} else {
				b.WriteString(padding + text)
			}
			b.WriteString(strings.Repeat(" ", gutter))
		}
		text := strings.TrimRight(b.String(), " ")
		if line == 0 {
			text = s.faint.Render(text)
		}
		put(s.Writer, text, "\n")
	}
}

func (s *screen) strip(v *view, column int, isName bool) *strip {
	c := &v.Columns[column]
	out := &strip{text: v.isText(column), cells: []string{Escape(c.Title)}, suffixes: make([]string, len(v.rows)+1)}
	for i, row := range v.rows {
		text := Escape(Cell(c, row.Cells[column], v.Origin, s.Options))
		if isName {
			if depth := v.depth(i); depth > deepest {
				text = fmt.Sprintf("%*s %s", 2*deepest-1, fmt.Sprint("+", depth), text)
			} else {
				text = strings.Repeat("  ", depth) + text
			}
			if len(v.marks[i]) > 0 {
				out.suffixes[i+1] = " " + superscript(v.marks[i])
			}
		}
		out.cells = append(out.cells, text)
	}
	for i, text := range out.cells {
		out.width = max(out.width, ansi.StringWidth(text+out.suffixes[i]))
	}
	return out
}

// widthOf is the width of strips side by side, with no text column wider than most.
func widthOf(strips []*strip, most int) int {
	total := -gutter
	for _, c := range strips {
		if total += gutter + c.width; c.text {
			total -= max(c.width-most, 0)
		}
	}
	return total
}
