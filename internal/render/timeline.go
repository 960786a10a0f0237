package render

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/charmbracelet/lipgloss"
	"github.com/charmbracelet/x/ansi"

	"github.com/nsysq/nsysq/internal/base/abridge"
	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/table"
)

const (
	// The margin holds the lanes' titles, each indented and with a space after it.
	leastMargin = 12
	titleIndent = 2
	// leastLaneCells are drawn however narrow the terminal is.
	leastLaneCells = 10
	// cellsPerTick is the least room that the ruler aims to give a label.
	cellsPerTick = 14
)

var classColours = map[string]lipgloss.Color{
	"range":      white,
	"mpi":        magenta,
	"projection": cyan,
	"kernel":     blue,
	"graph":      magenta,
	"memcpy":     yellow,
	"memset":     green,
	"gap":        red,
	"path":       white,
}

// timeSlice is a row of table slices.
type timeSlice struct {
	interval.Span
	lane                      int
	group, title, class, name string
	// filled is the share of the span that is covered, from 0 to 1.
	filled float64
}

func readSlices(t *table.Table) []timeSlice {
	all := make([]timeSlice, t.Len)
	for i, row := range t.Rows {
		all[i] = timeSlice{
			Span:   interval.Span{Start: row.Get("start_ns").Int, End: row.Get("end_ns").Int},
			lane:   int(row.Get("lane").Int),
			group:  row.Get("group").Str,
			title:  row.Get("title").Str,
			class:  row.Get("class").Str,
			name:   row.Get("name").Str,
			filled: row.Get("filled_pct").Number() / 100,
		}
	}
	return all
}

// textTimeline is table slices laid out in a terminal's cells.
type textTimeline struct {
	window interval.Span
	// A line has a margin and then the lane's cells, which share the window equally.
	margin, cells int
	lanes         []*textLane
}

// Timeline draws table slices: a ruler that counts from origin, a line for each lane, and a legend.
func Timeline(t *table.Table, origin int64, width int, colour bool) string {
	if t.Len == 0 {
		return ""
	}
	timeline := newTextTimeline(readSlices(t), width)
	style := Styles(colour).NewStyle()
	ticks := ruler(timeline.window.Start-origin, timeline.window.Len(), timeline.cells)

	lines := []string{spaces(timeline.margin) + style.Faint(true).Render(ticks)}
	lines = append(lines, timeline.laneLines(style, width)...)
	return strings.Join(lines, "\n") + "\n\n" + wrapText(timeline.legend(), width)
}

// newTextTimeline takes slices in the order of their lanes.
func newTextTimeline(all []timeSlice, width int) *textTimeline {
	t := &textTimeline{window: interval.Nothing, margin: leastMargin}
	for _, s := range all {
		t.window = t.window.Hull(s.Span)
		t.margin = max(t.margin, titleIndent+len(s.title)+1)
	}
	t.cells = max(width-t.margin, leastLaneCells)
	for _, s := range all {
		if len(t.lanes) == 0 || s.lane == len(t.lanes) {
			t.lanes = append(t.lanes, newTextLane(s, t.cells))
		}
		lane := t.lanes[len(t.lanes)-1]
		lane.add(t.position(s.Start), t.position(s.End), s.filled, s.name)
	}
	return t
}

// position is where an instant falls, in cells from the left.
func (t *textTimeline) position(instant int64) float64 {
	return float64(instant-t.window.Start) / float64(t.window.Len()) * float64(t.cells)
}

// laneLines draws the lanes under the names of their groups. A title is not repeated within a group.
func (t *textTimeline) laneLines(style lipgloss.Style, width int) []string {
	var lines []string
	for i, lane := range t.lanes {
		title := lane.title
		if i == 0 || t.lanes[i-1].group != lane.group {
			lines = append(lines, style.Bold(true).Render(abridge.One(Escape(lane.group), width)))
		} else if t.lanes[i-1].title == title {
			title = ""
		}
		cells := style.Foreground(classColours[lane.class]).Render(lane.String())
		line := fmt.Sprintf("%s%-*s%s", spaces(titleIndent), t.margin-titleIndent, title, cells)
		lines = append(lines, strings.TrimRight(line, " "))
	}
	return lines
}

func (t *textTimeline) legend() string {
	cellLength := human.Duration(t.window.Len() / int64(t.cells))
	legend := fmt.Sprintf("A column is %s. %s is how much of it is filled.", cellLength, string(shades))
	if slices.ContainsFunc(t.lanes, (*textLane).holdsMarks) {
		legend += " " + markSign + " is one or more marks."
	}
	if causes := t.causesShown(); len(causes) > 0 {
		legend += fmt.Sprintf(" Mostly idle, by cause: %s; %s is partly idle.", strings.Join(causes, ", "), partlyIdle)
	}
	return legend
}

// causesShown lists the letters in the lanes of gaps, each with its cause, as in "h host".
func (t *textTimeline) causesShown() []string {
	var drawn strings.Builder
	for _, lane := range t.lanes {
		if lane.holdsGaps() {
			drawn.WriteString(lane.String())
		}
	}
	var causes []string
	for cause, letter := range causeLetters {
		if strings.Contains(drawn.String(), letter) {
			causes = append(causes, letter+" "+cause)
		}
	}
	slices.Sort(causes)
	return causes
}

// ruler marks round times, in the unit that --from takes them in.
func ruler(start, length int64, cells int) string {
	ticks := max(cells/cellsPerTick, 1)
	step := roundStep(length / int64(ticks))
	scale := TimeScale("", math.Abs(float64(start))+float64(length))
	digits := scale.decimalsToShow(step)
	line := ""
	for tick := start - start%step; tick < start+length; tick += step {
		cell := int(float64(tick-start) / float64(length) * float64(cells))
		label := "|" + Fixed(table.Int(tick), scale, digits) + " " + scale.Name
		used := ansi.StringWidth(line)
		if tick >= start && cell >= used && cell+len(label) <= cells {
			line += spaces(cell-used) + label
		}
	}
	return line
}

// roundStep is the first of 1, 2, 5, 10, 20, 50 and so on that reaches least.
func roundStep(least int64) int64 {
	for power := int64(1); ; power *= 10 {
		for _, factor := range []int64{1, 2, 5} {
			if factor*power >= least {
				return factor * power
			}
		}
	}
}
