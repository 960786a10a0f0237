package render

import (
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/nsysq/nsysq/internal/base/abridge"
	"github.com/nsysq/nsysq/internal/base/human"
)

const (
	// gutter is the space between columns, and indentWidth that of a level of a tree.
	gutter      = 2
	indentWidth = 2
	// A text column shrinks to leastTextWidth before any column is dropped.
	leastTextWidth = 14
	// Where columns take several blocks anyway, each leaves its text columns roomyTextWidth.
	roomyTextWidth = 2 * leastTextWidth
	// In a pipe, text stays whole. Past pipedTextWidth it runs over, or a long name would push out every number.
	pipedTextWidth = 72
	// leastColumns stand side by side however narrow the terminal is.
	leastColumns = 2
)

// strip is a column laid out.
type strip struct {
	// cells are its title and then a cell for each row.
	cells  []stripCell
	width  int
	isText bool
}

type stripCell struct {
	text string
	// marks follow the text, and are never shortened with it.
	marks string
}

// grid writes a view as columns that fit the screen.
func (s *screen) grid(v *view) {
	name := v.namePosition()
	strips := make([]*strip, len(v.columns))
	for position, column := range v.columns {
		strips[position] = newStrip(v, column, position == name, s.options)
	}
	if v.isBrief() {
		s.stripsThatFit(strips)
		return
	}
	for i, block := range s.splitIntoBlocks(strips, name) {
		if i > 0 {
			s.startBlock()
		}
		s.sideBySide(block)
	}
}

func newStrip(v *view, column int, isName bool, o Options) *strip {
	c := &strip{isText: v.isText(column)}
	c.add(stripCell{text: Escape(v.Columns[column].Title)})
	for i, row := range v.rows {
		cell := stripCell{text: Escape(v.cell(i, column, o))}
		if isName {
			cell.text = indentation(row.Depth()) + cell.text
			if len(v.marks[i]) > 0 {
				cell.marks = " " + superscript(v.marks[i]...)
			}
		}
		c.add(cell)
	}
	return c
}

func (c *strip) add(cell stripCell) {
	c.cells = append(c.cells, cell)
	c.width = max(c.width, ansi.StringWidth(cell.text+cell.marks))
}

// indentation stands before a name in a tree. Past the deepest level it grows no wider, and says the depth.
func indentation(depth int) string {
	if depth <= deepestIndent {
		return spaces(indentWidth * depth)
	}
	return fmt.Sprintf("%*s", indentWidth*deepestIndent, fmt.Sprintf("+%d ", depth))
}

// textWidth is the room to reckon with for text, which only a terminal shortens to so much.
func (s *screen) textWidth(shortened int) int {
	if s.options.OnTerminal {
		return shortened
	}
	return pipedTextWidth
}

// stripsThatFit drops the last strips if there is no room for them, and says so.
func (s *screen) stripsThatFit(strips []*strip) {
	kept := len(strips)
	for kept > leastColumns && totalWidth(strips[:kept], s.textWidth(leastTextWidth)) > s.width {
		kept--
	}
	s.sideBySide(strips[:kept])
	if dropped := len(strips) - kept; dropped > 0 {
		s.paragraph(s.faint, fmt.Sprintf("… %s did not fit; --columns chooses.", human.Plural(dropped, "more column")))
	}
}

// splitIntoBlocks is for columns that were asked for, which are never dropped: they go on in further blocks, each
// with the strip of names again.
func (s *screen) splitIntoBlocks(strips []*strip, namePosition int) [][]*strip {
	if totalWidth(strips, s.textWidth(leastTextWidth)) <= s.width {
		return [][]*strip{strips}
	}
	roomy := s.textWidth(roomyTextWidth)
	names := strips[namePosition]
	var blocks [][]*strip
	var block []*strip
	for position, c := range strips {
		widthWithNext := totalWidth(block, roomy) + gutter + c.widthWithin(roomy)
		if len(block) >= leastColumns && widthWithNext > s.width {
			blocks = append(blocks, block)
			block = nil
			if names.isText && namePosition < position {
				block = append(block, names)
			}
		}
		block = append(block, c)
	}
	return append(blocks, block)
}

// sideBySide writes strips, narrowing the widest text columns until they fit.
func (s *screen) sideBySide(strips []*strip) {
	textWidth := s.width
	for textWidth > leastTextWidth && totalWidth(strips, textWidth) > s.width {
		textWidth--
	}
	var columns [][]string
	for _, c := range strips {
		if s.options.OnTerminal {
			columns = append(columns, c.padded(textWidth))
		} else {
			columns = append(columns, c.whole())
		}
	}
	for line := range strips[0].cells {
		var b strings.Builder
		for _, column := range columns {
			b.WriteString(column[line])
			b.WriteString(spaces(gutter))
		}
		text := strings.TrimRight(b.String(), " ")
		if line == 0 {
			text = s.faint.Render(text)
		}
		putLine(s.w, text)
	}
}

// padded is the strip's lines at its full width: text shortened and to the left, numbers whole and to the right.
func (c *strip) padded(textWidth int) []string {
	width := c.widthWithin(textWidth)
	return c.aligned(c.shortened(width), width)
}

// whole is padded with nothing shortened. A text that runs over shifts only the rest of its own line.
func (c *strip) whole() []string { return c.aligned(c.texts(), c.widthWithin(pipedTextWidth)) }

func (c *strip) texts() []string {
	var texts []string
	for _, cell := range c.cells {
		texts = append(texts, cell.text)
	}
	return texts
}

func (c *strip) aligned(texts []string, width int) []string {
	var lines []string
	for i, text := range texts {
		text += c.cells[i].marks
		padding := spaces(max(width-ansi.StringWidth(text), 0))
		if c.isText {
			lines = append(lines, text+padding)
		} else {
			lines = append(lines, padding+text)
		}
	}
	return lines
}

// shortened is the cells' texts, each with room for its marks.
func (c *strip) shortened(width int) []string {
	texts := c.texts()
	byRoom := map[int][]string{}
	short := make([]string, len(texts))
	for i, cell := range c.cells {
		room := width - ansi.StringWidth(cell.marks)
		if byRoom[room] == nil {
			byRoom[room] = abridge.Apart(texts, room)
		}
		short[i] = byRoom[room][i]
	}
	return short
}

// widthWithin is the strip's width if text may be no wider than textWidth.
func (c *strip) widthWithin(textWidth int) int {
	if c.isText {
		return min(c.width, textWidth)
	}
	return c.width
}

// totalWidth is that of strips side by side, with no text wider than textWidth.
func totalWidth(strips []*strip, textWidth int) int {
	total := gutter * (len(strips) - 1)
	for _, c := range strips {
		total += c.widthWithin(textWidth)
	}
	return total
}
