package table

import (
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/nsysq/nsysq/internal/base/distinct"
	"github.com/nsysq/nsysq/internal/files/scratch"
)

const (
	// A stored cell is a byte for its kind and eight for its number. The number of a text is its place in a list.
	cellBytes = 1 + 8
	// spillBytes is how much of the rows a store keeps in memory.
	spillBytes = 1 << 20
	// readAheadBytes is how much is read back at a time: enough for reading in order, and cheap for a sorted table.
	readAheadBytes = 16 << 10
)

// Detach copies the rows, so that what they were computed from can be freed.
func (t *Table) Detach() error {
	s := NewStore(len(t.Columns))
	for _, row := range t.Rows {
		if err := s.Append(row.Cells); err != nil {
			return err
		}
	}
	return s.Into(t)
}

// Store keeps rows apart from what they were computed from. Past a megabyte they go to a
// temporary file, which lasts until the program ends.
type Store struct {
	width   int
	rows    int
	pending []byte   // the rows that are not in the file
	file    *os.File // nil until the first spill
	texts   distinct.List[string]
}

// NewStore returns a store for rows of that many cells.
func NewStore(width int) *Store {
	return &Store{width: width}
}

// Append adds a row.
func (s *Store) Append(cells []Value) error {
	for _, v := range cells {
		number := v.Int
		if v.Kind == IsString {
			number = int64(s.texts.Index(v.Str))
		}
		s.pending = append(s.pending, byte(v.Kind))
		s.pending = binary.LittleEndian.AppendUint64(s.pending, uint64(number))
	}
	s.rows++
	if len(s.pending) < spillBytes {
		return nil
	}
	return s.spill()
}

// spill moves the pending rows to the file.
func (s *Store) spill() error {
	err := s.writeToFile(s.pending)
	s.pending = s.pending[:0]
	if err != nil {
		return fmt.Errorf("cannot keep the rows in a temporary file (%w); set TMPDIR to a folder with room", err)
	}
	return nil
}

func (s *Store) writeToFile(data []byte) error {
	if s.file == nil {
		folder, err := scratch.Dir()
		if err != nil {
			return err
		}
		s.file, err = scratch.Create(filepath.Join(folder, "rows"))
		if err != nil {
			return err
		}
	}
	_, err := s.file.Write(data)
	return err
}

// Into makes the stored rows those of t. Nothing can be appended afterwards.
func (s *Store) Into(t *Table) error {
	if s.file != nil {
		if err := s.spill(); err != nil {
			return err
		}
		s.pending = nil
	}
	s.texts = distinct.List[string]{Values: s.texts.Values} // frees the map, which reading does not need
	reader := &storeReader{store: s, rowBytes: s.width * cellBytes, held: s.pending}
	t.Len = s.rows
	t.Fill = reader.fill
	t.forgetTypedRows()
	return nil
}

// storeReader reads a store's rows through a run of them that it holds in memory. If the store has no file, that run
// is all of them.
type storeReader struct {
	store    *Store
	rowBytes int
	first    int // the number of the first row in held
	held     []byte
}

func (r *storeReader) fill(row int, cells []Value) {
	if row < r.first || (row-r.first+1)*r.rowBytes > len(r.held) {
		r.holdFrom(row)
	}
	data := r.held[(row-r.first)*r.rowBytes:]
	for k := range r.store.width {
		cells[k] = r.store.decode(data[k*cellBytes:])
	}
}

// holdFrom reads a run of rows from the file. It panics if it cannot, since Table.Fill has no way to fail.
func (r *storeReader) holdFrom(row int) {
	rows := min(r.store.rows-row, readAheadBytes/r.rowBytes+1)
	size := rows * r.rowBytes
	r.first = row
	r.held = slices.Grow(r.held[:0], size)[:size]
	if _, err := r.store.file.ReadAt(r.held, int64(row)*int64(r.rowBytes)); err != nil {
		panic(fmt.Errorf("cannot read back a temporary file: %w", err))
	}
}

// decode reads the cell at the start of data.
func (s *Store) decode(data []byte) Value {
	kind := Kind(data[0])
	number := int64(binary.LittleEndian.Uint64(data[1:]))
	if kind == IsString {
		return Str(s.texts.Values[number])
	}
	return Value{Kind: kind, Int: number}
}
