package render

import (
	"fmt"

	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/diag"
)

// Remarks gives a line per warning code, since many exports tend to raise the same ones. A warning that names no
// export always has its line.
func Remarks(warnings []diag.Remark) []string {
	counts := map[diag.Code]int{}
	for _, w := range warnings {
		counts[w.Code]++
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
