package ranks

import (
	"cmp"
	"math"
	"slices"

	"github.com/nsysq/nsysq/internal/analysis/peers"
	"github.com/nsysq/nsysq/internal/analysis/sample"
)

// Collective is the selected exchanges of one kind, over all ranks.
type Collective struct {
	Kind string
	// Sample has their durations, and Split divides the sum of those.
	sample.Sample
	Split Split
	// Bytes is the sum of their sizes, or -1 if one is not recorded.
	Bytes int64
	// moved is the bytes of those that were matched and block, and moving their time of transfer.
	moved, moving int64
}

// Bandwidth is in bytes per second of transfer, as one rank sees it. It is NaN where that is unknown.
func (c *Collective) Bandwidth() float64 {
	const second = 1e9
	if c.Bytes < 0 || c.moving == 0 || !c.Split.Known() {
		return math.NaN()
	}
	return second * float64(c.moved) / float64(c.moving)
}

func (c *Collective) add(e *peers.Exchange) {
	c.Split.Total += e.Len()
	if min(c.Bytes, e.Bytes) < 0 || e.Bytes > math.MaxInt64-c.Bytes {
		c.Bytes = -1
	} else {
		c.Bytes += e.Bytes
	}
	if !e.Matched() {
		return
	}
	c.Split.Wait += e.Wait
	c.Split.Transfer += e.Transferring().Len()
	if e.Kind.Role != peers.Local { // such a call returns before its bytes have moved
		c.moved += e.Bytes
		c.moving += e.Transferring().Len()
	}
}

func sumCollectives(ranks []*Rank) []Collective {
	var durations sample.Groups[string]
	var all []Collective
	counted := map[*peers.Exchange]bool{} // only for the calls that several GPUs share
	users := map[*peers.Party]int{}
	for _, rank := range ranks {
		users[rank.calls]++
	}
	for _, rank := range ranks {
		shares := rank.calls != nil && users[rank.calls] > 1
		for _, e := range rank.selected {
			if counted[e] {
				continue
			}
			if shares {
				counted[e] = true
			}
			index := durations.Add(e.Kind.Name, e.Len())
			if index == len(all) {
				all = append(all, Collective{Kind: e.Kind.Name})
			}
			all[index].add(e)
		}
	}
	for i := range all {
		all[i].Sample = sample.Of(durations.Values[i])
	}
	slices.SortFunc(all, func(a, b Collective) int {
		return cmp.Or(cmp.Compare(b.Sum, a.Sum), cmp.Compare(a.Kind, b.Kind))
	})
	return all
}
