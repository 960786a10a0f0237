package symbol

import (
	"regexp"
	"strings"
)

// Names are too irregular to parse: demanglers differ, and lambdas bring signatures along. So they are read as words.

var (
	// noise says nothing of a kernel: the casts in front of numbers, and the signature of a lambda's call operator.
	noise = regexp.MustCompile(`\((?:bool|int|long|unsigned|char|short)[a-z ]*\)(-?\d)|operator ?\(\)(?:\(\))?|` +
		`<unnamed>|\(anonymous namespace\)`)
	lambdaNumber = regexp.MustCompile(`\(instance (\d+)\)`)
	// A word is followed by "::" if it is a namespace.
	wordPattern = regexp.MustCompile(`(#?[\pL\pN_$]+)(::)?`)
)

// tidy drops the noise, and writes the third lambda of a function as "#3".
func tidy(full string) string {
	return lambdaNumber.ReplaceAllString(noise.ReplaceAllString(full, "$1"), "#$1")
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
	for _, match := range wordPattern.FindAllStringSubmatch(arguments, -1) {
		isFunction := strings.Contains(arguments, match[0]+"[lambda") || strings.Contains(arguments, match[0]+"{lambda")
		if match[2] == "" || isFunction {
			words = append(words, match[1])
		}
	}
	return words
}

// allWords has those of the namespaces and parameters too.
func allWords(full string) []string {
	var words []string
	for _, match := range wordPattern.FindAllStringSubmatch(tidy(full), -1) {
		words = append(words, match[1])
	}
	return words
}

func isNumber(word string) bool { return strings.ContainsAny(word[:1], "#0123456789") }
