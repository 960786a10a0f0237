package nsysstats

import (
	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/meter"
	"github.com/nsysq/nsysq/internal/model"
)

// Projection is where a range's ops ran.
type Projection struct {
	interval.Span
	Range, Ops int32
}

// Project visits the ranges that own an op and close on their own thread.
func Project(m *model.Model, visit func(Projection)) {
	measure := meter.New(m)
	for i := range m.Ranges.Len() {
		instance := measure.Instance(i)
		if instance.Ops > 0 && !m.Ranges.At(i).ClosedElsewhere() {
			visit(Projection{Span: instance.Extent, Range: int32(i), Ops: int32(instance.Ops)})
		}
	}
}

// ProjectionTotals are for [Projections], and are added over a row's instances.
type ProjectionTotals struct{ RangeTime, Ops, Levels, Children int64 }

// Projections sums the projections by name and style.
func Projections(m *model.Model) *Sums {
	s := newRangeSummary(m)
	nesting := Nest(m)
	var totals []ProjectionTotals // per row
	Project(m, func(p Projection) {
		r := m.Ranges.At(int(p.Range))
		row := s.row(r)
		s.add(row, p.Len())
		if row == len(totals) {
			totals = append(totals, ProjectionTotals{})
		}
		sum := &totals[row]
		sum.RangeTime += r.End - r.Start
		sum.Ops += int64(p.Ops)
		sum.Levels += int64(nesting[p.Range].Level)
		sum.Children += int64(nesting[p.Range].Children)
	})
	return s.sums(len(s.rows), projectedRows{s, totals})
}

// projectedRows are those of ranges, with the totals of each.
type projectedRows struct {
	*rangeSummary
	totals []ProjectionTotals
}

func (p projectedRows) describe(rows []int32, sums []Sum) {
	p.rangeSummary.describe(rows, sums)
	for i, row := range rows {
		sums[i].ProjectionTotals = p.totals[row]
	}
}
