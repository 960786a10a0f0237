package render

import (
	"fmt"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// latexSymbols use only fonts that every LaTeX has as outlines. The braces break ligatures and optional arguments.
var latexSymbols = map[rune]string{
	'\\':     `\ensuremath{\backslash}`,
	'{':      `\ensuremath{\{}`,
	'}':      `\ensuremath{\}}`,
	'#':      `\#`,
	'$':      `{\char36}`,
	'%':      `\%`,
	'&':      `\&`,
	'_':      `\_`,
	'~':      `\ensuremath{\sim}`,
	'^':      `\^{}`,
	'<':      `\ensuremath{<}`,
	'>':      `\ensuremath{>}`,
	'|':      `\ensuremath{|}`,
	'"':      `\texttt{"}`,
	'`':      "{}`{}",
	'[':      `{[}`,
	']':      `{]}`,
	'*':      `{*}`,
	'µ':      `\ensuremath{\mu}`,
	'μ':      `\ensuremath{\mu}`,
	'×':      `\ensuremath{\times}`,
	'…':      `\ldots{}`,
	'±':      `\ensuremath{\pm}`,
	'→':      `\ensuremath{\rightarrow}`,
	'·':      `\ensuremath{\cdot}`,
	'–':      `--{}`,
	'—':      `---{}`,
	'ß':      `\ss{}`,
	'ø':      `\o{}`,
	'Ø':      `\O{}`,
	'æ':      `\ae{}`,
	'Æ':      `\AE{}`,
	'ł':      `\l{}`,
	'Ł':      `\L{}`,
	'α':      `\ensuremath{\alpha}`,
	'β':      `\ensuremath{\beta}`,
	'“':      "{}``",
	'”':      `''{}`,
	'’':      `'{}`,
	'\u00a0': `~`,
}

// latexAccents are the commands for combining characters.
var latexAccents = map[rune]string{
	'\u0300': "`", // grave
	'\u0301': "'", // acute
	'\u0302': "^", // circumflex
	'\u0303': "~", // tilde
	'\u0308': `"`, // diaeresis
	'\u030a': "r", // ring
	'\u030c': "v", // caron
	'\u0327': "c", // cedilla
}

// LaTeX escapes text for plain pdflatex. A character that it has no glyph for is shown by its code point.
func LaTeX(text string) string {
	var b strings.Builder
	runes := []rune(norm.NFC.String(Escape(text)))
	for i, r := range runes {
		b.WriteString(latexRune(r))
		doubled := i+1 < len(runes) && runes[i+1] == r
		if doubled && (r == '-' || r == '\'') { // the pair would become a dash or a quotation mark
			b.WriteString("{}")
		}
	}
	return b.String()
}

func latexRune(r rune) string {
	if symbol, ok := latexSymbols[r]; ok {
		return symbol
	}
	if r < unicode.MaxASCII {
		return string(r)
	}
	if letter, ok := latexAccented(r); ok {
		return letter
	}
	return fmt.Sprintf("{[U+%04X]}", r)
}

// latexAccented writes r if it is an ASCII letter with one of latexAccents.
func latexAccented(r rune) (text string, ok bool) {
	parts := []rune(norm.NFD.String(string(r)))
	if len(parts) != 2 || parts[0] >= unicode.MaxASCII || !unicode.IsLetter(parts[0]) {
		return "", false
	}
	accent, ok := latexAccents[parts[1]]
	if !ok {
		return "", false
	}
	letter := string(parts[0])
	if letter == "i" {
		letter = `\i` // the accent takes the place of the dot
	}
	return fmt.Sprintf(`\%s{%s}`, accent, letter), true
}

// LaTeXNumber writes a formatted number with a true minus sign.
func LaTeXNumber(text string) string {
	if rest, negative := strings.CutPrefix(text, "-"); negative {
		return `\ensuremath{-}` + LaTeX(rest)
	}
	return LaTeX(text)
}
