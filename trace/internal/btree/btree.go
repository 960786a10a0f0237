// Package btree reads the rows of SQLite tables straight from their pages, following
// https://www.sqlite.org/fileformat2.html. It trusts no offset, count or page number.
package btree

import (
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

const (
	headerSize   = 100
	interiorPage = 5
	leafPage     = 13
	maxDepth     = 20      // SQLite's own limit
	partBytes    = 4 << 20 // of leaf pages in one unit of parallel work
	minRowBytes  = 32      // rowids denser than this are not believed, and the rows are counted
)

// File is a database whose header has been checked.
type File struct {
	source   io.ReaderAt
	pageSize int
	usable   int
	pages    uint32
	// UTF8 is false for the UTF-16 encodings, whose text a Scanner does not decode.
	UTF8 bool
}

func damaged(page uint32, what string) error {
	return fmt.Errorf("%w: page %d %s", ErrDamaged, page, what)
}

// Open checks the header of a database of the given size.
func Open(source io.ReaderAt, size int64) (*File, error) {
	var h [headerSize]byte
	if size < headerSize {
		return nil, fmt.Errorf("%w: it has only %d bytes", ErrTruncated, size)
	}
	if _, err := source.ReadAt(h[:], 0); err != nil {
		return nil, err
	}
	f := &File{source: source, pageSize: int(binary.BigEndian.Uint16(h[16:])), UTF8: binary.BigEndian.Uint32(h[56:]) <= 1}
	if f.pageSize == 1 {
		f.pageSize = 65536
	}
	f.usable = f.pageSize - int(h[20])
	if string(h[:len(Magic)]) != Magic || f.pageSize&(f.pageSize-1) != 0 || f.usable < 480 {
		return nil, damaged(1, "has an impossible header")
	}
	pageSize := int64(f.pageSize)
	pages := (size + pageSize - 1) / pageSize
	// The header's page count is valid only if it was written together with the change counter.
	if stated := int64(binary.BigEndian.Uint32(h[28:])); stated > 0 && string(h[24:28]) == string(h[92:96]) {
		pages = stated
	}
	if pages*pageSize > size {
		return nil, fmt.Errorf("%w: it has %d bytes and its header says %d", ErrTruncated, size, pages*pageSize)
	}
	f.pages = uint32(min(pages, math.MaxUint32))
	return f, nil
}

// Size is the number of bytes in the database's pages.
func (f *File) Size() int64 { return int64(f.pages) * int64(f.pageSize) }

// read fills buffer with consecutive pages.
func (f *File) read(first uint32, buffer []byte) error {
	if first == 0 || int64(first)+int64(len(buffer)/f.pageSize)-1 > int64(f.pages) {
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

// node is a b-tree page whose cell pointer array lies inside it.
type node struct {
	data     []byte
	pointers []byte
	content  int // no cell starts before this offset
	leaf     bool
	right    uint32
}

func (f *File) node(number uint32, page []byte) (node, error) {
	n := node{data: page[:f.usable]}
	at := 0
	if number == 1 {
		at = headerSize
	}
	cells := int(binary.BigEndian.Uint16(page[at+3:]))
	switch page[at] {
	case leafPage:
		n.leaf, at = true, at+8
	case interiorPage:
		n.right, at = binary.BigEndian.Uint32(page[at+8:]), at+12
	default:
		return n, damaged(number, "is not a table page")
	}
	if n.content = at + 2*cells; n.content+4*cells > f.usable {
		return n, damaged(number, "claims more rows than fit in it")
	}
	n.pointers = page[at:n.content]
	return n, nil
}

func (n *node) cells() int { return len(n.pointers) / 2 }

// cell returns the bytes from the i-th cell to the page's end, or nil for a wild pointer.
func (n *node) cell(i int) []byte {
	at := int(n.pointers[2*i])<<8 | int(n.pointers[2*i+1])
	if at < n.content || at+4 > len(n.data) {
		return nil
	}
	return n.data[at:]
}

// varint decodes SQLite's variable-length integer; size is 0 if it runs off the end.
func varint(b []byte) (value uint64, size int) {
	for i, c := range b {
		if i == 8 {
			return value<<8 | uint64(c), 9
		}
		value = value<<7 | uint64(c&0x7f)
		if c < 0x80 {
			return value, i + 1
		}
	}
	return 0, 0
}
