package report

import (
	"strings"

	"github.com/nsysq/nsysq/internal/analysis/idle"
	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/meter"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/trace"
)

// details are what the page says of a selected event. They are a list of numbers, since a page holds many thousands;
// timeline/decode.js gives them their names back. A text is its index in the picture's Texts.
type details []int64

// absent stands for a text or a time that an event does not have.
const absent = -1

func (e *encoder) textIfAny(text string) int64 {
	if text == "" {
		return absent
	}
	return e.textID(text)
}

// rangeDetails are its start and wall time, its domain, a caveat, its GPU time (absent if unknown), the start and the
// length of its work, counted from its own start, and then the bounds of the runs of op ids that it owns.
func (e *encoder) rangeDetails(index int) details {
	r := e.Ranges.At(index)
	instance := e.meter.Instance(index)
	busy := instance.Busy
	if !e.HasOps() || instance.AllUntraced() || instance.Ops == 0 && instance.Lost > 0 {
		busy = absent
	}
	work := interval.Span{Start: r.Start, End: r.Start}
	if instance.Ops > 0 {
		work = instance.Extent
	}
	all := details{
		r.Start - e.Origin, r.End - r.Start,
		e.textIfAny(e.Label(int32(index)).Domain), e.textIfAny(e.rangeCaveat(index, instance)),
		busy, work.Start - r.Start, work.Len(),
	}
	for _, bound := range e.meter.Owned(index) {
		all = append(all, int64(bound))
	}
	return all
}

func (e *encoder) rangeCaveat(index int, instance *meter.Instance) string {
	var sentences []string
	if e.Cut(index) {
		sentences = append(sentences, "The selection cuts it, and these are the times of the selected part.")
	}
	if instance.Unclosed > 0 {
		sentences = append(sentences, "It never closed, so its end is not known.")
	}
	if instance.Lost > 0 {
		sentences = append(sentences, "Some of its launches left no record, so its GPU time is too low.")
	}
	if instance.Reach > instance.Sum() {
		sentences = append(sentences, "Its GPU time leaves out work that other threads launched meanwhile.")
	}
	return strings.Join(sentences, " ")
}

// opDetails are its full name, its bytes, its range, and then its launch call, if that is known: the name,
// how long before the op it began, and its length.
func (e *encoder) opDetails(index int) details {
	op := &e.Trace.Ops[index]
	shape := &e.Trace.Shapes[op.Shape]
	all := details{e.textIfAny(shape.FullName), shape.Bytes, e.textIfAny(e.rangeOfOp(index))}
	if op.Launch == model.None {
		return all
	}
	call := &e.Trace.Calls[op.Launch]
	return append(all, e.textID(e.Classes[call.Name].Name), op.Start-call.Start, call.End-call.Start)
}

// rangeOfOp is "" for one that was launched outside the selection.
func (e *encoder) rangeOfOp(index int) string {
	switch {
	case !e.OpSelected(index):
		return ""
	case e.Launch(index).Thread == model.None:
		return "(unknown without its launch)"
	}
	return rangeName(e.Label(e.ownerOf(index)))
}

func rangeName(label *trace.Label) string {
	if label == nil {
		return "(no range)"
	}
	return label.String()
}

// gapDetails are the call that took most of it, its range, the next op, 1 if the selection cuts it, and then each
// cause with its time.
func (e *encoder) gapDetails(gap *idle.Gap) details {
	next := &e.Trace.Ops[gap.Next]
	where := rangeName(gap.Range)
	if gap.Range == nil && !e.OpSelected(int(gap.Next)) {
		where = "(none in the selection)"
	}
	var isCut int64
	if gap.Duration < next.Start-e.Trace.Ops[gap.Previous].End {
		isCut = 1
	}
	all := details{e.textIfAny(idle.LongestCall(e.Facts, gap)), e.textID(where), e.textID(e.opNames[next.Shape]), isCut}
	for _, one := range idle.BlameOrder {
		if gap.Causes[one] > 0 {
			all = append(all, int64(one), gap.Causes[one])
		}
	}
	return all
}
