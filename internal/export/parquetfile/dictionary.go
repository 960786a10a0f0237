package parquetfile

// dictionary numbers the distinct texts of a column in a group, in the order in which they come.
type dictionary struct {
	texts   []string
	indexOf map[string]int32
	// guesses has the index of the last text that fell in each slot. A column mostly has few texts, so the guess is
	// mostly right. That spares hashing the whole text, and a kernel's name can be long; see BenchmarkIndex.
	guesses [256]int32
}

// forgetTexts leaves the guesses, since index checks each before it trusts it.
func (d *dictionary) forgetTexts() {
	d.texts = d.texts[:0]
	d.indexOf = map[string]int32{}
}

func (d *dictionary) index(text string) int32 {
	guess := &d.guesses[slotOf(text)]
	if isRight := int(*guess) < len(d.texts) && d.texts[*guess] == text; !isRight {
		*guess = d.lookUp(text)
	}
	return *guess
}

// lookUp adds the text if it is new.
func (d *dictionary) lookUp(text string) int32 {
	index, known := d.indexOf[text]
	if !known {
		index = int32(len(d.texts))
		d.indexOf[text] = index
		d.texts = append(d.texts, text)
	}
	return index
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
