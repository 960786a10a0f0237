package ranges

import (
	"regexp"

	"github.com/nsysq/nsysq/trace"
)

// Filter chooses the rows to list. It changes no number. The zero value keeps all.
type Filter struct {
	Name *regexp.Regexp
	// Domain is nil for any, and points at "" for the default one.
	Domain *string
}

// Keeps reports whether the filter lists a range.
func (f Filter) Keeps(label trace.Label) bool {
	if f.Domain != nil && label.Domain != *f.Domain {
		return false
	}
	return f.Name == nil || f.Name.MatchString(label.Name)
}
