package classes

import (
	"regexp"
	"regexp/syntax"
	"strings"
)

// pattern matches what any of its alternatives does.
type pattern []alternative

type alternative struct {
	*regexp.Regexp
	// literal is in every match. Names run to thousands of characters, and looking for this first spares nearly all
	// runs of the expression (see BenchmarkRead).
	literal string
}

func anyOf(expressions ...string) pattern {
	var p pattern
	for _, expression := range expressions {
		p = append(p, alternative{regexp.MustCompile(expression), longestLiteral(expression)})
	}
	return p
}

// longestLiteral is "cudnn_" for `[sh]\d*cudnn_`, and "" for `a|b`.
func longestLiteral(expression string) string {
	parsed, err := syntax.Parse(expression, syntax.Perl)
	if err != nil {
		return ""
	}
	parts := []*syntax.Regexp{parsed}
	if parsed.Op == syntax.OpConcat {
		parts = parsed.Sub
	}
	var longest []rune
	for _, part := range parts {
		if part.Op == syntax.OpLiteral && part.Flags&syntax.FoldCase == 0 && len(part.Rune) > len(longest) {
			longest = part.Rune
		}
	}
	return string(longest)
}

// find gives what the first alternative that matches has matched.
func (p pattern) find(text string) (match string, found bool) {
	for _, a := range p {
		if !strings.Contains(text, a.literal) {
			continue
		}
		if at := a.FindStringIndex(text); at != nil {
			return text[at[0]:at[1]], true
		}
	}
	return "", false
}

func (p pattern) matches(text string) bool {
	_, found := p.find(text)
	return found
}
