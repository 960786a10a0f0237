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
	notes := slices.Clone(b.Notes)
	if b.Methods != nil { // which tells of the warm-up once, where each output would again
		notes = slices.DeleteFunc(notes, func(note diag.Remark) bool { return note.Code == diag.WarmUp })
	}
	if slices.ContainsFunc(notes.Texts(), advisesFlag.MatchString) {
		notes.Addf(diag.Method, "A flag that is named above goes into that output's flags in the manifest.")
	}
	return notes
}
