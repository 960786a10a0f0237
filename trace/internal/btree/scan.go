package btree

import (
	"encoding/binary"
	"math"
)

// Kind is the storage class of a value.
type Kind uint8

// The storage classes. Text and blobs are both Bytes.
const (
	Null Kind = iota
	Int
	Float
	Bytes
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
}

// Scanner decodes some columns of a table. Each goroutine needs its own.
type Scanner struct {
	file    *File
	columns []Column
	slots   []int // for each position up to the last wanted one, its index in row or -1
	rowID   int
	row     []Value
	buffer  []byte
	payload []byte
	spilled int64
}

// NewScanner returns a scanner whose rows hold the given columns, which must differ.
func (f *File) NewScanner(columns []Column) *Scanner {
	s := &Scanner{file: f, columns: columns, rowID: -1, row: make([]Value, len(columns)), buffer: make([]byte, max(readBytes, f.pageSize))}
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

// Scan calls visit for each row of the part, at most MaxRows times.
func (s *Scanner) Scan(part Part, visit func(row []Value) error) error {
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
			if size > uint64(len(record)) || !s.decode(record[:size]) {
				return damaged(number, "has a malformed row")
			}
			if s.rowID >= 0 {
				s.row[s.rowID] = Value{Kind: Int, Int: lastID}
			}
			if err := visit(s.row); err != nil {
				return err
			}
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
	return s.payload, nil
}

var fixedWidths = [12]uint8{0, 1, 2, 3, 4, 6, 8, 8, 0, 0, 0, 0}

// decode fills s.row from a record, and reports whether the record is well formed.
func (s *Scanner) decode(record []byte) bool {
	headerEnd, at := varint(record)
	if at == 0 || headerEnd > uint64(len(record)) || headerEnd < uint64(at) {
		return false
	}
	header, body, row := record[:headerEnd], int(headerEnd), s.row
	for _, slot := range s.slots {
		if at >= len(header) {
			if slot >= 0 {
				row[slot] = s.columns[slot].Default
			}
			continue
		}
		serial := uint64(header[at])
		if at++; serial >= 0x80 {
			var n int
			if serial, n = varint(header[at-1:]); n == 0 || serial > math.MaxUint32 {
				return false
			}
			at += n - 1
		}
		start := body
		if serial < 12 {
			body += int(fixedWidths[serial])
		} else {
			body += int((serial - 12) / 2)
		}
		if body > len(record) {
			return false
		}
		if slot < 0 {
			continue
		}
		v := &row[slot]
		switch {
		case serial-1 < 6:
			v.Kind, v.Int = Int, bigEndian(record, start, body)
		case serial == 0:
			v.Kind, v.Int = Null, 0
		case serial >= 12:
			v.Kind, v.Int, v.Data = Bytes, 0, record[start:body]
		case serial == 7:
			v.Kind, v.Int = Float, bigEndian(record, start, body)
		case serial <= 9:
			v.Kind, v.Int = Int, int64(serial-8)
		default:
			return false
		}
	}
	return true
}

// bigEndian reads the signed integer record[start:end], with one load where the buffer allows.
func bigEndian(record []byte, start, end int) int64 {
	if start+8 <= cap(record) {
		return int64(binary.BigEndian.Uint64(record[start:start+8])) >> (uint(64-8*(end-start)) & 63)
	}
	value := int64(int8(record[start]))
	for _, b := range record[start+1 : end] {
		value = value<<8 | int64(b)
	}
	return value
}
