// Package diag is what nsysq says beside its numbers: warnings, notes, and the errors of a selection.
//
// A warning says that something in the export makes numbers wrong or unknown. A note says what nsysq chose or
// left out. Both are a [Remark], and code that needs to tell one from another reads its [Code], never its text.
package diag

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Remark is a warning or a note. Its JSON form is released, as that of a warning.
type Remark struct {
	Code    Code   `json:"code"`
	Message string `json:"message"`
	// Source names what the remark is about, where there are several exports or outputs.
	Source string `json:"source,omitempty"`
	// Title, if set, is what people are shown for Source.
	Title string `json:"-"`
}

// Newf makes a remark.
func Newf(code Code, format string, args ...any) Remark {
	return Remark{Code: code, Message: fmt.Sprintf(format, args...)}
}

// Text is the message, after its source if it has one.
func (r Remark) Text() string {
	if r.Source == "" {
		return r.Message
	}
	return cmp.Or(r.Title, r.Source) + ": " + r.Message
}

// Effect is a warning without its advice. Every warning says in its first sentence what happened to the numbers.
func (r Remark) Effect() string {
	first, _, _ := strings.Cut(r.Message, ". ")
	return strings.TrimSuffix(first, ".") + "."
}

// List is remarks in the order in which they are shown.
type List []Remark

// Addf appends a remark.
func (l *List) Addf(code Code, format string, args ...any) {
	*l = append(*l, Newf(code, format, args...))
}

// Add appends remarks.
func (l *List) Add(remarks ...Remark) {
	*l = append(*l, remarks...)
}

// AddNew appends those of some remarks that it does not have yet.
func (l *List) AddNew(remarks ...Remark) {
	for _, remark := range remarks {
		if !slices.Contains(*l, remark) {
			l.Add(remark)
		}
	}
}

// From is a copy in which every remark has that source.
func (l List) From(source string) List {
	marked := slices.Clone(l)
	for i := range marked {
		marked[i].Source = source
	}
	return marked
}

// Only is the remarks that have one of the codes.
func (l List) Only(codes ...Code) List {
	return slices.DeleteFunc(slices.Clone(l), func(r Remark) bool { return !slices.Contains(codes, r.Code) })
}

// Texts gives the text of each remark. It is never nil, so that JSON shows an empty list.
func (l List) Texts() []string {
	texts := make([]string, len(l))
	for i, remark := range l {
		texts[i] = remark.Text()
	}
	return texts
}
