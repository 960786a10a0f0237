// Package abridge cuts text to a number of a terminal's columns.
package abridge

import "github.com/charmbracelet/x/ansi"

// One cuts the middle out of text that is wider than width: both ends of a name tell.
func One(text string, width int) string {
	full := ansi.StringWidth(text)
	if full <= width {
		return text
	}
	headWidth := max(width*3/5, 0)
	head := ansi.Truncate(text, headWidth, "")
	tailWidth := width - 1 - ansi.StringWidth(head)
	// A wide character may straddle the cut, and leave the tail too wide.
	for cut := full - tailWidth; cut < full; cut++ {
		short := head + "…" + ansi.TruncateLeft(text, cut, "")
		if ansi.StringWidth(short) <= width {
			return short
		}
	}
	return head + "…"
}
