package paper

import (
	"regexp"
	"slices"

	"github.com/nsysq/nsysq/internal/diag"
)

// advisesFlag finds a flag past the first clause of a note, which is where its advice stands.
var advisesFlag = regexp.MustCompile(`[;,.] [^.]*--[a-z]`)

// Advice is the notes for the reader of `nsysq paper`, which takes none of the flags that they advise.
func (b *Build) Advice() diag.List {
	if !slices.ContainsFunc(b.Notes.Texts(), advisesFlag.MatchString) {
		return b.Notes
	}
	notes := slices.Clone(b.Notes)
	notes.Addf(diag.Method, "A flag that is named above goes into that output's flags in the manifest.")
	return notes
}
