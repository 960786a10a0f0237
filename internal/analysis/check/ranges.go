package check

import (
	"cmp"
	"slices"

	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/framework"
	"github.com/nsysq/nsysq/internal/meter"
	"github.com/nsysq/nsysq/internal/model"
)

// mostRanges is how many ranges get a finding of one kind.
const mostRanges = 3

// ownUsages gives the usage of each of the program's own names. A library's stay empty, and so get no finding.
// Under PyTorch, those are nearly all the ranges there are.
var ownUsages = model.PerSelection(func(m *model.Model) []meter.Usage {
	fromLibrary := framework.FromLibrary(m.Facts)
	if !slices.Contains(fromLibrary, true) {
		return meter.ByName(m) // which other analyses share
	}
	return meter.Measure(m, meter.Rows{Count: len(m.Names), Skipped: fromLibrary})
})

// worstRanges lists the program's own ranges with most time at stake, but not those inside one that has enough.
// A range with lost launches or without an end is left out, since its numbers are in doubt.
func (c *checker) worstRanges(of int64, atStake func(name int32) int64) []int32 {
	usages := ownUsages(c.Model)
	var names []int32
	for name := range int32(len(usages)) {
		complete := usages[name].Lost == 0 && usages[name].Unclosed == 0
		if complete && c.matters(atStake(name), of) {
			names = append(names, name)
		}
	}
	names = c.outermost(names)
	slices.SortFunc(names, func(a, b int32) int {
		return cmp.Or(cmp.Compare(atStake(b), atStake(a)), cmp.Compare(c.Names[a].String(), c.Names[b].String()))
	})
	return names[:min(len(names), mostRanges)]
}

// outermost keeps the names with an instance that no other instance of these names holds on its thread.
func (c *checker) outermost(names []int32) []int32 {
	if len(names) == 0 {
		return nil
	}
	listed := make([]bool, len(c.Names))
	for _, name := range names {
		listed[name] = true
	}
	kept := make([]bool, len(c.Names))
	holders := make([]interval.Span, len(c.Trace.Threads)) // each thread's last outermost instance
	for i := range c.Ranges.Len() {
		r := c.Ranges.At(i)
		name := c.NameID(r)
		if !listed[name] {
			continue
		}
		holder := &holders[r.Thread()]
		if r.Start < holder.Start || r.End > holder.End {
			kept[name] = true
			*holder = model.RangeSpan(r)
		}
	}
	return slices.DeleteFunc(names, func(name int32) bool { return !kept[name] })
}

// shortName is a range's name as a sentence quotes it.
func (c *checker) shortName(name int32) string { return human.Clip(c.Names[name].String()) }
