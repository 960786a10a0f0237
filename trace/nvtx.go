package trace

import (
	"math"
	"slices"
	"sync"
)

const (
	nvtxStart = iota
	nvtxEnd
	nvtxType
	nvtxThread
	nvtxText
	nvtxTextID
	nvtxDomain
	nvtxEndThread

	nvtxCategory
	nvtxUint64
	nvtxInt64
	nvtxUint32
	nvtxInt32
	nvtxDouble
	nvtxFloat
)

var nvtxColumns = []column{
	nvtxStart:     {name: "start"},
	nvtxEnd:       {name: "end"},
	nvtxType:      {name: "eventType"},
	nvtxThread:    {name: "globalTid"},
	nvtxText:      {name: "text", text: true},
	nvtxTextID:    {name: "textId", optional: true},
	nvtxDomain:    {name: "domainId", optional: true},
	nvtxEndThread: {name: "endGlobalTid", optional: true},

	nvtxCategory: {name: "category", optional: true, only: Marks | Annotations},
	nvtxUint64:   {name: "uint64Value", optional: true, only: Marks | Annotations},
	nvtxInt64:    {name: "int64Value", optional: true, only: Marks | Annotations},
	nvtxUint32:   {name: "uint32Value", optional: true, only: Marks | Annotations},
	nvtxInt32:    {name: "int32Value", optional: true, only: Marks | Annotations},
	nvtxDouble:   {name: "doubleValue", optional: true, real: true, only: Marks | Annotations},
	nvtxFloat:    {name: "floatValue", optional: true, real: true, only: Marks | Annotations},
}

// The eventTypes that matter. The timed ones are the same events with a time given by the program.
const (
	eventCategoryName  = 33
	eventMark          = 34
	eventThreadName    = 39
	eventPushPop       = 59
	eventStartEnd      = 60
	eventTimedPushPop  = 70
	eventTimedStartEnd = 71
	eventDomainCreated = 75
)

// openEnd is the End of a range whose row has none, until the trace's last time is known.
const openEnd = math.MaxInt64

// nvtxDecoder makes ranges of the rows that are ranges, and notes the names that other rows define.
type nvtxDecoder struct {
	loader    *loader
	labels    *labelSet
	extras    *nvtxExtras
	threads   *cache[int64]
	plain     *textCache
	qualified *cache[rawLabel]
	suffixed  []bool // by provisional id, the labels that this goroutine has already reported

	// If mayBatch, plain labels go to batch from when there are many.
	mayBatch, batching bool
	batch              labelBatch
}

func newNVTXDecoder(l *loader, labels *labelSet, extras *nvtxExtras) *nvtxDecoder {
	return &nvtxDecoder{
		loader:    l,
		labels:    labels,
		extras:    extras,
		threads:   newCache(&l.threads),
		plain:     &textCache{pool: &labels.pool},
		qualified: newCache(&labels.pool),
		// A window, a fold and an annotation each need the id at once.
		mayBatch: l.Window == nil && l.Fold == nil && l.Parts&Annotations == 0,
		batch:    labelBatch{pool: &labels.pool},
	}
}

func (d *nvtxDecoder) decode(r row, into *Range) bool {
	var flags uint32
	switch r[nvtxType].Int {
	case eventPushPop, eventTimedPushPop:
	case eventStartEnd, eventTimedStartEnd:
		flags = rangeStartEnd
	case eventMark:
		d.noteMark(r)
		return false
	default:
		d.noteDefinition(r)
		return false
	}

	start := &r[nvtxStart]
	end := r[nvtxEnd].Int
	if r[nvtxEnd].IsNull() && !start.IsNull() && sane(start.Int) {
		end = openEnd
	} else if !d.loader.timed(start, &r[nvtxEnd], mayBeEmpty) {
		return false
	}
	if !d.loader.strings.fits(r[nvtxText].Text()) {
		return false
	}
	if !r[nvtxEnd].IsNull() && slices.Contains(d.loader.metadata.captureEnds, end) { // the exporter closed it
		flags |= rangeUnclosed
	}
	thread := r[nvtxThread].Int
	if closer := r[nvtxEndThread].Int; closer != 0 && closer != thread {
		flags |= rangeClosedElsewhere
	}
	into.Start = start.Int
	into.End = end
	into.bits = rangeBits(d.threads.id(thread, thread), flags)
	if d.batching && hasPlainLabel(r) {
		d.batch.add(r[nvtxText].Text(), &into.Label)
		return true
	}
	into.Label = d.label(r)
	if into.Label >= manyKeys {
		d.batching = d.mayBatch
	}
	if d.loader.Parts&Annotations != 0 {
		into.Label = d.extras.annotate(into.Label, r)
	}
	return true
}

