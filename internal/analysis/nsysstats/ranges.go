package nsysstats

import (
	"github.com/nsysq/nsysq/internal/base/huge"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/trace"
)

// The styles of range.
const (
	PushPop  = "PushPop"
	StartEnd = "StartEnd"
)

// Style is that of a range.
func Style(r *trace.Range) string {
	if r.StartEnd() {
		return StartEnd
	}
	return PushPop
}

// RangeName reads "domain:name", or ":name".
func RangeName(l trace.Label) string { return l.Domain + ":" + l.Name }

// Ranges sums the ranges' durations by name and style. Unless only is "", it takes those of that style alone.
func Ranges(m *model.Model, only string) []Sum {
	s := newRangeSummary(m)
	for i := range m.Ranges {
		if r := &m.Ranges[i]; only == "" || Style(r) == only {
			s.add(s.row(r), r.End-r.Start)
		}
	}
	return s.finish()
}

// rangeSummary has a row for each name and style. Names are not folded here, so there can be millions.
type rangeSummary struct {
	summary
	model *model.Model
	// pushPop and startEnd give each name's row, or model.None.
	pushPop, startEnd []int32
}

func newRangeSummary(m *model.Model) *rangeSummary {
	return &rangeSummary{
		// Growing to millions of rows would copy them five times over.
		summary: summary{
			rows:   huge.Make[Sum](0, min(len(m.Names), len(m.Ranges))),
			values: huge.Make[int64](0, len(m.Ranges)),
			rowOf:  huge.Make[int32](0, len(m.Ranges)),
		},
		model:    m,
		pushPop:  model.Filled(len(m.Names), int32(model.None)),
		startEnd: model.Filled(len(m.Names), int32(model.None)),
	}
}

// row is the position of a range's row, which it adds if it is new.
func (s *rangeSummary) row(r *trace.Range) int {
	rowOf := s.pushPop
	if r.StartEnd() {
		rowOf = s.startEnd
	}
	name := s.model.NameID(r)
	if rowOf[name] == model.None {
		key := Key{Name: RangeName(s.model.Names[name]), Style: Style(r)}
		rowOf[name] = int32(s.addRow(key))
	}
	return int(rowOf[name])
}
