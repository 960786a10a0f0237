package render

import (
	"math"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// causeLetters tell gaps apart without colour.
var causeLetters = map[string]string{
	"alloc":    "a",
	"api":      "c",
	"host":     "h",
	"launch":   "l",
	"load":     "m",
	"mpi":      "n",
	"off_cpu":  "x",
	"os":       "o",
	"profiler": "p",
	"queued":   "q",
	"unknown":  "?",
	"wait":     "s",
}

// shades show how much of a cell is filled.
var shades = []rune("░▒▓█")

const (
	// shadesPerCell makes each shade stand for 30% of a cell, which leaves the last for one that is over 90% full.
	shadesPerCell = 3.3
	// leastFilled is above the error of rounding, which must not shade an empty cell.
	leastFilled = 1e-9

	// A cell of gaps shows its cause from mostlyIdleShare, and partlyIdle from partlyIdleShare.
	mostlyIdleShare = 0.5
	partlyIdleShare = 0.05
	partlyIdle      = "·"

	markSign = "◆"

	// bracketCells are taken by the brackets around a range's name.
	bracketCells = 2
)

// textLane is a lane of table slices in cells of a terminal.
type textLane struct {
	group, title, class string
	cells               []laneCell
}

type laneCell struct {
	// filled is the share of the cell that slices cover.
	filled float64
	// text is written in place of the shade: the letter of a cause, or a whole label that begins here.
	text string
	// labelled is set in every cell that a label takes.
	labelled bool
	// longestGap is the share of the gap whose letter is in text.
	longestGap float64
}

// newTextLane makes the empty lane that a slice belongs to.
func newTextLane(s timeSlice, cells int) *textLane {
	return &textLane{
		group: s.group,
		title: s.title,
		class: s.class,
		cells: make([]laneCell, cells),
	}
}

func (l *textLane) holdsGaps() bool { return l.class == "gap" }

func (l *textLane) holdsMarks() bool { return l.class == "mark" }

func (l *textLane) showsNames() bool {
	return l.class == "range" || l.class == "projection" || l.class == "mpi"
}

// add draws a slice between two positions, which count in cells. It covers the share filled of that stretch.
func (l *textLane) add(from, to, filled float64, name string) {
	if l.holdsMarks() {
		l.mark(min(int(from), len(l.cells)-1), name)
		return
	}
	for i := int(from); i < len(l.cells) && float64(i) < to; i++ {
		cell := &l.cells[i]
		share := (min(to, float64(i+1)) - max(from, float64(i))) * filled
		cell.filled += share
		if l.holdsGaps() && share > cell.longestGap {
			cell.longestGap = share
			cell.text = causeLetters[name]
		}
	}
	if l.showsNames() {
		l.label(int(math.Round(from)), min(int(math.Round(to)), len(l.cells)), name)
	}
}

// mark writes a sign, and after it the name, over which the next mark then writes.
func (l *textLane) mark(at int, name string) {
	cells := l.cells[at:]
	clear(cells)
	for i, letter := range []rune(markSign + Escape(name)) {
		if i == len(cells) || ansi.StringWidth(string(letter)) != 1 {
			return
		}
		cells[i].text = string(letter)
	}
}

// label writes "[name──]" over the cells from first up to end, if they are free and have room for a letter.
func (l *textLane) label(first, end int, name string) {
	room := end - first - bracketCells
	if room < 1 {
		return
	}
	cells := l.cells[first:end]
	if slices.ContainsFunc(cells, func(c laneCell) bool { return c.labelled }) {
		return
	}
	for i := range cells {
		cells[i].labelled = true
	}
	name = ansi.Truncate(Escape(name), room, "")
	cells[0].text = "[" + name + strings.Repeat("─", room-ansi.StringWidth(name)) + "]"
}

func (l *textLane) String() string {
	var b strings.Builder
	for _, cell := range l.cells {
		b.WriteString(l.draw(cell))
	}
	return strings.TrimRight(b.String(), " ")
}

func (l *textLane) draw(cell laneCell) string {
	switch {
	case l.holdsGaps() && cell.filled < partlyIdleShare:
		return " "
	case l.holdsGaps() && cell.filled < mostlyIdleShare:
		return partlyIdle
	case cell.labelled || cell.text != "":
		return cell.text
	case cell.filled < leastFilled:
		return " "
	}
	return string(shades[min(int(cell.filled*shadesPerCell), len(shades)-1)])
}
