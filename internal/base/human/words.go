package human

import "strings"

// Plural counts a noun: "1 gap", "2 launches".
func Plural[N int | int64](n N, noun string) string {
	switch {
	case n == 1:
	case strings.HasSuffix(noun, "ch") || strings.HasSuffix(noun, "s"):
		noun += "es"
	case strings.HasSuffix(noun, "py"):
		noun = strings.TrimSuffix(noun, "y") + "ies"
	default:
		noun += "s"
	}
	return Count(n) + " " + noun
}

// List joins words for a sentence, and counts those past the first few.
func List(words []string, most int) string {
	if len(words) > most {
		words = append(words[:most:most], Count(len(words)-most)+" more")
	}
	if len(words) < 2 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:len(words)-1], ", ") + " and " + words[len(words)-1]
}

// Clip shortens a name that is quoted in a sentence. It keeps both ends, since long names often differ only in one.
func Clip(name string) string {
	const (
		longest = 60
		head    = 36
		tail    = longest - head - 1 // one is the ellipsis
	)
	runes := []rune(name)
	if len(runes) <= longest {
		return name
	}
	return string(runes[:head]) + "…" + string(runes[len(runes)-tail:])
}
