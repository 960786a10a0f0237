package symbol

import (
	"iter"
	"regexp"
	"strings"
	"unicode"
)

// Names are too irregular to parse: demanglers differ, and lambdas bring signatures along. So they are read as words.

var (
	// noise says nothing of a kernel: the signature of a lambda's call operator, and a namespace without a name.
	noise = strings.NewReplacer(
		"operator ()()", "", "operator()()", "", "operator ()", "", "operator()", "",
		"<unnamed>", "", "(anonymous namespace)", "",
	)
	lambdaNumber = regexp.MustCompile(`\(instance (\d+)\)`)
)

// tidy drops the noise and a return type that is a template, and writes the third lambda of a function as "#3".
func tidy(full string) string {
	if _, function, found := strings.Cut(full, ">::type "); found && strings.HasPrefix(full, "std::enable_if<") {
		full = function
	}
	return lambdaNumber.ReplaceAllString(noise.Replace(full), "#$1")
}

// eachWord gives the words of a text, and the text after each.
func eachWord(text string) iter.Seq2[string, string] {
	isInWord := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) || strings.ContainsRune("_$#", r) }
	return func(yield func(word, rest string) bool) {
		for {
			start := strings.IndexFunc(text, isInWord)
			if start < 0 {
				return
			}
			rest := strings.TrimLeftFunc(text[start:], isInWord)
			if !yield(text[start:len(text)-len(rest)], rest) {
				return
			}
			text = rest
		}
	}
}

// Head is a name without the parameters of the kernel, or of any function in its template arguments. Those of a
// lambda stay, since they are what it works on:
//
//	void apply<4, scale(int, double)::[lambda(float) (instance 1)]>(int, T2)
//	void apply<4, scale::[lambda(float) #1]>
func Head(full string) string {
	var kept strings.Builder
	depth := 0
	ofLambda := false
	for _, r := range tidy(full) {
		if r == '(' {
			ofLambda = ofLambda || depth == 0 && strings.HasSuffix(kept.String(), "lambda")
			depth++
		}
		if depth == 0 || ofLambda {
			kept.WriteRune(r)
		}
		if r == ')' && depth > 0 {
			depth--
			ofLambda = ofLambda && depth > 0
		}
	}
	return kept.String()
}

// Arguments lists the words in a kernel's template arguments, without their namespaces.
func Arguments(full string) []string {
	_, arguments, _ := strings.Cut(Head(full), "<")
	var words []string
	for word, rest := range eachWord(arguments) {
		inner, isScope := strings.CutPrefix(rest, "::")
		isFunction := strings.HasPrefix(inner, "[lambda") || strings.HasPrefix(inner, "{lambda")
		if !isScope || isFunction {
			words = append(words, word)
		}
	}
	return words
}

// allWords has those of the namespaces and parameters too.
func allWords(full string) []string {
	var words []string
	for word := range eachWord(tidy(full)) {
		words = append(words, word)
	}
	return words
}

func isNumber(word string) bool { return strings.ContainsAny(word[:1], "#0123456789") }
