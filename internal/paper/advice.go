package paper

import (
	"regexp"
	"slices"
)

// advisesFlag finds a flag past the first clause of a note, which is where its advice stands.
var advisesFlag = regexp.MustCompile(`[;,.] [^.]*--[a-z]`)

// Advice is the notes for the reader of `nsysq paper`, which takes none of the flags that they advise.
func (b *Build) Advice() []string {
	if !slices.ContainsFunc(b.Notes, advisesFlag.MatchString) {
		return b.Notes
	}
	return append(slices.Clone(b.Notes), "A flag that is named above goes into that output's flags in the manifest.")
}
