package btree

import (
	"encoding/binary"
	"math"
	"slices"
)

// A record too long for its leaf keeps its start there, followed by the number of an overflow page. Each overflow
// page begins with the number of the next, or 0. The formulas are those of the file format, where
// they are called X, M and K.

// maxLocal is the size of the longest record that has no overflow pages.
func (f *File) maxLocal() int { return f.usable - 35 }

// minLocal is the least that a leaf keeps of a record with overflow pages.
func (f *File) minLocal() int { return (f.usable-12)*32/255 - 23 }

// localSize is how much a leaf keeps of a record with overflow pages: if it fits, just so much that they are full.
func (f *File) localSize(recordSize int) int {
	local := f.minLocal() + (recordSize-f.minLocal())%(f.usable-pageNumberSize)
	if local > f.maxLocal() {
		return f.minLocal()
	}
	return local
}

// joinOverflow returns the whole of a record that starts on a leaf and continues on overflow pages.
func (s *Scanner) joinOverflow(leaf uint32, start []byte, size uint64) ([]byte, error) {
	// No byte belongs to two rows, so a part's records cannot add up to more than the file.
	if size > math.MaxInt32 || s.spilledBytes+int64(size) > s.file.Size() {
		return nil, damaged(leaf, "has rows larger than the file")
	}
	s.spilledBytes += int64(size)

	local := s.file.localSize(int(size))
	if local+pageNumberSize > len(start) {
		return nil, damaged(leaf, "has a malformed row")
	}
	record := append(s.joined[:0], start[:local]...)
	next := binary.BigEndian.Uint32(start[local:])
	page := make([]byte, s.file.pageSize)
	content := page[pageNumberSize:s.file.usable]
	for len(record) < int(size) {
		if err := s.file.read(next, page); err != nil {
			return nil, err
		}
		next = binary.BigEndian.Uint32(page)
		missing := int(size) - len(record)
		record = append(record, content[:min(missing, len(content))]...)
	}
	if next != 0 {
		return nil, damaged(leaf, "has a row whose overflow pages do not end")
	}
	s.joined = slices.Grow(record, padding)
	return s.joined, nil
}
