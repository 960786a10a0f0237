package trace

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"sync"
)

// PayloadKind says which field of a Payload holds it.
type PayloadKind uint8

// The kinds of payload.
const (
	NoPayload PayloadKind = iota
	IntPayload
	FloatPayload
)

// Payload is a number that the program attached to a range or a mark. As in the export, an unsigned one of 2^63 or
// more is negative.
type Payload struct {
	Kind  PayloadKind
	Int   int64
	Float float64
}

// Annotation is what the program said of a range or a mark beside its name.
type Annotation struct {
	Payload Payload
	// Category is 0 for none. CategoryName is "" unless the program gave it one.
	Category     int64
	CategoryName string
}

// RangeAnnotation is that of the range with an index.
type RangeAnnotation struct {
	Range int32
	Annotation
}

// Mark is an instant that the program named through NVTX.
type Mark struct {
	Time   int64
	Thread int32
	Label  Label
	Annotation
}

// categoryKey identifies a category: each domain numbers its own.
type categoryKey struct {
	domain domainKey
	id     int64
}

func categoryOf(r row) categoryKey { return categoryKey{domainOf(r), r[nvtxCategory].Int} }

// rawAnnotation is an Annotation whose category has no name yet.
type rawAnnotation struct {
	payload  Payload
	category categoryKey
}

func annotationOf(r row) rawAnnotation { return rawAnnotation{payloadOf(r), categoryOf(r)} }

func payloadOf(r row) Payload {
	for column := nvtxUint64; column <= nvtxFloat; column++ {
		switch value := &r[column]; {
		case value.IsNull():
		case nvtxColumns[column].real:
			return Payload{Kind: FloatPayload, Float: math.Float64frombits(uint64(value.Int))}
		default:
			return Payload{Kind: IntPayload, Int: value.Int}
		}
	}
	return Payload{}
}

type rawMark struct {
	time   int64
	thread int32
	label  rawLabel
	rawAnnotation
}

// annotatedLabel is the label of a range that has an annotation.
type annotatedLabel struct {
	label int32
	rawAnnotation
}

// nvtxExtras gathers marks and annotations while the ranges are decoded.
//
// A Range has no room for an annotation, and its index is known only once all are sorted. So until then, the Label of
// one that has an annotation is negative: it is the complement of an index in annotated, which holds the true label.
type nvtxExtras struct {
	categories definitions[categoryKey]

	lock      sync.Mutex
	marks     []rawMark
	annotated []annotatedLabel
}

// annotate returns what to put into the Label of a row's range.
func (x *nvtxExtras) annotate(label int32, r row) int32 {
	annotation := annotationOf(r)
	if annotation.payload.Kind == NoPayload && annotation.category.id == 0 {
		return label
	}
	x.lock.Lock()
	defer x.lock.Unlock()
	x.annotated = append(x.annotated, annotatedLabel{label, annotation})
	return ^int32(len(x.annotated) - 1)
}

// labelOf is where a range's true label is.
func (x *nvtxExtras) labelOf(r *Range) *int32 {
	if r.Label < 0 {
		return &x.annotated[^r.Label].label
	}
	return &r.Label
}

func (d *nvtxDecoder) noteMark(r row) {
	l := d.loader
	start := &r[nvtxStart]
	text := r[nvtxText].Text()
	if l.Parts&Marks == 0 || !l.timed(start, start, mayBeEmpty) || !l.strings.fits(text) {
		return
	}
	if l.Fold != nil {
		text = l.Fold(text)
	}
	mark := rawMark{
		time:          start.Int,
		thread:        d.threads.id(r[nvtxThread].Int, r[nvtxThread].Int),
		label:         rawLabel{domain: domainOf(r), textID: r[nvtxTextID].IntOr(noString), text: string(text)},
		rawAnnotation: annotationOf(r),
	}
	d.extras.lock.Lock()
	defer d.extras.lock.Unlock()
	d.extras.marks = append(d.extras.marks, mark)
}

func (x *nvtxExtras) wantStrings(strings *stringTable) {
	x.categories.wantStrings(strings)
	for i := range x.marks {
		strings.want(x.marks[i].label.textID)
	}
}

func (x *nvtxExtras) resolve(raw rawAnnotation, strings *stringTable) Annotation {
	name, _ := x.categories.name(raw.category, strings)
	return Annotation{Payload: raw.payload, Category: raw.category.id, CategoryName: name}
}

// finishMarks sorts by all fields, since the goroutines met the rows in no repeatable order.
func (x *nvtxExtras) finishMarks(l *loader, labels *labelNumbering, ids *numbering) {
	t := l.trace
	for i := range x.marks {
		raw := &x.marks[i]
		t.Marks = append(t.Marks, Mark{
			Time:       raw.time,
			Thread:     ids.threads[raw.thread],
			Label:      labels.resolve(&raw.label),
			Annotation: x.resolve(raw.rawAnnotation, &l.strings),
		})
	}
	slices.SortFunc(t.Marks, func(a, b Mark) int {
		return cmp.Or(
			cmp.Compare(a.Time, b.Time),
			cmp.Compare(a.Thread, b.Thread),
			cmp.Compare(a.Label.Domain, b.Label.Domain),
			cmp.Compare(a.Label.Name, b.Label.Name),
			cmp.Compare(a.Category, b.Category),
			cmp.Compare(a.Payload.Kind, b.Payload.Kind),
			cmp.Compare(a.Payload.Int, b.Payload.Int),
			cmp.Compare(a.Payload.Float, b.Payload.Float),
		)
	})
}

// finishAnnotations gives the ranges, which are in their final order, their true labels back.
func (x *nvtxExtras) finishAnnotations(l *loader) {
	if len(x.annotated) == 0 {
		return
	}
	t := l.trace
	ranges := t.RangeList()
	for i := range ranges.Len() {
		if label := ranges.At(i).Label; label < 0 {
			raw := x.annotated[^label].rawAnnotation
			t.Annotations = append(t.Annotations, RangeAnnotation{int32(i), x.resolve(raw, &l.strings)})
		}
	}
	ranges.eachStem(func(r *Range) { r.Label = *x.labelOf(r) })
}

func (t *Trace) checkMark(i int) error {
	mark := &t.Marks[i]
	if i > 0 && mark.Time < t.Marks[i-1].Time {
		return errOutOfOrder
	}
	return cmp.Or(t.checkOnThread(mark.Thread), checkSpan(mark.Time, mark.Time))
}

func (t *Trace) checkAnnotation(i int) error {
	index := t.Annotations[i].Range
	switch {
	case outside(index, t.RangeList().Len()):
		return badIndex("Range", index, "Ranges", t.RangeList().Len())
	case i > 0 && index <= t.Annotations[i-1].Range:
		return errors.New("has no later Range than the one in front of it; sort them by Range")
	}
	return nil
}
