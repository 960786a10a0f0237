package btree

import (
	"encoding/binary"
	"math"
	"slices"
)

// Kind is the storage class of a value.
type Kind uint8

// The storage classes. Text and blobs are both Bytes.
const (
	Null    Kind = 0
	Int     Kind = 1
	Float   Kind = 2
	Bytes   Kind = 4
	invalid Kind = 8
)

// Value is one field of a row. Data is valid only until the next row.
type Value struct {
	Kind Kind
	Int  int64 // for a Float, its bits; 0 for Null
	Data []byte
}

// The positions of columns that are not in the record.
const (
	Absent = -1 // always the default
	RowID  = -2 // an INTEGER PRIMARY KEY
)

// Column asks for one field of every row.
type Column struct {
	Position int
	// Default stands in where a row was written before the column was added.
	Default Value
	// Expect is the kind that the column should have, if it is not null.
	Expect Kind
}

// Scanner decodes some columns of a table. Each goroutine needs its own.
type Scanner struct {
	file    *File
	columns []Column
	slots   []int // for each position up to the last wanted one, its index in row or -1
	layouts [1 << layoutBits]layout
	rowID   int
	row     []Value
	buffer  []byte
	payload []byte
	spilled int64
}

// NewScanner returns a scanner whose rows hold the given columns, which must differ.
func (f *File) NewScanner(columns []Column) *Scanner {
	size := max(readBytes, f.pageSize)
	// The spare capacity keeps two scanners' rows off one cache line.
	s := &Scanner{file: f, columns: columns, rowID: -1, row: make([]Value, len(columns), len(columns)+4), buffer: make([]byte, size, size+padding)}
	for i, c := range columns {
		s.row[i] = c.Default
		if c.Position == RowID {
			s.rowID = i
		}
		for len(s.slots) <= c.Position {
			s.slots = append(s.slots, -1)
		}
		if c.Position >= 0 {
			s.slots[c.Position] = i
		}
	}
	return s
}

// Scan calls visit for each row of the part, at most MaxRows times. A row in which a value
// may not be of the expected kind goes to mend first.
func (s *Scanner) Scan(part Part, mend func(row []Value) error, visit func(row []Value)) error {
	rows, lastID := 0, int64(math.MinInt64)
	s.spilled = 0
	return s.file.eachLeaf(part, s.buffer, func(number uint32, n *node) error {
		if rows+n.cells() > part.MaxRows {
			return damaged(number, "holds more rows than its parent allows")
		}
		for i := range n.cells() {
			cell := n.cell(i)
			size, sizeBytes := varint(cell)
			id, idBytes := varint(cell[sizeBytes:])
			if idBytes == 0 || rows > 0 && int64(id) <= lastID {
				return damaged(number, "has a row out of place")
			}
			rows, lastID = rows+1, int64(id)
			record := cell[sizeBytes+idBytes:]
			if size > uint64(s.file.usable-35) {
				var err error
				if record, err = s.gather(number, record, size); err != nil {
					return err
				}
			}
			odd := invalid
			if size <= uint64(len(record)) {
				odd = s.decode(record[:size])
			}
			if s.rowID >= 0 {
				s.row[s.rowID] = Value{Kind: Int, Int: lastID}
				odd |= Int &^ s.columns[s.rowID].Expect
			}
			if odd&invalid != 0 {
				return damaged(number, "has a malformed row")
			} else if odd != 0 {
				if err := mend(s.row); err != nil {
					return err
				}
			}
			visit(s.row)
		}
		return nil
	})
}

// gather joins a record that continues on overflow pages.
func (s *Scanner) gather(number uint32, local []byte, size uint64) ([]byte, error) {
	f := s.file
	// No byte belongs to two rows, so a part's records cannot add up to more than the file.
	if size > math.MaxInt32 || s.spilled+int64(size) > f.Size() {
		return nil, damaged(number, "has rows larger than the file")
	}
	s.spilled += int64(size)
	least := (f.usable-12)*32/255 - 23
	here := least + (int(size)-least)%(f.usable-4)
	if here > f.usable-35 {
		here = least
	}
	if here+4 > len(local) {
		return nil, damaged(number, "has a malformed row")
	}
	s.payload = append(s.payload[:0], local[:here]...)
	next, page := binary.BigEndian.Uint32(local[here:]), make([]byte, f.pageSize)
	for len(s.payload) < int(size) {
		if err := f.read(next, page); err != nil {
			return nil, err
		}
		next = binary.BigEndian.Uint32(page)
		s.payload = append(s.payload, page[4:min(f.usable, 4+int(size)-len(s.payload))]...)
	}
	if next != 0 {
		return nil, damaged(number, "has a row whose overflow pages do not end")
	}
	s.payload = slices.Grow(s.payload, padding)
	return s.payload, nil
}
