package render

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/charmbracelet/lipgloss"
	"github.com/charmbracelet/x/ansi"

	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/table"
)

const laneTitleWidth = 12

// causeLetters tell gaps apart without colour.
var causeLetters = map[string]string{"unknown": "?", "queued": "q", "profiler": "p", "load": "m", "wait": "s", "launch": "l", "alloc": "a", "api": "c", "os": "o", "off_cpu": "x", "host": "h", "mpi": "n"}

var classColours = map[string]lipgloss.Color{"range": "7", "projection": "6", "kernel": "4", "graph": "5", "memcpy": "3", "memset": "2", "gap": "1"}

// textLane is a lane of table slices in cells of a terminal.
type textLane struct {
	group, title, class string
	filled              []float64
	// text has what is written over a cell's shade. A wide character's second cell is "\x00".
	text    []string
	longest []float64
}

// Timeline draws table slices.
func Timeline(t *table.Table, origin int64, width int, colour bool) string {
	window, titles := interval.Nothing, laneTitleWidth
	for _, row := range t.Rows {
		window, titles = window.Hull(interval.Span{Start: row.Get("start_ns").Int, End: row.Get("end_ns").Int}), max(titles, len(row.Get("title").Str)+3)
	}
	if t.Len == 0 {
		return ""
	}
	cells := max(width-titles, 10)
	var lanes []*textLane
	var causes []string
	for _, row := range t.Rows {
		if int(row.Get("lane").Int) == len(lanes) || lanes == nil {
			lanes = append(lanes, &textLane{row.Get("group").Str, row.Get("title").Str, row.Get("class").Str, make([]float64, cells), make([]string, cells), make([]float64, cells)})
		}
		position := func(column string) float64 {
			return float64(row.Get(column).Int-window.Start) / float64(window.Len()) * float64(cells)
		}
		lanes[len(lanes)-1].add(position("start_ns"), position("end_ns"), row.Get("filled_pct").Number()/100, row.Get("name").Str)
	}
	style := Styles(colour).NewStyle()
	var b strings.Builder
	b.WriteString(strings.Repeat(" ", titles) + style.Faint(true).Render(ruler(window.Start-origin, window.Len(), cells)) + "\n")
	for i, lane := range lanes {
		title := lane.title
		if i == 0 || lanes[i-1].group != lane.group {
			b.WriteString(style.Bold(true).Render(Shorten(Escape(lane.group), width)) + "\n")
		} else if lanes[i-1].title == title {
			title = ""
		}
		line := lane.String()
		for cause, letter := range causeLetters {
			if lane.class == "gap" && strings.Contains(line, letter) && !slices.Contains(causes, letter+" "+cause) {
				causes = append(causes, letter+" "+cause)
			}
		}
		b.WriteString(strings.TrimRight(fmt.Sprintf("  %-*s%s", titles-2, title, style.Foreground(classColours[lane.class]).Render(line)), " ") + "\n")
	}
	legend := fmt.Sprintf("A column is %s. ░▒▓█ is how much of it is filled.", human.Duration(window.Len()/int64(cells)))
	if slices.Sort(causes); len(causes) > 0 {
		legend += " Mostly idle, by cause: " + strings.Join(causes, ", ") + "; · is partly idle."
	}
	return b.String() + "\n" + strings.Join(Wrap(legend, width, ""), "\n") + "\n"
}

func (l *textLane) add(from, to, filled float64, name string) {
	for cell := int(from); cell < len(l.filled) && float64(cell) < to; cell++ {
		share := (min(to, float64(cell+1)) - max(from, float64(cell))) * filled
		if l.filled[cell] += share; l.class == "gap" && share > l.longest[cell] {
			l.longest[cell], l.text[cell] = share, causeLetters[name]
		}
	}
	first, last := int(math.Round(from)), min(int(math.Round(to)), len(l.text))
	if l.class != "range" && l.class != "projection" || last-first < 3 || slices.ContainsFunc(l.text[first:last], func(s string) bool { return s != "" }) {
		return
	}
	name = ansi.Truncate(Escape(name), last-first-2, "")
	for cell := first; cell < last; cell++ {
		l.text[cell] = "\x00"
	}
	l.text[first] = "[" + name + strings.Repeat("─", last-first-2-ansi.StringWidth(name)) + "]"
}

func (l *textLane) String() string {
	var b strings.Builder
	for cell, text := range l.text {
		switch filled := l.filled[cell]; {
		case text == "\x00":
		case l.class == "gap" && filled < 0.5:
			b.WriteString(map[bool]string{true: "·", false: " "}[filled >= 0.05])
		case text != "":
			b.WriteString(text)
		case filled < 1e-9:
			b.WriteString(" ")
		default:
			b.WriteRune([]rune("░▒▓█")[min(int(filled*3.3), 3)])
		}
	}
	return strings.TrimRight(b.String(), " ")
}

// ruler marks round times, in the unit that --from takes them in.
func ruler(start, length int64, cells int) string {
	step := int64(1)
	for i := 0; step < length/int64(max(cells/14, 1)); i++ {
		step = step * []int64{4, 5, 4}[i%3] / 2
	}
	scale := TimeScale("", math.Abs(float64(start))+float64(length))
	digits := max(len(fmt.Sprint(scale.Size))-len(fmt.Sprint(step)), 0)
	var line string
	for tick := start - start%step; tick < start+length; tick += step {
		cell, label := int(float64(tick-start)/float64(length)*float64(cells)), "|"+Fixed(table.Int(tick), scale, digits)+" "+scale.Name
		if used := ansi.StringWidth(line); tick >= start && cell >= used && cell+len(label) <= cells {
			line += strings.Repeat(" ", cell-used) + label
		}
	}
	return line
}
