package model

import (
	"math"
	"slices"
	"sync/atomic"

	"github.com/nsysq/nsysq/internal/base/parallel"
	"github.com/nsysq/nsysq/trace"
)

// Parents gives, for each range, the innermost one that holds it whole, or None. Where the range's own thread
// has none, that may be one of its lender's. The caller may change the result.
func (m *Model) Parents() []int32 {
	parents := Filled(m.Ranges.Len(), int32(None))
	stacks := make([]stack, len(m.Trace.Threads))
	// Without this bound, ranges that all cross each other would each search the whole stack.
	latestEnd := Filled(len(m.Trace.Threads), int64(math.MinInt64))
	for i := range m.Ranges.Len() {
		r := m.Ranges.At(i)
		thread := r.Thread()
		if r.End <= latestEnd[thread] {
			parents[i] = stacks[thread].holder(r)
		}
		if host := m.Lender(thread); parents[i] == None && host != None {
			parents[i] = stacks[host].holder(r)
		}
		stacks[thread].push(r.Start, openRange{r.End, int32(i)})
		latestEnd[thread] = max(latestEnd[thread], r.End)
	}
	return parents
}

// holder is the innermost range on the stack that is open from r's start to its end, or None.
func (s *stack) holder(r trace.Range) int32 {
	s.innermost(r.Start)
	for _, open := range slices.Backward(*s) {
		if open.end >= r.End && open.end > r.Start {
			return open.index
		}
	}
	return None
}

// Path is a name under a chain of other names.
type Path struct {
	// Parent is the index of an earlier path, or None.
	Parent, Name int32
}

// Paths finds the distinct call paths, and the one of each range.
func (m *Model) Paths() (paths []Path, pathOf []int32) {
	pathOf = m.Parents() // a parent comes before its children, so each entry can be overwritten in turn
	index := map[Path]int32{}
	for i, parent := range pathOf {
		path := Path{Parent: None, Name: m.NameID(m.Ranges.At(i))}
		if parent != None {
			path.Parent = pathOf[parent]
		}
		id, known := index[path]
		if !known {
			id = int32(len(paths))
			index[path] = id
			paths = append(paths, path)
		}
		pathOf[i] = id
	}
	return paths, pathOf
}

// DeeperThan reports whether more than limit ranges nest on some thread.
func DeeperThan(t *trace.Trace, limit int) bool {
	ranges := t.RangeList()
	if !mayNest(ranges, limit) {
		return false
	}
	stacks := make([]stack, len(t.Threads))
	for i := range ranges.Len() {
		r := ranges.At(i)
		open := &stacks[r.Thread()]
		for len(*open) > 0 && (*open)[len(*open)-1].end < r.End { // one that r outlasts does not hold it
			*open = (*open)[:len(*open)-1]
		}
		open.push(r.Start, openRange{end: r.End})
		if len(*open) > limit {
			return true
		}
	}
	return false
}

// mayNest is a quick test: nesting that deep needs a range that is still open when the depth-th after it starts.
func mayNest(ranges *trace.RangeList, depth int) bool {
	var found atomic.Bool
	parallel.Split(max(ranges.Len()-depth, 0), func(from, to int) {
		earliest := ranges.At(from + depth).Start // few ranges last until then, so the rest need no second look
		for i := from; i < to; i++ {
			if end := ranges.At(i).End; end > earliest && end > ranges.At(i+depth).Start {
				found.Store(true)
				return
			}
		}
	})
	return found.Load()
}
