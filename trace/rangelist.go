package trace

import (
	"math"
	"slices"

	"github.com/nsysq/nsysq/internal/base/huge"
	"github.com/nsysq/nsysq/internal/base/order"
)

// RangeList is a list of ranges that may be packed, and then takes half the memory of a slice.
//
// Ranges that lie near each other differ in little but the low digits of their times. So a packed range keeps only
// those, and shares all else with others, as their stem. With two decimal digits in place of 32 bits:
//
//	range                  start   end   stem
//	mm     1207 to 1215       07    15      0      stem 0:  mm     1200 to 1200
//	relu   1220 to 1231       20    31      1      stem 1:  relu   1200 to 1200
//	mm     1260 to 1268       60    68      0
//	mm     1295 to 1303       95    03      2      stem 2:  mm     1200 to 1300
//
// Any range can be packed, and exactly. 32 bits are 4.3 seconds, so millions of ranges have some thousand stems.
type RangeList struct {
	// plain has the ranges, unless packed has.
	plain  []Range
	packed []packedRange
	stems  []Range
}

type packedRange struct {
	start, end uint32
	stem       int32
}

// NewRangeList makes a list that is not packed. It shares the slice.
func NewRangeList(ranges []Range) *RangeList { return &RangeList{plain: ranges} }

// RangeList is the ranges in the order of Ranges, whether or not [Options.PackRanges] has left that empty.
func (t *Trace) RangeList() *RangeList {
	if t.PackedRanges != nil {
		return t.PackedRanges
	}
	return NewRangeList(t.Ranges)
}

// Len is the number of ranges.
func (l *RangeList) Len() int { return len(l.plain) + len(l.packed) }

// At is the range with that index.
func (l *RangeList) At(index int) Range {
	if l.packed == nil {
		return l.plain[index]
	}
	return l.unpack(l.packed[index])
}

// Stems is for a quick look at what labels, threads and flags occur: each range has a stem with the same. A stem's
// times mean nothing. After Select, some stems may have no range. Do not change them.
func (l *RangeList) Stems() []Range {
	if l.packed == nil {
		return l.plain
	}
	return l.stems
}

// Slice is all the ranges. It is a new slice only if they are packed.
func (l *RangeList) Slice() []Range {
	if l.packed == nil {
		return l.plain
	}
	ranges := make([]Range, len(l.packed))
	for i := range ranges {
		ranges[i] = l.At(i)
	}
	return ranges
}

// Select makes a list of the ranges that keep accepts, which is packed if this one is. It calls keep for each range
// in order, with a copy that keep may change. The list is not sorted again.
func (l *RangeList) Select(keep func(index int, r *Range) bool) *RangeList {
	kept := &RangeList{plain: huge.Make[Range](0, len(l.plain)), stems: slices.Clone(l.stems)}
	if l.packed != nil {
		kept.packed = huge.Make[packedRange](0, len(l.packed))
	}
	var r Range // outside the loop, or each copy would be allocated
	for i := range l.Len() {
		r = l.At(i)
		switch {
		case !keep(i, &r):
		case l.packed == nil:
			kept.plain = append(kept.plain, r)
		default:
			kept.packed = append(kept.packed, kept.repack(r, l.packed[i].stem))
		}
	}
	return kept
}

func (l *RangeList) unpack(p packedRange) Range {
	r := l.stems[p.stem]
	r.Start |= int64(p.start)
	r.End |= int64(p.end)
	return r
}

// stemOf is a range without the low bits of its times.
func stemOf(r Range) Range {
	r.Start &^= math.MaxUint32
	r.End &^= math.MaxUint32
	return r
}

// repack packs a range that had a stem. If that no longer fits, the range gets one of its own.
func (l *RangeList) repack(r Range, stem int32) packedRange {
	if own := stemOf(r); own != l.stems[stem] {
		stem = int32(len(l.stems))
		l.stems = append(l.stems, own)
	}
	return packedRange{start: uint32(r.Start), end: uint32(r.End), stem: stem}
}

func (l *RangeList) set(index int, r Range) {
	if l.packed == nil {
		l.plain[index] = r
		return
	}
	l.packed[index] = l.repack(r, l.packed[index].stem)
}

// eachStem lets visit change the labels and bits of all ranges. It gets each stem once, in the order of their first
// ranges. A range that is not packed is its own stem.
func (l *RangeList) eachStem(visit func(stem *Range)) {
	for i := range l.plain {
		visit(&l.plain[i])
	}
	visited := make([]bool, len(l.stems))
	for _, p := range l.packed {
		if !visited[p.stem] {
			visited[p.stem] = true
			visit(&l.stems[p.stem])
		}
	}
}

// sort brings the ranges into the order of Trace.Ranges.
func (l *RangeList) sort() {
	if l.isSorted() { // as is usual, and quicker to see than to sort
		return
	}
	order.Stable(l.plain, func(a, b *Range) bool { return outermostFirst(*a, *b) })
	order.Stable(l.packed, func(a, b *packedRange) bool { return outermostFirst(l.unpack(*a), l.unpack(*b)) })
}

func (l *RangeList) isSorted() bool {
	previous := Range{Start: math.MinInt64}
	for i := range l.Len() {
		r := l.At(i)
		if outermostFirst(r, previous) {
			return false
		}
		previous = r
	}
	return true
}

func outermostFirst(a, b Range) bool {
	return a.Start < b.Start || a.Start == b.Start && a.End > b.End
}
