package idle

import (
	"cmp"
	"slices"

	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/trace"
)

// places is idle time by where the program was.
type places map[*trace.Label]*Causes

func (p places) at(label *trace.Label) *Causes {
	if p[label] == nil {
		p[label] = new(Causes)
	}
	return p[label]
}

// rankPlaces adds up the places of all walks, the most idle first.
func rankPlaces(walks []*gapWalk) []Place {
	all := places{}
	for _, w := range walks {
		for label, causes := range w.places {
			all.at(label).Add(causes)
		}
	}
	var ranked []Place
	for label, causes := range all {
		ranked = append(ranked, Place{label, *causes})
	}
	slices.SortFunc(ranked, comparePlaces)
	return ranked
}

// comparePlaces puts the most idle first. Of equals, the time in no range comes last.
func comparePlaces(a, b Place) int {
	last := &trace.Label{Domain: "\xff"}
	x := cmp.Or(a.Range, last)
	y := cmp.Or(b.Range, last)
	return cmp.Or(
		cmp.Compare(b.Causes.Sum(), a.Causes.Sum()),
		cmp.Compare(x.Domain, y.Domain),
		cmp.Compare(x.Name, y.Name),
	)
}

// locate divides a gap by where the program was, and returns the range with most of it.
func (w *gapWalk) locate(gap interval.Span, launch int32) *trace.Label {
	w.shares.reset()
	w.divide(gap, launch, func(part interval.Span, owner int32) {
		label := w.model.Label(owner)
		w.shares.add(label, part.Len())
		if w.options.ByRange {
			w.blamer.blame(part, launch, w.places.at(label), nil)
		}
	})
	return w.shares.largest()
}

// shares divides one gap among ranges. Its memory serves gap after gap.
type shares struct {
	list []share
	// position is never cleared, so an entry counts only if it still points at its own label.
	position map[*trace.Label]int
}

type share struct {
	label *trace.Label
	ns    int64
}

func newShares() shares { return shares{position: map[*trace.Label]int{}} }

func (s *shares) reset() { s.list = s.list[:0] }

func (s *shares) add(label *trace.Label, ns int64) {
	if i := s.position[label]; i < len(s.list) && s.list[i].label == label {
		s.list[i].ns += ns
		return
	}
	s.position[label] = len(s.list)
	s.list = append(s.list, share{label, ns})
}

// largest is the range with most of the gap; of equals, the earliest.
func (s *shares) largest() *trace.Label {
	most := s.list[0]
	for _, other := range s.list[1:] {
		if other.ns > most.ns {
			most = other
		}
	}
	return most.label
}
