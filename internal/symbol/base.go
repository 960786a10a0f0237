package symbol

import "strings"

// Some brackets are part of a name. Control characters stand in for those while the others are cut.
var (
	hideBrackets = strings.NewReplacer(
		"(anonymous namespace)", "\x00",
		"<unnamed>", "\x00",
		"operator()", "operator\x01",
	)
	showBrackets = strings.NewReplacer("\x00", "(anonymous)", "\x01", "()")
)

// BaseName cuts the return type, template arguments and parameters from a C++ function, and keeps its namespaces.
// What does not look like one stays as it is.
func BaseName(full string) string {
	text := hideBrackets.Replace(full)
	name, balanced := outsideBrackets(text)
	if len(name) == len(text) || !balanced || name == "" {
		return full
	}
	afterReturnType := strings.LastIndex(name, " ") + 1
	return showBrackets.Replace(name[afterReturnType:])
}

// outsideBrackets is the text up to a function's parameters, without what stands in brackets.
func outsideBrackets(text string) (outside string, balanced bool) {
	var kept []rune
	depth := 0
	for _, r := range text {
		if r == '(' && depth == 0 && len(kept) > 0 {
			break
		}
		switch {
		case r == '<' || r == '(':
			depth++
		case r == '>' || r == ')':
			depth--
		case depth == 0:
			kept = append(kept, r)
		}
	}
	return strings.TrimSpace(string(kept)), depth >= 0
}
