package peers

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/nsysq/nsysq/internal/base/interval"
)

// family is what exchanges must have in common to be matched. Sends, receives and waits are all one.
type family struct {
	mpi  bool
	name string
}

func familyOf(party *Party, e *Exchange) family {
	if e.Kind.Role == Message {
		return family{mpi: party.MPI}
	}
	return family{party.MPI, e.Kind.Name}
}

// blocks reports whether it ends together with a peer's, if it had to wait.
func (e *Exchange) blocks() bool { return e.Kind.Role != Local && e.Kind.Role != Polling }

// matchTogether matches what is still unmatched. An export does not say which ranks an NCCL kernel is for, and a job
// has several groups. But those of one collective end together, and the same groups meet again and again.
func matchTogether(parties []*Party, captured interval.Span) []meeting {
	var families []family
	unmatched := map[family][][]seat{} // for each party that has any
	for _, party := range parties {
		for i := range party.Exchanges {
			e := &party.Exchanges[i]
			if e.Matched() || !e.blocks() {
				continue
			}
			f := familyOf(party, e)
			lists := unmatched[f]
			if lists == nil {
				families = append(families, f)
			}
			if lists == nil || lists[len(lists)-1][0].party != party {
				lists = append(lists, nil)
			}
			last := len(lists) - 1
			lists[last] = append(lists[last], seat{party: party, posted: e, done: e})
			unmatched[f] = lists
		}
	}
	var all []meeting
	for _, f := range families {
		meetings := inOrder(unmatched[f])
		if meetings == nil {
			meetings = recurring(cluster(slices.Concat(unmatched[f]...)), len(unmatched[f]), captured)
		}
		for _, m := range meetings {
			for _, s := range m {
				s.done.open = false
			}
			all = append(all, m.accept())
		}
	}
	return all
}

// nearlyAll is the share of the matches by order that must end together.
const nearlyAll = 0.95

// inOrder is for the usual case, in which all parties are one group. It tells apart exchanges that follow each other
// faster than the tolerance. It is nil unless the k-th of all parties overlap, and nearly always end together.
func inOrder(lists [][]seat) []meeting {
	count := len(lists[0])
	if len(lists) < 2 || slices.ContainsFunc(lists, func(list []seat) bool { return len(list) != count }) {
		return nil
	}
	meetings := make([]meeting, count)
	together := 0
	for k := range meetings {
		for _, list := range lists {
			meetings[k] = append(meetings[k], list[k])
		}
		if !meetings[k].overlaps() {
			return nil
		}
		if meetings[k].endsTogether() {
			together++
		}
	}
	if float64(together) < nearlyAll*float64(count) {
		return nil
	}
	return meetings
}

// cluster goes through the seats by their ends. One joins those before it if it ends within the tolerance of their
// first, had begun by then, and its party is not among them. With a tolerance of 100 µs:
//
//	party   A     B     C     D     A     C
//	end     1000  1020  1400  1410  1450  1470
//	        |---------| |---------------| |--     C is too late for the first, and in the second already
func cluster(seats []seat) []meeting {
	slices.SortStableFunc(seats, func(a, b seat) int { return cmp.Compare(a.done.ended(), b.done.ended()) })
	var meetings []meeting
	seatedIn := map[*Party]int{} // the number of its last meeting, from 1
	for len(seats) > 0 {
		first := seats[0].done
		transfer := first.Len()
		size := 0
		for _, s := range seats {
			transfer = min(transfer, s.done.Len())
			together := s.done.ended() <= first.ended()+tolerance(transfer) && s.done.began() <= first.ended()+slack
			if !together || seatedIn[s.party] > len(meetings) {
				break
			}
			seatedIn[s.party] = len(meetings) + 1
			size++
		}
		meetings = append(meetings, seats[:size:size])
		seats = seats[size:]
	}
	return meetings
}

// recurring keeps the meetings of all parties, and those of a smaller group that meets at least twice while all are
// captured. Other ends fall together by chance, or lack a rank whose capture began later.
func recurring(meetings []meeting, parties int, captured interval.Span) []meeting {
	times := map[string]int{}
	for _, m := range meetings {
		if ends := m.ends(); ends.End >= captured.Start && ends.Start <= captured.End {
			times[m.members()]++
		}
	}
	return slices.DeleteFunc(meetings, func(m meeting) bool {
		return len(m) < 2 || len(m) < parties && times[m.members()] < 2
	})
}

// members is the same for meetings of the same parties.
func (m meeting) members() string {
	ids := make([]int, len(m))
	for i, s := range m {
		ids[i] = s.party.id
	}
	slices.Sort(ids)
	var key []byte
	for _, id := range ids {
		key = binary.AppendUvarint(key, uint64(id))
	}
	return string(key)
}

// capturedByAll is the time, on the job's clock, that lies between the first and last exchange of every export.
func capturedByAll(exports []Export) interval.Span {
	all := interval.Always
	for _, export := range exports {
		own := interval.Nothing
		for _, party := range export.Parties {
			for i := range party.Exchanges {
				e := &party.Exchanges[i]
				own = own.Hull(interval.Span{Start: e.began(), End: e.ended()})
			}
		}
		if own != interval.Nothing {
			all = all.Clip(own)
		}
	}
	return all
}