func (d *nvtxDecoder) finishPart() { d.batch.flush() }

func hasPlainLabel(r row) bool {
	return r[nvtxDomain].Int == defaultDomain && r[nvtxTextID].IntOr(noString) == noString
}

// label folds a range's text, and returns the provisional id of its label.
func (d *nvtxDecoder) label(r row) (id int32) {
	text := r[nvtxText].Text()
	wholeLength := len(text)
	if d.loader.Fold != nil {
		text = d.loader.Fold(text)
	}
	if hasPlainLabel(r) {
		id = d.plain.id(text)
	} else {
		id = d.qualifiedLabel(r, text)
	}
	if wholeLength-len(text) >= shortestSuffix && (int(id) >= len(d.suffixed) || !d.suffixed[id]) {
		d.reportSuffixed(id)
	}
	return id
}

// qualifiedLabel is the provisional id of a label that has a domain or a registered string.
func (d *nvtxDecoder) qualifiedLabel(r row, text []byte) int32 {
	key := rawLabel{textID: r[nvtxTextID].IntOr(noString), text: string(text)}
	if r[nvtxDomain].Int != defaultDomain {
		key.domain = domainOf(r)
	}
	hash := key.textID + key.domain.process*131 + key.domain.id<<32
	for _, c := range text {
		hash = hash*31 + int64(c)
	}
	return d.qualified.id(key, hash)
}

func domainOf(r row) domainKey {
	return domainKey{process: processKey(r[nvtxThread].Int), id: r[nvtxDomain].Int}
}

func (d *nvtxDecoder) reportSuffixed(id int32) {
	if missing := int(id) + 1 - len(d.suffixed); missing > 0 {
		d.suffixed = append(d.suffixed, make([]bool, missing)...)
	}
	d.suffixed[id] = true
	d.labels.noteSuffixed(id)
}

// noteDefinition takes the name from a row that names a domain, a category or a thread.
func (d *nvtxDecoder) noteDefinition(r row) {
	switch r[nvtxType].Int {
	case eventDomainCreated:
		d.labels.domains.define(domainOf(r), definitionOf(r))
	case eventCategoryName:
		if !r[nvtxCategory].IsNull() {
			d.extras.categories.define(categoryOf(r), definitionOf(r))
		}
	case eventThreadName:
		d.loader.nvtxThreadNames.define(r[nvtxThread].Int, definitionOf(r))
	}
}

// definition is the name that a row gives to a domain or thread.
type definition struct {
	time   int64
	textID int64
	text   string
}

func definitionOf(r row) definition {
	return definition{time: r[nvtxStart].Int, textID: r[nvtxTextID].IntOr(noString), text: string(r[nvtxText].Text())}
}

// definitions keeps the latest definition of each key, whatever the order in which goroutines meet the rows.
type definitions[K comparable] struct {
	lock    sync.Mutex
	latest  map[K]definition
	textIDs []int64
}

func (ds *definitions[K]) define(key K, d definition) {
	ds.lock.Lock()
	defer ds.lock.Unlock()
	if ds.latest == nil {
		ds.latest = map[K]definition{}
	}
	ds.textIDs = append(ds.textIDs, d.textID)
	if old, ok := ds.latest[key]; !ok || d.time > old.time || d.time == old.time && d.text > old.text {
		ds.latest[key] = d
	}
}

func (ds *definitions[K]) wantStrings(strings *stringTable) {
	for _, id := range ds.textIDs {
		strings.want(id)
	}
}

func (ds *definitions[K]) name(key K, strings *stringTable) (name string, defined bool) {
	d, defined := ds.latest[key]
	if !defined {
		return "", false
	}
	return strings.textOr(d.textID, d.text), true
}
