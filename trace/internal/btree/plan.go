package btree

import (
	"encoding/binary"
	"math"
)

// Part is a run of a table's leaf pages that can be scanned on its own.
type Part struct {
	leaves []uint32
	// MaxRows bounds the rows in the part, and is exact unless rows were deleted.
	MaxRows int
	// Bytes is the size of its pages.
	Bytes int64
}

type leaf struct {
	page    uint32
	lastKey int64
}

type planner struct {
	*File
	seen      []uint64
	leaves    []leaf
	leafDepth int
}

// Plan divides the table rooted at a page into parts, in row order. It reads little but interior pages.
func (f *File) Plan(root uint32) ([]Part, error) {
	p := planner{File: f, seen: make([]uint64, f.pages/64+1), leafDepth: -1}
	if err := p.walk(root, 0, math.MaxInt64); err != nil {
		return nil, err
	}
	var parts []Part
	per := partBytes / f.pageSize
	for from := 0; from < len(p.leaves); from += per {
		to := min(from+per, len(p.leaves))
		part := Part{leaves: make([]uint32, 0, to-from), Bytes: int64(to-from) * int64(f.pageSize)}
		for _, l := range p.leaves[from:to] {
			part.leaves = append(part.leaves, l.page)
		}
		// Rowids rise by at least 1, so the keys around a part bound its rows without reading it.
		bound := uint64(math.MaxUint64)
		if from > 0 {
			bound = uint64(p.leaves[to-1].lastKey - p.leaves[from-1].lastKey)
		}
		if bound <= uint64(part.Bytes/minRowBytes) {
			part.MaxRows = int(bound)
		} else if err := f.eachLeaf(part, make([]byte, max(readBytes, f.pageSize)), func(_ uint32, n *node) error {
			part.MaxRows += n.cells()
			return nil
		}); err != nil {
			return nil, err
		}
		parts = append(parts, part)
	}
	return parts, nil
}

func (p *planner) walk(number uint32, depth int, lastKey int64) error {
	switch {
	case number == 0 || number > p.pages:
		return damaged(number, "is referred to but does not exist")
	case p.seen[number/64]&(1<<(number%64)) != 0 || depth > maxDepth:
		return damaged(number, "is part of a loop")
	}
	p.seen[number/64] |= 1 << (number % 64)
	if depth == p.leafDepth { // all leaves are equally deep, which the scan checks
		p.leaves = append(p.leaves, leaf{number, lastKey})
		return nil
	}
	page := make([]byte, p.pageSize)
	if err := p.read(number, page); err != nil {
		return err
	}
	n, err := p.node(number, page)
	switch {
	case err != nil:
		return err
	case n.leaf && p.leafDepth >= 0:
		return damaged(number, "is a leaf at the wrong depth")
	case n.leaf:
		p.leafDepth, p.leaves = depth, append(p.leaves, leaf{number, lastKey})
		return nil
	}
	for i := range n.cells() {
		cell := n.cell(i)
		if cell == nil {
			return damaged(number, "points outside itself")
		}
		key, _ := varint(cell[4:])
		if err := p.walk(binary.BigEndian.Uint32(cell), depth+1, int64(key)); err != nil {
			return err
		}
	}
	return p.walk(n.right, depth+1, lastKey)
}

// readBytes is small enough to stay in the processor's cache, and large enough to make system calls rare.
const readBytes = 256 << 10

// eachLeaf reads a part's pages, consecutive ones together.
func (f *File) eachLeaf(part Part, buffer []byte, visit func(number uint32, n *node) error) error {
	var n node
	for leaves := part.leaves; len(leaves) > 0; {
		run := 1
		for run < len(leaves) && (run+1)*f.pageSize <= len(buffer) && leaves[run] == leaves[0]+uint32(run) {
			run++
		}
		err := f.read(leaves[0], buffer[:run*f.pageSize])
		if err != nil {
			return err
		}
		for i, number := range leaves[:run] {
			if n, err = f.node(number, buffer[i*f.pageSize:]); err != nil {
				return err
			}
			if !n.leaf || n.cells() == 0 && len(part.leaves) > 1 {
				return damaged(number, "should hold rows and does not")
			}
			if err := visit(number, &n); err != nil {
				return err
			}
		}
		leaves = leaves[run:]
	}
	return nil
}
