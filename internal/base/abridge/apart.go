package abridge

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"

	"github.com/nsysq/nsysq/internal/base/interval"
)

// Apart cuts several names, and keeps the words at which they part from each other, as far as the width allows.
// At a width of 24:
//
//	sm80_xmma_gemm_tn_tile64x256_stage3_ffma_cublas    sm80_xm…m_tn_tile64x256…
//	sm80_xmma_gemm_tn_tile128x32_stage3_ffma_cublas    sm80_xm…m_tn_tile128x32…
//	sm80_xmma_gemm_nn_tile64x256_stage3_ffma_cublas    sm80_xmma_gemm_nn_tile6…
//
// A name that shows those words when its middle is cut out gets just that.
func Apart(names []string, width int) []string {
	if !slices.ContainsFunc(names, func(name string) bool { return ansi.StringWidth(name) > width }) {
		return names
	}
	forks := map[string][]int{}
	findForks(slices.Compact(slices.Sorted(slices.Values(names))), nil, forks)
	cut := make(map[string]string, len(forks))
	for name, own := range forks {
		cut[name] = around(name, own, width)
	}
	short := make([]string, len(names))
	for i, name := range names {
		short[i] = cut[name]
	}
	return short
}

// mostForks is how many of its last forks a name tries to show.
const mostForks = 6

// findForks gives, for each of some sorted names, the offsets at which another that began like it goes on differently.
func findForks(names []string, earlier []int, forks map[string][]int) {
	if len(names) == 1 {
		forks[names[0]] = earlier
		return
	}
	first := names[0]
	last := names[len(names)-1]
	at := 0
	for at < len(first) && first[at] == last[at] {
		at++
	}
	earlier = slices.Concat(earlier[max(len(earlier)+1-mostForks, 0):], []int{at})
	for len(names) > 0 {
		alike := 1
		for alike < len(names) && len(names[0]) > at && names[alike][at] == names[0][at] {
			alike++
		}
		findForks(names[:alike], earlier, forks)
		names = names[alike:]
	}
}

// around cuts a name so that the words at its forks stay, the last first, and fills the rest of the width.
func around(name string, forks []int, width int) string {
	plain := One(name, width)
	if plain == name {
		return name
	}
	var words []interval.Span
	for _, fork := range slices.Backward(forks) {
		words = append(words, wordAt(name, fork))
	}
	head, tail, _ := strings.Cut(plain, "…")
	isCut := func(fork int) bool {
		const enough = 4 // letters to know a word by
		end := min(int(wordAt(name, fork).End), fork+enough)
		return end > len(head) && fork < len(name)-len(tail)
	}
	if !slices.ContainsFunc(forks, isCut) {
		return plain
	}
	e := &excerpt{name: name, width: width}
	for _, fork := range slices.Backward(forks) {
		e.keep(letterAt(name, fork))
	}
	e.extend(0, width/6) // the first letters say what it is
	for _, word := range words {
		if !e.keep(word) {
			e.extend(int(word.Start), int(word.Len()))
		}
	}
	for _, word := range words {
		e.extend(max(int(word.Start)-len(", "), 0), len(", ")) // an ellipsis is no shorter than what joins two words
	}
	e.extend(0, width/2)
	e.extend(int(words[0].Start), width)
	e.extend(0, width)
	return e.show(e.kept)
}

// letterAt is the one that holds an offset or, past the end, the last.
func letterAt(name string, offset int) interval.Span {
	start := min(offset, len(name)-1)
	for start > 0 && !utf8.RuneStart(name[start]) {
		start--
	}
	_, size := utf8.DecodeRuneInString(name[start:])
	return interval.Span{Start: int64(start), End: int64(start + size)}
}

// wordAt is the letters and digits around an offset, or after it if it is between words.
func wordAt(name string, offset int) interval.Span {
	word := letterAt(name, offset)
	inWord := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
	if letter, _ := utf8.DecodeRuneInString(name[word.Start:]); inWord(letter) {
		word.Start = int64(len(strings.TrimRightFunc(name[:word.Start], inWord)))
	}
	word.End = int64(len(name) - len(strings.TrimLeftFunc(name[word.End:], inWord)))
	return word
}

// excerpt is the bytes of a name that are kept so far.
type excerpt struct {
	name  string
	width int
	kept  interval.Set
}

// keep adds a span if it fits.
func (e *excerpt) keep(span interval.Span) bool {
	more := interval.Merge(e.kept, interval.Set{span})
	fits := ansi.StringWidth(e.show(more)) <= e.width
	if fits {
		e.kept = more
	}
	return fits
}

// extend adds up to so many letters from an offset on.
func (e *excerpt) extend(offset, letters int) {
	for ; letters > 0 && offset < len(e.name); letters-- {
		letter := letterAt(e.name, offset)
		if !e.keep(letter) {
			return
		}
		offset = max(int(letter.End), offset+1)
	}
}

func (e *excerpt) show(kept interval.Set) string {
	var text strings.Builder
	var end int64
	for _, span := range kept {
		if span.Start > end {
			text.WriteString("…")
		}
		text.WriteString(e.name[span.Start:span.End])
		end = span.End
	}
	if end < int64(len(e.name)) {
		text.WriteString("…")
	}
	return strings.ReplaceAll(text.String(), "……", "…") // the name may have been cut before
}
