package btree

import "math"

// unwanted is the slot of a field that was not asked for.
const unwanted = -1

// Scanner decodes some columns of a table. Each goroutine needs its own.
type Scanner struct {
	file      *File
	columns   []Column
	slots     []int // for each position up to the last wanted one, its index in row, or unwanted
	layouts   [1 << layoutBits]layout
	rowIDSlot int
	defaults  []Value // for each column
	mended    []Value // the latest row that went to mend
	pages     []byte  // the leaves being scanned
	places    []place // of the latest leaf
	joined    []byte  // the latest record that had overflow pages

	// These are of the part being scanned.
	rows         int
	lastID       int64
	spilledBytes int64
}

// NewScanner returns a scanner whose rows hold the given columns, which must differ.
func (f *File) NewScanner(columns []Column) *Scanner {
	s := &Scanner{
		file:      f,
		columns:   columns,
		rowIDSlot: unwanted,
		defaults:  make([]Value, len(columns)),
		pages:     make([]byte, readBytes, readBytes+padding),
	}
	for slot, column := range columns {
		s.defaults[slot] = column.Default
		switch column.Position {
		case Absent:
		case RowID:
			s.rowIDSlot = slot
		default:
			for len(s.slots) <= column.Position {
				s.slots = append(s.slots, unwanted)
			}
			s.slots[column.Position] = slot
		}
	}
	return s
}

// Scan calls visit for each row of the part, at most MaxRows times. A row in which a value
// may not be of the expected kind goes to mend first. Only mend may change a row.
func (s *Scanner) Scan(part Part, mend func(row []Value) error, visit func(row []Value)) error {
	s.rows = 0
	s.lastID = math.MinInt64
	s.spilledBytes = 0
	return s.file.eachLeaf(part, s.pages, func(leaf *node) error {
		if s.rows+leaf.cells() > part.MaxRows {
			return damaged(leaf.number, "holds more rows than its parent allows")
		}
		return s.scanLeaf(leaf, mend, visit)
	})
}

// scanLeaf is the loop that every row of an export goes through.
func (s *Scanner) scanLeaf(leaf *node, mend func(row []Value) error, visit func(row []Value)) error {
	maxLocal := uint64(s.file.maxLocal())
	places, err := s.findPlaces(leaf)
	if err != nil {
		return err
	}
	for i := range places {
		p := &places[i]
		record := leaf.data[p.start:]
		if p.size > maxLocal {
			record, err = s.joinOverflow(leaf.number, record, p.size)
			if err != nil {
				return err
			}
		}
		if p.size > uint64(len(record)) {
			return damaged(leaf.number, "has a malformed row")
		}
		l := s.decode(record[:p.size], p)
		if l == nil {
			return damaged(leaf.number, "has a malformed row")
		}
		row := l.row
		if l.unexpected|s.setRowID(row, p.id) != 0 {
			s.mended = append(s.mended[:0], row...)
			row = s.mended
			if err := mend(row); err != nil {
				return err
			}
		}
		visit(row)
	}
	return nil
}

// setRowID puts the rowid in the row, if it is wanted, and returns its kind if that was not expected.
func (s *Scanner) setRowID(row []Value, id int64) (unexpected Kind) {
	if s.rowIDSlot == unwanted {
		return 0
	}
	row[s.rowIDSlot] = Value{Kind: Int, Int: id}
	return Int &^ s.columns[s.rowIDSlot].Expect
}
