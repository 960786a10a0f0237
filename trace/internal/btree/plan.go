package btree

import (
	"encoding/binary"
	"math"

	"github.com/nsysq/nsysq/internal/base/bitset"
)

const (
	maxDepth    = 20      // SQLite's own limit
	partBytes   = 4 << 20 // of leaf pages in one unit of parallel work
	minRowBytes = 32      // rowids denser than this are not believed, and the rows are counted
)

// Part is a run of a table's leaf pages that can be scanned on its own.
type Part struct {
	leaves []uint32
	// lastKey is the highest rowid that it may hold.
	lastKey int64
	// MaxRows bounds the rows in the part, and is exact unless rows were deleted.
	MaxRows int
	// Bytes is the size of its pages.
	Bytes int64
}

// Plan divides the table rooted at a page into parts, in row order. It reads little but interior pages.
//
// A caller that knows how many rows each part has can make one slice for the table, and let each goroutine fill a
// stretch of it, with nothing to grow or join. Counting the rows would read the table twice. But the interior pages,
// a few in a thousand, give the highest rowid of each leaf, and rowids rise by at least 1. So the keys on either
// side of a part bound its rows. With parts of two leaves:
//
//	leaf page     3    4  |   5    6  |   8    9
//	last rowid   40   80  | 120  160  | 200    ?
//	MaxRows      counted  | 160 - 80  |  counted
//
// The first part has no key before it, and the last leaf no key of its own, so those two parts are read and
// counted. So is a part whose bound is more than its bytes are likely to hold, as when rowids are sparse. Deleted rows
// leave a bound too high, which only wastes room. Damage can make it too low, which [Scanner.Scan] reports.
func (f *File) Plan(root uint32) ([]Part, error) {
	w := walker{file: f, seen: bitset.New(int(f.pages) + 1), leafDepth: unknownDepth}
	if err := w.walk(root, 0, math.MaxInt64); err != nil {
		return nil, err
	}
	buffer := make([]byte, readBytes)
	for i := range w.parts {
		part := &w.parts[i]
		if i > 0 {
			bound := uint64(part.lastKey - w.parts[i-1].lastKey) // keys out of order wrap to a huge bound
			if bound <= uint64(part.Bytes/minRowBytes) {
				part.MaxRows = int(bound)
				continue
			}
		}
		if err := f.countRows(part, buffer); err != nil {
			return nil, err
		}
	}
	return w.parts, nil
}

// countRows sets MaxRows by reading the part.
func (f *File) countRows(part *Part, buffer []byte) error {
	return f.eachLeaf(*part, buffer, func(leaf *node) error {
		part.MaxRows += leaf.cells()
		return nil
	})
}

const unknownDepth = -1

// walker descends a table's tree from left to right, and puts the leaves in parts. It reads only the first leaf.
type walker struct {
	file      *File
	seen      bitset.Set
	parts     []Part
	leafDepth int
	pages     [maxDepth + 1][]byte // the one being walked at each depth
}

func (w *walker) walk(number uint32, depth int, lastKey int64) error {
	switch {
	case number == 0 || number > w.file.pages:
		return damaged(number, "is referred to but does not exist")
	case w.seen.Has(int(number)) || depth > maxDepth:
		return damaged(number, "is part of a loop")
	}
	w.seen.Add(int(number))
	// All leaves are equally deep, so a page at that depth need not be read now. The scan checks it.
	if depth != w.leafDepth {
		n, err := w.readNode(number, depth)
		switch {
		case err != nil:
			return err
		case !n.leaf:
			return w.walkChildren(&n, depth+1, lastKey)
		case w.leafDepth != unknownDepth:
			return damaged(number, "is a leaf at the wrong depth")
		}
		w.leafDepth = depth
	}
	w.addLeaf(number, lastKey)
	return nil
}

func (w *walker) addLeaf(number uint32, lastKey int64) {
	if len(w.parts) == 0 || w.parts[len(w.parts)-1].Bytes >= partBytes {
		w.parts = append(w.parts, Part{leaves: make([]uint32, 0, partBytes/w.file.pageSize)})
	}
	part := &w.parts[len(w.parts)-1]
	part.leaves = append(part.leaves, number)
	part.lastKey = lastKey
	part.Bytes += int64(w.file.pageSize)
}

func (w *walker) walkChildren(parent *node, depth int, lastKey int64) error {
	for i := range parent.cells() {
		cell := parent.cell(i)
		if cell == nil {
			return damaged(parent.number, "points outside itself")
		}
		child := binary.BigEndian.Uint32(cell)
		key, _ := varint(cell[pageNumberSize:])
		if err := w.walk(child, depth, int64(key)); err != nil {
			return err
		}
	}
	return w.walk(parent.right, depth, lastKey)
}

func (w *walker) readNode(number uint32, depth int) (node, error) {
	if w.pages[depth] == nil {
		w.pages[depth] = make([]byte, w.file.pageSize)
	}
	if err := w.file.read(number, w.pages[depth]); err != nil {
		return node{}, err
	}
	return w.file.parseNode(number, w.pages[depth])
}
