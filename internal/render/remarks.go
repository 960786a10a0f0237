package render

import (
	"fmt"
	"slices"

	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/diag"
)

// Remarks gives a line per warning code, since many exports tend to raise the same ones. A warning that names no
// export always has its line.
func Remarks(warnings []diag.Remark) []string {
	// One export may raise a warning several times, for different selections.
	counts := map[diag.Code]int{}
	counted := map[[2]string]bool{}
	for _, w := range warnings {
		if key := [2]string{string(w.Code), w.Source}; !counted[key] {
			counted[key] = true
			counts[w.Code]++
		}
	}
	var lines []string
	said := map[diag.Code]bool{}
	for _, w := range warnings {
		switch {
		case w.Source == "":
			lines = append(lines, fmt.Sprintf("%s: %s", w.Code, w.Message))
		case !said[w.Code]:
			lines = append(lines, sourcedRemark(w, counts[w.Code]-1))
		}
		said[w.Code] = true
	}
	return lines
}

// sourcedRemark is the line of a warning about one export, which that many others raise too.
func sourcedRemark(w diag.Remark, others int) string {
	line := fmt.Sprintf("%s: %s", w.Code, w.Text())
	if others > 0 {
		line += fmt.Sprintf(" (Also in %s; JSON lists each.)", human.Plural(others, "other export"))
	}
	return line
}

// routineNotes are the codes of notes that most exports have, each with numbers of its own.
var routineNotes = []diag.Code{diag.WarmUp, diag.SlowStart, diag.Outliers, diag.PerStep}

// Notes gives a line per note. Of more than two exports with a routine note of one kind, only the first has one.
func Notes(notes diag.List) []string {
	counts := map[diag.Code]int{}
	for _, note := range notes {
		if note.Source != "" && slices.Contains(routineNotes, note.Code) {
			counts[note.Code]++
		}
	}
	var lines []string
	said := map[diag.Code]bool{}
	for _, note := range notes {
		others := counts[note.Code] - 1
		switch {
		case note.Source == "" || others < 2:
			lines = append(lines, note.Text())
		case !said[note.Code]:
			said[note.Code] = true
			more := fmt.Sprintf(" (JSON has %d more such notes, on other exports.)", others)
			lines = append(lines, note.Text()+more)
		}
	}
	return lines
}
