package btree

import (
	"encoding/binary"
	"math"
	"slices"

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
	leaves, err := f.findLeaves(root)
	if err != nil {
		return nil, err
	}
	var parts []Part
	perPart := partBytes / f.pageSize
	for from := 0; from < len(leaves); from += perPart {
		part, err := f.newPart(leaves, from, min(from+perPart, len(leaves)))
		if err != nil {
			return nil, err
		}
		parts = append(parts, part)
	}
	return parts, nil
}

// newPart makes a part of leaves[from:to].
func (f *File) newPart(leaves []keyedLeaf, from, to int) (Part, error) {
	part := Part{leaves: make([]uint32, to-from), Bytes: int64(to-from) * int64(f.pageSize)}
	for i, leaf := range leaves[from:to] {
		part.leaves[i] = leaf.page
	}
	if from > 0 {
		bound := uint64(leaves[to-1].lastKey - leaves[from-1].lastKey) // keys out of order wrap to a huge bound
		if bound <= uint64(part.Bytes/minRowBytes) {
			part.MaxRows = int(bound)
			return part, nil
		}
	}
	err := f.eachLeaf(part, make([]byte, readBytes), func(leaf *node) error {
		part.MaxRows += leaf.cells()
		return nil
	})
	return part, err
}

// keyedLeaf is a leaf page and the highest rowid that it may hold.
type keyedLeaf struct {
	page    uint32
	lastKey int64
}

// findLeaves lists a table's leaves in row order. It reads only the first of them.
func (f *File) findLeaves(root uint32) ([]keyedLeaf, error) {
	w := walker{file: f, seen: bitset.New(int(f.pages) + 1), leafDepth: unknownDepth}
	err := w.walk(root, 0, math.MaxInt64)
	return w.leaves, err
}

const unknownDepth = -1

// walker descends a table's tree from left to right.
type walker struct {
	file      *File
	seen      bitset.Set
	leaves    []keyedLeaf
	leafDepth int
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
		n, err := w.file.readNode(number)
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
	if len(w.leaves) == cap(w.leaves) {
		w.leaves = slices.Grow(w.leaves, len(w.leaves)) // append's small steps would leave four times as much garbage
	}
	w.leaves = append(w.leaves, keyedLeaf{page: number, lastKey: lastKey})
	return nil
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

func (f *File) readNode(number uint32) (node, error) {
	page := make([]byte, f.pageSize)
	if err := f.read(number, page); err != nil {
		return node{}, err
	}
	return f.parseNode(number, page)
}
