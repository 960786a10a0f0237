package btree

import (
	"encoding/binary"
	"slices"
)

// This file finds all the records of a leaf before any is decoded. Its loops are short, and no turn waits for the one
// before, so the processor works on several rows at once.

// place is where a row's record lies in its leaf.
type place struct {
	id    int64
	start int
	// size is that of the whole record, which may go on in overflow pages, or be wrong in a damaged file.
	size uint64
	key  headerKey
	// layout is the one that the key hashes to. It may still be that of another header.
	layout *layout
}

// findPlaces gives those of a leaf's rows, which are valid until the next call.
func (s *Scanner) findPlaces(leaf *node) ([]place, error) {
	s.places = slices.Grow(s.places[:0], leaf.cells())
	places := s.places[:leaf.cells()]
	for i := 0; i < len(places); {
		cell := leaf.cell(i)
		size, sizeBytes := varint(cell)
		id, idBytes := varint(cell[sizeBytes:])
		if idBytes == 0 || s.rows > 0 && int64(id) <= s.lastID {
			return nil, damaged(leaf.number, "has a row out of place")
		}
		cellStart := len(leaf.data) - len(cell)
		places[i] = place{id: int64(id), start: cellStart + sizeBytes + idBytes, size: size}
		found := 1 + leaf.followers(places, i, cell[sizeBytes:][:idBytes])
		i += found
		s.rows += found
		s.lastID = places[i-1].id
	}
	s.findLayouts(leaf, places)
	return places, nil
}

// followers fills in the places after the one of a row, as long as their cells begin in the usual way, and returns how
// many those are. A usual cell has a size of one byte, and the next rowid. That differs from the given one only in its
// last byte, so it is compared and not decoded:
//
//	size  rowid
//	3a    81 02     rowid 130, the given one
//	41    81 03     a follower
//	3a    81 04     another
//	3a    81 06     none, since a row was deleted
func (n *node) followers(places []place, row int, encodedID []byte) int {
	const lowBits = 0x7f // those that a byte of a varint holds
	if len(encodedID) >= wordBytes {
		return 0
	}
	page := (*[padding]byte)(n.data[:padding])
	afterID := uint(64-8*len(encodedID)) & 63 // the bits of a word that follow it
	expected := binary.BigEndian.Uint64(encodedID[:wordBytes]) >> afterID
	id := places[row].id
	candidates := places[row+1:]
	candidates = candidates[:min(len(candidates), int(lowBits-(id&lowBits)))] // the next would carry
	for i := range candidates {
		id++
		expected++
		at := n.pointer(row + 1 + i)
		head := binary.BigEndian.Uint64(page[at : at+wordBytes])
		size := head >> 56
		start := at + 1 + len(encodedID)
		if size > lowBits || head<<8>>afterID != expected || at < n.content || start >= len(n.data) {
			return i
		}
		p := &candidates[i]
		p.id = id
		p.start = start
		p.size = size
	}
	return len(candidates)
}

// findLayouts sets each place's key and layout. Even of a record with overflow pages, the leaf holds the whole key.
func (s *Scanner) findLayouts(leaf *node, places []place) {
	for i := range places {
		p := &places[i]
		header := (*[keyBytes]byte)(leaf.data[p.start : p.start+keyBytes])
		// The key is three variables, and not a headerKey, so that it stays in registers.
		mask := &keyMasks[min(header[0], keyBytes)]
		a := binary.LittleEndian.Uint64(header[0:]) & mask[0]
		b := binary.LittleEndian.Uint64(header[8:]) & mask[1]
		c := binary.LittleEndian.Uint64(header[16:]) & mask[2]
		p.key[0], p.key[1], p.key[2] = a, b, c
		p.layout = &s.layouts[layoutIndex(a, b, c)]
	}
}
