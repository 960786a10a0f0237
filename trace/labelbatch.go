package trace

// labelBatch gives ids to some plain labels at a time. That is for names that are not folded, of which there can be
// one for every range: see [pool.ids].
type labelBatch struct {
	pool *pool[rawLabel]
	// keys are waiting, and each id goes to the place with the same index.
	keys   []rawLabel
	places []*int32
}

// add sets a place to the id of a text, by the next flush at the latest.
func (b *labelBatch) add(text []byte, place *int32) {
	b.keys = append(b.keys, plainLabel(string(text)))
	b.places = append(b.places, place)
	if len(b.keys) == poolBatch {
		b.flush()
	}
}

func (b *labelBatch) flush() {
	var ids [poolBatch]int32
	b.pool.ids(b.keys, &ids)
	for i, place := range b.places {
		*place = ids[i]
	}
	b.keys = b.keys[:0]
	b.places = b.places[:0]
}
