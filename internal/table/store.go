package table

import (
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"

	"github.com/nsysq/nsysq/internal/files/scratch"
)

const (
	cellBytes  = 9
	spillBytes = 1 << 20
	readAhead  = 16 << 10
)

// Store keeps rows apart from what they were computed from. Past a megabyte they go to a
// temporary file, which lasts until the program ends.
type Store struct {
	width   int
	rows    int
	pending []byte
	file    *os.File
	texts   []string
	textIDs map[string]int64
}

// NewStore returns a store for rows of that many cells.
func NewStore(width int) *Store { return &Store{width: width, textIDs: map[string]int64{}} }

// Append adds a row.
func (s *Store) Append(cells []Value) error {
	for _, v := range cells {
		if v.Kind == IsString {
			id, known := s.textIDs[v.Str]
			if !known {
				id = int64(len(s.texts))
				s.textIDs[v.Str], s.texts = id, append(s.texts, v.Str)
			}
			v.Int = id
		}
		s.pending = binary.LittleEndian.AppendUint64(append(s.pending, byte(v.Kind)), uint64(v.Int))
	}
	if s.rows++; len(s.pending) < spillBytes {
		return nil
	}
	return s.spill()
}

func (s *Store) spill() (err error) {
	if s.file == nil {
		var folder string
		if folder, err = scratch.Dir(); err == nil {
			s.file, err = scratch.Create(filepath.Join(folder, "rows"))
		}
	}
	if err == nil {
		_, err = s.file.Write(s.pending)
	}
	if s.pending = s.pending[:0]; err != nil {
		return fmt.Errorf("cannot keep the rows in a temporary file (%w); set TMPDIR to a folder with room", err)
	}
	return nil
}

// Into makes the stored rows those of t.
func (s *Store) Into(t *Table) error {
	if s.file != nil {
		if err := s.spill(); err != nil {
			return err
		}
		s.pending = nil
	}
	size, first, held := s.width*cellBytes, 0, s.pending
	s.textIDs = nil
	t.Len, t.typed, t.combine = s.rows, nil, nil
	t.Fill = func(i int, cells []Value) {
		if i < first || (i-first+1)*size > len(held) {
			first, held = i, append(held[:0], make([]byte, min(s.rows-i, readAhead/size+1)*size)...)
			if _, err := s.file.ReadAt(held, int64(i)*int64(size)); err != nil {
				panic(fmt.Errorf("cannot read back a temporary file: %w", err))
			}
		}
		for k, data := 0, held[(i-first)*size:]; k < s.width; k, data = k+1, data[cellBytes:] {
			if cells[k] = (Value{Kind: Kind(data[0]), Int: int64(binary.LittleEndian.Uint64(data[1:]))}); cells[k].Kind == IsString {
				cells[k] = Str(s.texts[cells[k].Int])
			}
		}
	}
	return nil
}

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
