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
	if plainWord.MatchString(path) {
		return path
	}
	return "'" + strings.ReplaceAll(path, "'", `'\''`) + "'"
}
