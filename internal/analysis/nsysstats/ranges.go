package nsysstats

import (
	"strings"

	"github.com/nsysq/nsysq/internal/base/huge"
	"github.com/nsysq/nsysq/internal/base/order"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/trace"
)

// The styles of range.
const (
	PushPop  = "PushPop"
	StartEnd = "StartEnd"
)

// Style is that of a range.
func Style(r trace.Range) string { return styleOf(r.StartEnd()) }

func styleOf(startEnd bool) string {
	if startEnd {
		return StartEnd
	}
	return PushPop
}

const afterDomain = ":"

// RangeName reads "domain:name", or ":name".
func RangeName(l trace.Label) string { return l.Domain + afterDomain + l.Name }

// Ranges sums the ranges' durations by name and style. Unless only is "", it takes those of that style alone.
func Ranges(m *model.Model, only string) *Sums {
	s := newRangeSummary(m)
	for i := range m.Ranges.Len() {
		if r := m.Ranges.At(i); only == "" || Style(r) == only {
			s.add(s.row(r), r.End-r.Start)
		}
	}
	return s.sums(len(s.rows), s)
}

// rangeSummary has a row for each name and style. Names are not folded here, so there can be millions.
type rangeSummary struct {
	summary
	model *model.Model
	rows  []styledName
	// pushPop and startEnd give each name's row, or model.None.
	pushPop, startEnd []int32
}

// styledName is what a row of ranges stands for.
type styledName struct {
	name     int32
	startEnd bool
}

func newRangeSummary(m *model.Model) *rangeSummary {
	return &rangeSummary{
		// Growing to millions of items would copy them five times over.
		summary: summary{
			values: huge.Make[int64](0, m.Ranges.Len()),
			rowOf:  huge.Make[int32](0, m.Ranges.Len()),
		},
		rows:     huge.Make[styledName](0, min(len(m.Names), m.Ranges.Len())),
		model:    m,
		pushPop:  model.Filled(len(m.Names), int32(model.None)),
		startEnd: model.Filled(len(m.Names), int32(model.None)),
	}
}

// row is the position of a range's row, which it adds if it is new.
func (s *rangeSummary) row(r trace.Range) int {
	rowOf := s.pushPop
	if r.StartEnd() {
		rowOf = s.startEnd
	}
	name := s.model.NameID(r)
	if rowOf[name] == model.None {
		rowOf[name] = int32(len(s.rows))
		s.rows = append(s.rows, styledName{name: name, startEnd: r.StartEnd()})
	}
	return int(rowOf[name])
}

// describe sets the rows' names and styles. The names are parts of one string, which spares millions of allocations.
func (s *rangeSummary) describe(rows []int32, sums []Sum) {
	labels := make([]trace.Label, len(rows))
	size := 0
	for i, row := range rows {
		labels[i] = s.model.Names[s.rows[row].name]
		sums[i].Style = styleOf(s.rows[row].startEnd)
		size += len(labels[i].Domain) + len(afterDomain) + len(labels[i].Name)
	}
	var names strings.Builder
	names.Grow(size)
	for i, label := range labels {
		start := names.Len()
		names.WriteString(label.Domain)
		names.WriteString(afterDomain)
		names.WriteString(label.Name)
		sums[i].Name = names.String()[start:]
	}
}

// rangeKey is a row's Key before its domain and name are joined.
type rangeKey struct {
	trace.Label
	startEnd bool
	// initial is not compared. Reading it fetches many names at once, where the sort would wait for each.
	initial byte
}

func (s *rangeSummary) sortByKey(rows []int32) {
	keyOf := func(row *int32) rangeKey {
		key := rangeKey{Label: s.model.Names[s.rows[*row].name], startEnd: s.rows[*row].startEnd}
		if key.Name != "" {
			key.initial = key.Name[0]
		}
		return key
	}
	order.ByKey(rows, keyOf, func(a, b *rangeKey) bool {
		if byName := compareRangeNames(a.Label, b.Label); byName != 0 {
			return byName < 0
		}
		return styleOf(a.startEnd) < styleOf(b.startEnd)
	})
}

// compareRangeNames goes by RangeName, but seldom has to make that.
func compareRangeNames(a, b trace.Label) int {
	if a.Domain == b.Domain {
		return strings.Compare(a.Name, b.Name)
	}
	startOfA := a.Domain + afterDomain
	startOfB := b.Domain + afterDomain
	if strings.HasPrefix(startOfA, startOfB) || strings.HasPrefix(startOfB, startOfA) { // a domain has a colon
		return strings.Compare(RangeName(a), RangeName(b))
	}
	return strings.Compare(startOfA, startOfB)
}
