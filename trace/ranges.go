package trace

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/nsysq/nsysq/internal/base/huge"
)

// rangeFamily is the NVTX ranges, and what else their table holds.
type rangeFamily struct {
	source *source
	labels labelSet
	extras nvtxExtras

	// packed is the room that was reserved for ranges that are to be packed.
	packed []packedRange
	// hasOpen is set if some row may have no end.
	hasOpen bool
}

func (*rangeFamily) part() Parts { return always }

func (f *rangeFamily) plan(l *loader) (err error) {
	f.source, err = l.plan("NVTX_EVENTS", nvtxColumns)
	return err
}

// packsRanges is false without a fold, since every range may then have a name, and so a stem, of its own.
func (l *loader) packsRanges() bool { return l.PackRanges && l.Fold != nil }

func (f *rangeFamily) reserve(l *loader) {
	rows := f.source.maxRows()
	if l.packsRanges() {
		f.packed = huge.Make[packedRange](rows, rows)
	} else {
		l.trace.Ranges = huge.Make[Range](rows, rows)
	}
	if l.Fold == nil { // every range may have a name of its own
		f.labels.pool.mostKeys = rows
	}
}

func (f *rangeFamily) read(l *loader) (err error) {
	newDecoder := func() decoder[Range] { return newNVTXDecoder(l, &f.labels, &f.extras) }
	switch {
	case l.window != nil:
		err = l.window.keepRanges(l, f.source, newDecoder)
	case l.packsRanges():
		err = f.readPacked(l)
	default:
		l.trace.Ranges, err = collectInto(l.trace.Ranges, l, f.source, newDecoder)
	}
	f.extras.wantStrings(&l.strings)
	f.labels.wantStrings(&l.strings)
	l.nvtxThreadNames.wantStrings(&l.strings)
	return err
}

func (f *rangeFamily) readPacked(l *loader) error {
	var stems pool[Range]
	packed, err := collectInto(f.packed, l, f.source, func() decoder[packedRange] {
		return &packer{ranges: newNVTXDecoder(l, &f.labels, &f.extras), stems: newCache(&stems)}
	})
	l.trace.PackedRanges = &RangeList{packed: packed, stems: stems.keys}
	return err
}

// packer packs what an nvtxDecoder decodes. That has a fold, and so gives each label at once.
type packer struct {
	ranges *nvtxDecoder
	stems  *cache[Range]
	whole  Range // the latest; a local would be allocated for each row
}

//nolint:unused // The linter does not see calls through a generic interface.
func (p *packer) decode(r row, into *packedRange) bool {
	whole := &p.whole
	if !p.ranges.decode(r, whole) {
		return false
	}
	stem := stemOf(*whole)
	into.start = uint32(whole.Start)
	into.end = uint32(whole.End)
	into.stem = p.stems.id(stem, int64(stem.Label)+int64(stem.bits)<<32)
	return true
}

// finish leaves the sorting to connect if some ranges are open, because their ends are part of the order.
func (f *rangeFamily) finish(l *loader, ids *numbering) {
	t := l.trace
	ranges := t.RangeList()
	labels := newLabelNumbering(l, &f.labels)
	ranges.eachStem(func(r *Range) {
		label := f.extras.labelOf(r)
		*label = labels.index(*label)
		r.bits = rangeBits(ids.threads[r.Thread()], r.bits&rangeFlagMask)
		if !sane(r.End) { // a stem has only the high bits of openEnd
			f.hasOpen = true
		}
	})
	t.Labels = labels.labels
	t.Suffixed = labels.suffixed()
	f.extras.finishMarks(l, labels, ids)
	if !f.hasOpen {
		ranges.sort()
	}
}

func (f *rangeFamily) connect(l *loader, _ *numbering) {
	if f.hasOpen {
		endOpenRanges(l)
	}
	f.extras.finishAnnotations(l)
}

// endOpenRanges ends them at the latest time of any op, call or range.
func endOpenRanges(l *loader) {
	t := l.trace
	ranges := t.RangeList()
	latest := int64(math.MinInt64)
	if l.window != nil {
		latest = l.window.latest
	}
	var open []int
	for i := range ranges.Len() {
		r := ranges.At(i)
		if r.End == openEnd {
			open = append(open, i)
			r.End = r.Start
		}
		latest = max(latest, r.End)
	}
	for i := range t.Ops {
		latest = max(latest, t.Ops[i].End)
	}
	for i := range t.Calls {
		latest = max(latest, t.Calls[i].End)
	}
	for _, i := range open {
		r := ranges.At(i)
		r.End = latest
		r.bits |= rangeUnclosed
		ranges.set(i, r)
	}
	ranges.sort()
}

func (*rangeFamily) check(t *Trace) error {
	if err := t.checkSuffixed(); err != nil {
		return err
	}
	ranges := t.RangeList()
	return cmp.Or(
		checkEach("Ranges", ranges.Len(), func(i int) error { return t.checkRange(ranges, i) }),
		checkEach("Marks", len(t.Marks), t.checkMark),
		checkEach("Annotations", len(t.Annotations), t.checkAnnotation),
	)
}

func (t *Trace) checkRange(ranges *RangeList, i int) error {
	r := ranges.At(i)
	switch {
	case outside(r.Thread(), len(t.Threads)):
		return fmt.Errorf("has Thread %d, but len(Threads) is %d; add the thread", r.Thread(), len(t.Threads))
	case outside(r.Label, len(t.Labels)):
		return badIndex("Label", r.Label, "Labels", len(t.Labels))
	case i > 0 && outermostFirst(r, ranges.At(i-1)):
		return errors.New("belongs before the one in front of it; sort them by start, then the later end first")
	}
	return checkSpan(r.Start, r.End)
}
