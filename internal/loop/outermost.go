package loop

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/diag"
	"github.com/nsysq/nsysq/internal/framework"
	"github.com/nsysq/nsysq/internal/meter"
	"github.com/nsysq/nsysq/internal/model"
)

// outermost lists the names that repeat within a process and are mostly not inside another that does,
// the likeliest step first. A library's ranges count only if none of the program's own repeats.
func outermost(m *model.Model) []int32 {
	counts := m.Counts()
	repeats := preferOwn(m, repeating(m, counts))
	outside := countOutside(m, repeats)
	var mostly, sometimes []int32
	for name := range int32(len(repeats)) {
		if repeats[name] && 2*outside[name] > counts[name] {
			mostly = append(mostly, name)
		} else if repeats[name] && outside[name] > 0 {
			sometimes = append(sometimes, name)
		}
	}
	if len(mostly) == 0 { // each is mostly inside another
		return likeliestFirst(m, sometimes)
	}
	return likeliestFirst(m, mostly)
}

// repeating marks the names that have two whole instances in one process.
func repeating(m *model.Model, counts []int) []bool {
	type occurrence struct{ name, process int32 }
	repeats := make([]bool, len(m.Names))
	seen := map[occurrence]bool{}
	for i := range m.Ranges.Len() {
		r := m.Ranges.At(i)
		name := m.NameID(r)
		if repeats[name] || counts[name] < 2 || !Whole(m, i) {
			continue
		}
		key := occurrence{name, m.ProcessOf(r.Thread())}
		repeats[name] = seen[key]
		seen[key] = true
	}
	return repeats
}

// preferOwn unmarks the libraries' names, unless there are no others.
func preferOwn(m *model.Model, marked []bool) []bool {
	own := slices.Clone(marked)
	for name, ofLibrary := range framework.FromLibrary(m.Facts) {
		own[name] = own[name] && !ofLibrary
	}
	if slices.Contains(own, true) {
		return own
	}
	return marked
}

// countOutside counts each name's instances that are not inside a repeating range of another name.
func countOutside(m *model.Model, repeats []bool) []int {
	outside := make([]int, len(m.Names))
	inside := make([]bool, m.Ranges.Len())
	for i, parent := range m.Parents() {
		name := m.NameID(m.Ranges.At(i))
		if parent != model.None {
			around := m.NameID(m.Ranges.At(int(parent)))
			inside[i] = inside[parent] || repeats[around] && around != name
		}
		if !inside[i] {
			outside[name]++
		}
	}
	return outside
}

// likeliestFirst puts the names with GPU work first, and among those the longest.
func likeliestFirst(m *model.Model, names []int32) []int32 {
	if len(names) < 2 { // and nothing need be measured
		return names
	}
	usages := meter.ByName(m)
	slices.SortFunc(names, func(a, b int32) int {
		x := &usages[a]
		y := &usages[b]
		return cmp.Or(
			cmp.Compare(min(y.Ops, 1), min(x.Ops, 1)),
			cmp.Compare(max(y.Wall, y.Busy), max(x.Wall, x.Busy)),
			cmp.Compare(m.Names[a].String(), m.Names[b].String()),
		)
	})
	return names
}

// fallBack chooses among the ranges that repeat, where no loop holds much of the work or there is no work.
func (s *survey) fallBack() (*Loop, error) {
	m := s.folded
	if s.scout != nil { // numbered ranges were candidates, and are no loop
		m = s.plain
	}
	names := outermost(m)
	if len(names) == 0 {
		return nil, s.noLoop()
	}
	l, err := OfInstances(m, m.Instances(names[0]))
	if err != nil {
		return nil, NoLoopError{err}
	}
	l.Minor = s.scout != nil
	l.OfLibrary = framework.FromLibrary(m.Facts)[names[0]]
	return l, nil
}

func (s *survey) noLoop() error {
	m := s.plain
	var names []string
	for name, count := range m.Counts() {
		if count > 0 {
			names = append(names, strconv.Quote(human.Clip(m.Names[name].String())))
		}
	}
	ranges := "no range repeats (there are " + human.List(names, 12) + ")"
	cure := "Put a range around each step."
	if len(names) == 0 {
		ranges = "no NVTX range was read"
		cure = diag.HowToAddRanges(m.Trace)
	}
	if s.scout == nil {
		return NoLoopError{fmt.Errorf("there are no steps: %s. %s", ranges, cure)}
	}
	return NoLoopError{fmt.Errorf("there are no steps: %s, and no kernel comes round %d times with the same work "+
		"between. If one starts each step, name it with --anchor. %s", ranges, leastStarts, cure)}
}
