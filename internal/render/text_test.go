package render

import (
	"testing"
)

func TestEscape(t *testing.T) {
	for text, want := range map[string]string{
		`plain "µs" \ 漢`:   `plain "µs" \ 漢`,
		"a\x1b[2Jb\n":      `a\x1b[2Jb\n`,
		"\u202eright":      `\u202eright`,
		"line\u2028\u009b": `line\u2028\u009b`,
		"bad\xff\ufffd":    "bad\\xff\ufffd",
	} {
		checkText(t, Escape(text), want)
	}
}

func TestWrap(t *testing.T) {
	checkList(t, Wrap("", 10, ""), "")
	checkList(t, Wrap("one two three four", 7, ""), "one two", "three", "four")
	checkList(t, Wrap("one two six ten", 7, "  "), "one two", "  six", "  ten")
	checkList(t, Wrap("it took 12 ms, then", 11, ""), "it took", "12 ms, then")
	checkList(t, Wrap("use --link-backward", 15, ""), "use", "--link-backward")
	checkList(t, Wrap("abcdefghij k", 4, ""), "abcd", "efgh", "ij k")
	checkList(t, Wrap("漢字 漢字", 8, ""), "漢字", "漢字")
}
