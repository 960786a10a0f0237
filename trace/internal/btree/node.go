package btree

import "encoding/binary"

// The first byte of a table's page.
const (
	interiorPage = 5
	leafPage     = 13
)

// The layout of a page: a header, a pointer per cell, free space, and the cells.
const (
	cellCountAt        = 3
	rightChildAt       = 8
	leafHeaderSize     = 8
	interiorHeaderSize = 12
	pointerSize        = 2
	minCellSize        = 4
	pageNumberSize     = 4
)

// node is a b-tree page whose cell pointer array lies inside it.
//
// A leaf's cell is a row: the size of its record, its rowid, and the record. An interior page's cell is the number
// of a child and the highest rowid that the child may hold.
type node struct {
	number   uint32
	data     []byte
	pointers []byte
	content  int // no cell starts before this offset
	leaf     bool
	right    uint32 // an interior page's last child, which has no cell
}

func (f *File) parseNode(number uint32, page []byte) (node, error) {
	n := node{number: number, data: page[:f.usable]}
	at := 0
	if number == 1 {
		at = fileHeaderSize
	}
	cells := int(binary.BigEndian.Uint16(page[at+cellCountAt:]))
	switch page[at] {
	case leafPage:
		n.leaf = true
		at += leafHeaderSize
	case interiorPage:
		n.right = binary.BigEndian.Uint32(page[at+rightChildAt:])
		at += interiorHeaderSize
	default:
		return n, damaged(number, "is not a table page")
	}
	n.content = at + pointerSize*cells
	if n.content+minCellSize*cells > f.usable {
		return n, damaged(number, "claims more rows than fit in it")
	}
	n.pointers = page[at:n.content]
	return n, nil
}

func (n *node) cells() int { return len(n.pointers) / pointerSize }

// pointer is where the page says that its i-th cell starts.
func (n *node) pointer(i int) int {
	return int(uint16(n.pointers[pointerSize*i])<<8 | uint16(n.pointers[pointerSize*i+1]))
}

// cell returns the bytes from the i-th cell to the page's end, or nil for a wild pointer.
func (n *node) cell(i int) []byte {
	at := n.pointer(i)
	if at < n.content || at+minCellSize > len(n.data) {
		return nil
	}
	return n.data[at:]
}

// readBytes is small enough to stay in the processor's cache, and large enough to make system calls rare.
// It holds several pages of any size.
const readBytes = 256 << 10

// eachLeaf reads a part's pages into the buffer, consecutive ones together, and visits them in order.
func (f *File) eachLeaf(part Part, buffer []byte, visit func(leaf *node) error) error {
	var leaf node // outside the loops, so that it is allocated once
	for rest := part.leaves; len(rest) > 0; {
		run := consecutive(rest, len(buffer)/f.pageSize)
		rest = rest[len(run):]
		err := f.read(run[0], buffer[:len(run)*f.pageSize])
		if err != nil {
			return err
		}
		for i, number := range run {
			leaf, err = f.parseNode(number, buffer[i*f.pageSize:])
			if err != nil {
				return err
			}
			// Only the single leaf of an empty table has no rows.
			if !leaf.leaf || leaf.cells() == 0 && len(part.leaves) > 1 {
				return damaged(number, "should hold rows and does not")
			}
			if err := visit(&leaf); err != nil {
				return err
			}
		}
	}
	return nil
}

// consecutive returns the first pages, up to a limit, that follow each other in the file.
func consecutive(pages []uint32, limit int) []uint32 {
	n := 1
	for n < min(len(pages), limit) && pages[n] == pages[0]+uint32(n) {
		n++
	}
	return pages[:n]
}

const maxVarintSize = 9

// varint decodes SQLite's variable-length integer; size is 0 if it runs off the end. Each byte gives seven bits,
// the highest first, and its top bit says that another follows. A ninth byte gives all its eight.
func varint(b []byte) (value uint64, size int) {
	for i, c := range b {
		if i == maxVarintSize-1 {
			return value<<8 | uint64(c), maxVarintSize
		}
		value = value<<7 | uint64(c&0x7f)
		if c < 0x80 {
			return value, i + 1
		}
	}
	return 0, 0
}
