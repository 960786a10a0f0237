package btree

import (
	"encoding/binary"
	"math"
)

const (
	// keyBytes of a record's header identify its layout.
	keyBytes = 24
	// padding follows every record in memory, so that its key and any integer in it can be read by whole words.
	padding    = keyBytes
	layoutBits = 10
)

// layout is where the wanted fields are in all records that begin with the same header.
// A table's rows have few different headers, so each is parsed once.
type layout struct {
	key      [keyBytes / 8]uint64
	reusable bool
	odd      Kind
	size     int // of a record that holds all the fields
	integers []integerField
	others   []otherField
}

// integerField is read without a branch: it is (its first 8 bytes >> shift) & mask + constant.
type integerField struct {
	into           *Value
	at             uint32
	kind           Kind
	shift          uint8
	mask, constant int8
}

// otherField is a text or blob, or with a default a field that the record is too short to have.
type otherField struct {
	into, fallback *Value
	from, to       uint32
}

// keyMasks keep, of a key's words, the bytes of a header of each length.
var keyMasks = func() (masks [keyBytes + 1][keyBytes / 8]uint64) {
	for length := range masks {
		for i := range length {
			masks[length][i/8] |= 0xff << (8 * (i % 8))
		}
	}
	return masks
}()

// decode fills s.row from a record. It returns the kinds that were not expected, invalid among them.
func (s *Scanner) decode(record []byte) Kind {
	padded := record[:len(record)+padding]
	head, word := (*[keyBytes]byte)(padded), binary.LittleEndian.Uint64
	mask := &keyMasks[min(head[0], keyBytes)]
	a, b, c := word(head[0:])&mask[0], word(head[8:])&mask[1], word(head[16:])&mask[2]
	const mix = 0x9e3779b97f4a7c15
	l := &s.layouts[(a+b*31+c*1021+a>>29)*mix>>(64-layoutBits)]
	if (l.key[0]^a)|(l.key[1]^b)|(l.key[2]^c) != 0 || !l.reusable {
		*l = layout{key: [...]uint64{a, b, c}, integers: l.integers[:0], others: l.others[:0]}
		if !s.parse(record, l) {
			return invalid
		}
	}
	if l.size > len(record) {
		return invalid
	}
	for i := range l.integers {
		f := &l.integers[i]
		f.into.Kind, f.into.Int = f.kind, int64(binary.BigEndian.Uint64(padded[f.at:f.at+8]))>>(f.shift&63)&int64(f.mask)+int64(f.constant)
	}
	for i := range l.others {
		if f := &l.others[i]; f.fallback != nil {
			*f.into = *f.fallback
		} else {
			f.into.Kind, f.into.Int, f.into.Data = Bytes, 0, record[f.from:f.to]
		}
	}
	return l.odd
}

// parse reads a record's header into a layout, and reports whether it is well formed.
func (s *Scanner) parse(record []byte, l *layout) bool {
	headerEnd, at := varint(record)
	if at == 0 || headerEnd > uint64(len(record)) || headerEnd < uint64(at) {
		return false
	}
	l.size = int(headerEnd)
	for _, slot := range s.slots {
		if at == int(headerEnd) { // the row was written before the column was added
			if slot >= 0 {
				c := &s.columns[slot]
				l.others, l.odd = append(l.others, otherField{into: &s.row[slot], fallback: &c.Default}), l.odd|c.Default.Kind&^c.Expect
			}
			continue
		}
		serial, n := varint(record[at:headerEnd])
		if n == 0 || serial == 10 || serial == 11 || serial > math.MaxUint32 {
			return false
		}
		start, kind, width := l.size, Bytes, (int(serial)-12)/2
		if serial < 12 {
			kind, width = [...]Kind{Null, Int, Int, Int, Int, Int, Int, Float, Int, Int}[serial], [...]int{0, 1, 2, 3, 4, 6, 8, 8, 0, 0}[serial]
		}
		if at, l.size = at+n, l.size+width; l.size > len(record) {
			return false
		}
		switch {
		case slot < 0:
			continue
		case kind == Bytes:
			l.others = append(l.others, otherField{into: &s.row[slot], from: uint32(start), to: uint32(l.size)})
		default:
			l.integers = append(l.integers, integerField{&s.row[slot], uint32(start), kind, uint8(64 - 8*width), -int8(min(width, 1)), int8(serial / 9)})
		}
		l.odd |= kind &^ s.columns[slot].Expect
	}
	l.reusable = at <= keyBytes
	return true
}
