package render

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"

	"github.com/charmbracelet/lipgloss"
	"github.com/muesli/termenv"

	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/table"
)

const (
	// DefaultWidth is used where there is no terminal to ask.
	DefaultWidth = 100
	leastWidth   = 30
	// graceRows past a table's limit are shown, since a line saying that they are left out would save nothing.
	graceRows = 2
)

// The colours that every terminal has, in the shades of the user's theme.
const (
	red     lipgloss.Color = "1"
	green   lipgloss.Color = "2"
	yellow  lipgloss.Color = "3"
	blue    lipgloss.Color = "4"
	magenta lipgloss.Color = "5"
	cyan    lipgloss.Color = "6"
	white   lipgloss.Color = "7"
)

// Styles returns a maker of styles that use colour or do not.
func Styles(colour bool) *lipgloss.Renderer {
	profile := termenv.Ascii
	if colour {
		profile = termenv.ANSI
	}
	r := lipgloss.NewRenderer(io.Discard)
	r.SetColorProfile(profile)
	return r
}

// screen is a terminal's text as it is written.
type screen struct {
	blockWriter
	options                     Options
	width                       int
	plain, strong, faint, alert lipgloss.Style
	footnotes                   footnotes
}

func newScreen(w *bufio.Writer, o Options) *screen {
	plain := Styles(o.Colour).NewStyle()
	return &screen{
		blockWriter: blockWriter{w: w},
		options:     o,
		width:       max(cmp.Or(o.Width, DefaultWidth), leastWidth),
		plain:       plain,
		strong:      plain.Bold(true),
		faint:       plain.Faint(true),
		alert:       plain.Foreground(yellow),
	}
}

// writeTerminal writes the answer in words, then the tables that support it, and then the caveats.
func writeTerminal(w *bufio.Writer, r *table.Result, o Options) error {
	s := newScreen(w, o)
	s.answer(r)
	tables := visibleTables(r)
	for _, t := range tables {
		s.table(t, len(tables) > 1)
	}
	s.caveats(r)
	return nil
}

func (s *screen) answer(r *table.Result) {
	if r.Headline != "" {
		s.paragraphs(s.strong, "", r.Headline)
	}
	s.paragraphs(s.plain, "", r.Lead...)
	for _, text := range r.Text {
		s.startBlock()
		put(s.w, wrapText(Escape(text), s.width))
	}
	if r.Picture != nil {
		s.startBlock()
		put(s.w, r.Picture(s.width, s.options.Colour))
	}
}

func (s *screen) caveats(r *table.Result) {
	var notes []string
	for i, note := range s.footnotes {
		notes = append(notes, superscript(i+1)+" "+note.String())
	}
	notes = append(notes, Notes(r.Notes)...)
	s.paragraphs(s.plain, "", notes...)
	s.paragraphs(s.alert, "! ", Remarks(r.Warnings)...)
	s.paragraphs(s.faint, "", slices.Concat(r.Hints, r.UsageHints)...)
	s.paragraphs(s.strong, "", r.Closing...)
}

// paragraphs writes texts as one block, if there are any.
func (s *screen) paragraphs(style lipgloss.Style, bullet string, texts ...string) {
	if len(texts) > 0 {
		s.startBlock()
	}
	for _, text := range texts {
		s.paragraph(style, bullet+text)
	}
}

// paragraph writes text with a hanging indent.
func (s *screen) paragraph(style lipgloss.Style, text string) {
	for _, line := range Wrap(Escape(text), s.width, "  ") {
		putLine(s.w, style.Render(line))
	}
}

func (s *screen) table(t *table.Table, titled bool) {
	if t.Len == 0 {
		if t.IfEmpty != "" {
			s.paragraphs(s.plain, "", t.IfEmpty)
		}
		return
	}
	shown := rowsOnScreen(t)
	v := newView(t, shown, &s.footnotes)
	s.startBlock()
	if titled && t.Title != "" {
		s.paragraph(s.strong, t.Title)
	}
	if showsProse(t) {
		s.prose(v)
	} else {
		s.grid(v)
	}
	if left := t.Len - shown + t.Omitted; left > 0 {
		s.paragraph(s.faint, fmt.Sprintf("… %s left out; --top 0 shows all.", human.Plural(left, "more row")))
	}
}

// rowsOnScreen is how many rows of a table a terminal shows.
func rowsOnScreen(t *table.Table) int {
	if t.Limit > 0 && !t.Topped && t.Len > t.Limit+graceRows {
		return cmp.Or(len(t.Preview), t.Limit)
	}
	return t.Len
}

// prose writes each row's paragraphs as an item of a list.
func (s *screen) prose(v *view) {
	const (
		bullet = "• "
		indent = "  "
	)
	for _, row := range v.rows {
		margin := bullet
		for i, text := range v.Prose(row) {
			if source := row.Shown(table.Source.Name); i == 0 && source != "" {
				text = source + ": " + text
			}
			for _, line := range Wrap(Escape(text), s.width-len(indent), "") {
				putLine(s.w, margin, line)
				margin = indent
			}
		}
	}
}
