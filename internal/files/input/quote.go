package input

import (
	"regexp"
	"strings"
)

var plainWord = regexp.MustCompile(`^[\w./:=@%+,-]+$`)

// ShellQuote makes a path one word of a POSIX shell command.
func ShellQuote(path string) string {
	if strings.HasPrefix(path, "-") {
		path = "./" + path
	}
	return ShellWord(path)
}

// ShellWord makes any text one word of such a command.
func ShellWord(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
