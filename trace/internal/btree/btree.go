// Package btree reads the rows of SQLite tables straight from their pages, following
// https://www.sqlite.org/fileformat2.html. It trusts no offset, count or page number.
//
// A table is a tree of pages. Its leaves hold the rows in order of rowid, and each interior page lists its
// children with the highest rowid under each. [File.Plan] reads the interior pages and cuts the leaves into parts,
// and a [Scanner] per goroutine decodes the rows of one part at a time.
package btree

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
)

// Magic begins every SQLite database.
const Magic = "SQLite format 3\x00"

// The causes of failure, for errors.Is.
var (
	ErrDamaged   = errors.New("damaged")
	ErrTruncated = errors.New("truncated")
)

func damaged(page uint32, what string) error {
	return fmt.Errorf("%w: page %d %s", ErrDamaged, page, what)
}

// File is a database whose header has been checked.
type File struct {
	source   io.ReaderAt
	pageSize int
	usable   int // a page's size less the bytes reserved at its end
	pages    uint32
	// UTF8 is false for the UTF-16 encodings, whose text a Scanner does not decode.
	UTF8 bool
}

// Open checks the header of a database of the given size.
func Open(source io.ReaderAt, size int64) (*File, error) {
	if size < fileHeaderSize {
		return nil, fmt.Errorf("%w: it has only %d bytes", ErrTruncated, size)
	}
	var header fileHeader
	if _, err := source.ReadAt(header[:], 0); err != nil {
		return nil, err
	}
	if !header.possible() {
		return nil, damaged(1, "has an impossible header")
	}
	pages := header.pageCount(size)
	if needed := pages * int64(header.pageSize()); needed > size {
		return nil, fmt.Errorf("%w: it has %d bytes and its header says %d", ErrTruncated, size, needed)
	}
	return &File{
		source:   source,
		pageSize: header.pageSize(),
		usable:   header.usableSize(),
		pages:    uint32(min(pages, math.MaxUint32)),
		UTF8:     header.word(encodingAt) <= encodingUTF8,
	}, nil
}

// Size is the number of bytes in the database's pages.
func (f *File) Size() int64 { return int64(f.pages) * int64(f.pageSize) }

// read fills buffer with consecutive pages. Pages are numbered from 1.
func (f *File) read(first uint32, buffer []byte) error {
	last := int64(first) + int64(len(buffer)/f.pageSize) - 1
	if first == 0 || last > int64(f.pages) {
		return damaged(first, "is referred to but does not exist")
	}
	n, err := f.source.ReadAt(buffer, int64(first-1)*int64(f.pageSize))
	switch {
	case n == len(buffer):
		return nil
	case errors.Is(err, io.EOF):
		return fmt.Errorf("%w: it shrank while it was being read", ErrTruncated)
	}
	return err
}

// fileHeader is the start of the first page.
type fileHeader [fileHeaderSize]byte

const (
	fileHeaderSize = 100
	encodingUTF8   = 1
	maxPageSize    = 65536
	minUsableSize  = 480
)

// The offsets of a fileHeader's fields.
const (
	pageSizeAt      = 16
	reservedBytesAt = 20
	changeCounterAt = 24
	pageCountAt     = 28
	encodingAt      = 56
	validForAt      = 92
)

func (h *fileHeader) word(at int) uint32 { return binary.BigEndian.Uint32(h[at:]) }

func (h *fileHeader) pageSize() int {
	size := int(binary.BigEndian.Uint16(h[pageSizeAt:]))
	if size == 1 { // the largest size does not fit in the field
		return maxPageSize
	}
	return size
}

func (h *fileHeader) usableSize() int { return h.pageSize() - int(h[reservedBytesAt]) }

func (h *fileHeader) possible() bool {
	powerOfTwo := h.pageSize()&(h.pageSize()-1) == 0
	return bytes.HasPrefix(h[:], []byte(Magic)) && powerOfTwo && h.usableSize() >= minUsableSize
}

// pageCount is how many pages the file should have.
func (h *fileHeader) pageCount(fileSize int64) int64 {
	// The header's count is valid only if it was written together with the change counter.
	if stated := h.word(pageCountAt); stated > 0 && h.word(changeCounterAt) == h.word(validForAt) {
		return int64(stated)
	}
	pageSize := int64(h.pageSize())
	return (fileSize + pageSize - 1) / pageSize
}
