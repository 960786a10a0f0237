package lines

import (
	"regexp"
	"strconv"
	"strings"
)

// Place is a line of a file, or else a function. The zero value is nowhere known.
type Place struct {
	File     string
	Line     int
	Function string
}

func (p Place) String() string {
	if p.File != "" {
		return p.File + ":" + strconv.Itoa(p.Line)
	}
	return p.Function
}

const (
	// pathPattern may begin with a Windows drive, and stops at what would quote or follow a path.
	pathPattern      = `(?:\b[a-z]:)?[^\s:()\[\]<>"'=,@]+`
	extensionPattern = `(?:pyx?|ipynb|cuh?|c|cc|cpp|cxx|h|hpp|hxx|inl|f|f90|cuf|jl|rs|go|java|cs|m|r)`
)

var fileAndLine = regexp.MustCompile(`(?i)(` + pathPattern + `\.` + extensionPattern + `):(\d{1,9})\b`)

// InName finds "file:line" in a range's name.
func InName(name string) Place {
	if !strings.Contains(name, ".") { // most names, which are spared the regular expression
		return Place{}
	}
	match := fileAndLine.FindStringSubmatch(name)
	if match == nil {
		return Place{}
	}
	line, _ := strconv.Atoi(match[2]) // nine digits fit
	return Place{File: match[1], Line: line}
}
