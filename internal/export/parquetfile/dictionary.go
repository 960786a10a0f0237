package parquetfile

import "github.com/nsysq/nsysq/internal/base/distinct"

// dictionary numbers the distinct texts of a column in a group, in the order in which they come.
type dictionary struct {
	texts distinct.List[string]
	// guesses has the index of the last text that fell in each slot. A column mostly has few texts, so the guess is
	// mostly right. That spares hashing the whole text, and a kernel's name can be long; see BenchmarkIndex.
	guesses [256]int
}

// forgetTexts leaves the guesses, since index checks each before it trusts it.
func (d *dictionary) forgetTexts() { d.texts = distinct.List[string]{} }

func (d *dictionary) index(text string) int {
	guess := &d.guesses[slotOf(text)]
	if isRight := *guess < len(d.texts.Values) && d.texts.Values[*guess] == text; !isRight {
		*guess = d.texts.Index(text)
	}
	return *guess
}

// slotOf mixes a text's length with its middle and its end, since names often begin alike.
func slotOf(text string) uint8 {
	if text == "" {
		return 0
	}
	middle := text[len(text)/2]
	last := text[len(text)-1]
	return 31*uint8(len(text)) + 7*middle + last
}
