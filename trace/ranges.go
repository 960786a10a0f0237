package trace

import (
	"fmt"
	"math"
	"slices"

	"github.com/nsysq/nsysq/internal/base/order"
)

// The NVTX event types that matter. Those ending in T are the same events with a time given by the program.
const (
	nvtxThreadName = 39
	nvtxPushPop    = 59
	nvtxStartEnd   = 60
	nvtxPushPopT   = 70
	nvtxStartEndT  = 71
	nvtxDomain     = 75
)

type domainKey struct{ process, id int64 }

// rawLabel is a Label before domains and string ids are resolved. Its text is already folded.
type rawLabel struct {
	domain domainKey // zero for the default domain
	textID int64
	text   string
}

// definition is the name that a row gives to a domain or thread.
type definition struct {
	time, textID int64
	text         string
}

const (
	openEnd        = math.MaxInt64
	shortestSuffix = len(", seq = 0")
)

func (l *loader) planRanges() func() error {
	s := l.plan("NVTX_EVENTS", "start end eventType globalTid text$ textId? domainId? endGlobalTid?")
	return func() (err error) {
		l.trace.Ranges, err = collect(l, s, l.rangeDecoder)
		return err
	}
}

func (l *loader) rangeDecoder() decoder[Range] {
	threads, registered := newCache(&l.threads), newCache(&l.labels)
	plain := &textCache{pool: &l.labels}
	var suffixed []bool
	return func(r row, into *Range) bool {
		kind, thread, text, textID := r[2].Int, r[3].Int, bytesOf(&r[4]), intOr(&r[5], noString)
		var flags uint32
		switch kind {
		case nvtxPushPop, nvtxPushPopT:
		case nvtxStartEnd, nvtxStartEndT:
			flags = rangeStartEnd
		case nvtxDomain:
			define(l, l.domains, domainKey{thread >> idBits, r[6].Int}, definition{r[0].Int, textID, string(text)})
			return false
		case nvtxThreadName:
			define(l, l.nvtxNames, thread, definition{r[0].Int, textID, string(text)})
			return false
		default:
			return false
		}
		end := r[1].Int
		if isNull(&r[1]) && !isNull(&r[0]) && sane(r[0].Int) {
			end = openEnd
		} else if !l.timed(r, 0) {
			return false
		}
		if closer := r[7].Int; closer != 0 && closer != thread {
			flags |= rangeHandedOver
		}
		if !l.fits(text) {
			return false
		}
		whole := len(text)
		if l.Fold != nil {
			text = l.Fold(text)
		}
		var label int32
		if domain := r[6].Int; domain != 0 || textID != noString {
			key := rawLabel{textID: textID, text: string(text)}
			if domain != 0 {
				key.domain = domainKey{thread >> idBits, domain}
			}
			hash := textID + key.domain.process*131 + domain<<32
			for _, c := range text {
				hash = hash*31 + int64(c)
			}
			label = registered.id(key, hash)
		} else {
			label = plain.id(text)
		}
		if whole-len(text) >= shortestSuffix && (int(label) >= len(suffixed) || !suffixed[label]) {
			suffixed = append(suffixed, make([]bool, max(int(label)+1-len(suffixed), 0))...)
			suffixed[label] = true
			l.lock.Lock()
			l.suffixed = append(l.suffixed, label)
			l.lock.Unlock()
		}
		*into = Range{r[0].Int, end, label, uint32(threads.id(thread, thread))<<rangeFlagBits | flags}
		return true
	}
}

// define keeps the latest definition, whatever the order in which rows are met.
func define[K comparable](l *loader, names map[K]definition, key K, d definition) {
	l.lock.Lock()
	defer l.lock.Unlock()
	l.wanted = append(l.wanted, d.textID)
	if old, ok := names[key]; !ok || d.time > old.time || d.time == old.time && d.text > old.text {
		names[key] = d
	}
}

func (l *loader) text(textID int64, fallback string) string {
	if text, ok := l.strings[textID]; ok {
		return text
	}
	return fallback
}

func (l *loader) resolveLabel(raw rawLabel) Label {
	label := Label{Name: raw.text}
	if text, ok := l.strings[raw.textID]; ok {
		if label.Name = text; l.Fold != nil {
			label.Name = string(l.Fold([]byte(text)))
		}
	}
	if d, ok := l.domains[raw.domain]; ok && raw.domain.id != 0 {
		label.Domain = l.text(d.textID, d.text)
	} else if raw.domain.id != 0 {
		label.Domain = fmt.Sprintf("domain %d", raw.domain.id)
	}
	return label
}

// finishRanges numbers labels by first row. It returns the ranges without an end, and the latest time of any.
func (l *loader) finishRanges(threadOf []int32, captureEnds []int64) (open []int, latest int64) {
	t := l.trace
	labelOf := make([]int32, len(l.labels.keys)) // 1 more than the final index
	t.Labels = make([]Label, 0, len(labelOf))
	qualified := map[Label]int32{}
	// Several raw labels can resolve to one. Plain texts differ already, which spares a map of millions.
	final := func(raw int32) int32 {
		label := l.resolveLabel(l.labels.keys[raw])
		if key := l.labels.keys[raw]; key.textID != noString || key.domain.id != 0 {
			if twin, ok := l.labels.ids[rawLabel{textID: noString, text: label.Name}]; ok && label.Domain == "" {
				raw = twin
			} else if known, ok := qualified[label]; ok {
				raw = known
			} else {
				qualified[label] = raw
			}
		}
		if labelOf[raw] == 0 {
			t.Labels = append(t.Labels, label)
			labelOf[raw] = int32(len(t.Labels))
		}
		return labelOf[raw]
	}
	latest = math.MinInt64
	sorted := true
	for i := range t.Ranges {
		r := &t.Ranges[i]
		if labelOf[r.Label] == 0 {
			labelOf[r.Label] = final(r.Label)
		}
		r.Label = labelOf[r.Label] - 1
		r.bits = uint32(threadOf[r.Thread()])<<rangeFlagBits | r.bits&(1<<rangeFlagBits-1)
		if r.End == openEnd {
			open, r.End = append(open, i), r.Start
		} else if slices.Contains(captureEnds, r.End) {
			r.bits |= rangeUnclosed
		}
		latest = max(latest, r.End)
		sorted = sorted && (i == 0 || !outermostFirst(r, &t.Ranges[i-1]))
	}
	t.Suffixed = make([]bool, len(t.Labels))
	for _, raw := range l.suffixed {
		t.Suffixed[labelOf[raw]-1] = true
	}
	for raw, key := range l.labels.keys {
		if label := labelOf[raw] - 1; key.textID != noString && len(l.strings[key.textID])-len(t.Labels[label].Name) >= shortestSuffix {
			t.Suffixed[label] = true
		}
	}
	if !sorted && len(open) == 0 {
		order.Stable(t.Ranges, outermostFirst)
	}
	return open, latest
}

// closeRanges ends the open ranges at the latest time of any op, call or range.
func (l *loader) closeRanges(open []int, latest int64) {
	t := l.trace
	if len(open) == 0 {
		return
	}
	for i := range t.Ops {
		latest = max(latest, t.Ops[i].End)
	}
	for i := range t.Calls {
		latest = max(latest, t.Calls[i].End)
	}
	for _, i := range open {
		t.Ranges[i].End = latest
		t.Ranges[i].bits |= rangeUnclosed
	}
	order.Stable(t.Ranges, outermostFirst)
}

func outermostFirst(a, b *Range) bool {
	return a.Start < b.Start || a.Start == b.Start && a.End > b.End
}
