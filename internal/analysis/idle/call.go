package idle

import (
	"sort"

	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/trace"
)

// searchedCalls bounds the look around a gap, which a million gaps could not otherwise afford.
const searchedCalls = 512

// LongestCall names the MPI, CUDA or OS call in which the thread that launched an op spent most of
// [start, end), or "" if no call takes a quarter of it.
func LongestCall(f *model.Facts, of *Gap) string {
	op, start, end := of.Next, of.Start, of.Start+of.Duration
	t := f.Trace
	launch := t.Ops[op].Launch
	if launch == model.None {
		return ""
	}
	gap := interval.Span{Start: start, End: min(end, t.Calls[launch].End)}
	name, most := "", (end-start)/4
	for _, calls := range [][]trace.Call{t.MPICalls, t.Calls, t.OSCalls} {
		last := sort.Search(len(calls), func(i int) bool { return calls[i].Start >= gap.End })
		for i := last - 1; i >= 0 && gap.Len() > most && (calls[i].Start >= gap.Start || i >= last-searchedCalls); i-- {
			c := &calls[i]
			if c.Thread != t.Calls[launch].Thread {
				continue
			}
			if inside := model.CallSpan(c).Clip(gap).Len(); inside > most {
				name, most = f.Classes[c.Name].Name, inside
			}
			if c.Start < gap.Start {
				break
			}
		}
	}
	return name
}
