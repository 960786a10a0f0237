package trace

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/nsysq/nsysq/internal/base/huge"
	"github.com/nsysq/nsysq/internal/base/order"
)

// rangeFamily is the NVTX ranges, and what else their table holds.
type rangeFamily struct {
	source *source
	labels labelSet
	extras nvtxExtras

	open   []int // the ranges whose rows have no end
	latest int64 // the last time of any range
}

func (*rangeFamily) part() Parts { return always }

func (f *rangeFamily) plan(l *loader) (err error) {
	f.source, err = l.plan("NVTX_EVENTS", nvtxColumns)
	return err
}

func (f *rangeFamily) reserve(l *loader) {
	rows := f.source.maxRows()
	l.trace.Ranges = huge.Make[Range](rows, rows)
	if l.Fold == nil { // every range may have a name of its own
		f.labels.pool.mostKeys = rows
	}
}

func (f *rangeFamily) read(l *loader) (err error) {
	newDecoder := func() decoder[Range] { return newNVTXDecoder(l, &f.labels, &f.extras) }
	if l.window != nil {
		err = l.window.keepRanges(l, f.source, newDecoder)
	} else {
		l.trace.Ranges, err = collectInto(l.trace.Ranges, l, f.source, newDecoder)
	}
	f.extras.wantStrings(&l.strings)
	f.labels.wantStrings(&l.strings)
	l.nvtxThreadNames.wantStrings(&l.strings)
	return err
}

// finish does all it can in one pass, since ranges are most of a trace's memory. If some are open, it leaves the
// sorting to connect, because their ends are part of the order.
func (f *rangeFamily) finish(l *loader, ids *numbering) {
	t := l.trace
	labels := newLabelNumbering(l, &f.labels)
	latest := int64(math.MinInt64)
	sorted := true
	for i := range t.Ranges {
		r := &t.Ranges[i]
		label := f.extras.labelOf(r)
		*label = labels.index(*label)
		r.bits = rangeBits(ids.threads[r.Thread()], r.bits&rangeFlagMask)
		if r.End == openEnd {
			f.open = append(f.open, i)
			r.End = r.Start
		} else if slices.Contains(l.metadata.captureEnds, r.End) { // the exporter closed it, not the program
			r.bits |= rangeUnclosed
		}
		latest = max(latest, r.End)
		if sorted && i > 0 && outermostFirst(r, &t.Ranges[i-1]) {
			sorted = false
		}
	}
	f.latest = latest
	if l.window != nil {
		f.latest = max(latest, l.window.latest)
	}
	t.Labels = labels.labels
	t.Suffixed = labels.suffixed()
	f.extras.finishMarks(l, labels, ids)
	if !sorted && len(f.open) == 0 {
		order.Stable(t.Ranges, outermostFirst)
	}
}

func (f *rangeFamily) connect(l *loader, _ *numbering) {
	if len(f.open) > 0 {
		f.endOpen(l.trace)
	}
	f.extras.finishAnnotations(l)
}

// endOpen ends the open ranges at the latest time of any op, call or range.
func (f *rangeFamily) endOpen(t *Trace) {
	latest := f.latest
	for i := range t.Ops {
		latest = max(latest, t.Ops[i].End)
	}
	for i := range t.Calls {
		latest = max(latest, t.Calls[i].End)
	}
	for _, i := range f.open {
		t.Ranges[i].End = latest
		t.Ranges[i].bits |= rangeUnclosed
	}
	order.Stable(t.Ranges, outermostFirst)
}

func outermostFirst(a, b *Range) bool {
	return a.Start < b.Start || a.Start == b.Start && a.End > b.End
}

func (*rangeFamily) check(t *Trace) error {
	if err := t.checkSuffixed(); err != nil {
		return err
	}
	return cmp.Or(
		checkEach("Ranges", len(t.Ranges), t.checkRange),
		checkEach("Marks", len(t.Marks), t.checkMark),
		checkEach("Annotations", len(t.Annotations), t.checkAnnotation),
	)
}

func (t *Trace) checkRange(i int) error {
	r := &t.Ranges[i]
	switch {
	case outside(r.Thread(), len(t.Threads)):
		return fmt.Errorf("has Thread %d, but len(Threads) is %d; add the thread", r.Thread(), len(t.Threads))
	case outside(r.Label, len(t.Labels)):
		return badIndex("Label", r.Label, "Labels", len(t.Labels))
	case i > 0 && outermostFirst(r, &t.Ranges[i-1]):
		return errors.New("belongs before the one in front of it; sort them by start, then the later end first")
	}
	return checkSpan(r.Start, r.End)
}
