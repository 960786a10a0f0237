package replay

import (
	"cmp"
	"slices"
	"sort"

	"github.com/nsysq/nsysq/internal/analysis/comm"
	"github.com/nsysq/nsysq/internal/analysis/peers"
	"github.com/nsysq/nsysq/internal/model"
)

type exchange = peers.Exchange

// placed is an exchange that is in the graph, with the points at its start and end.
type placed struct {
	*exchange
	start, end pointID
}

// exchanges is the communication of a job, matched across its ranks.
type exchanges struct {
	outcome peers.Outcome
	// These have an entry per export. The kernels go by the index of their op.
	calls   [][]*exchange
	kernels []map[int32]*exchange

	inOrder []placed
	places  map[*exchange]placed
}

// matchExchanges also puts the exports on the clock of the first.
func matchExchanges(parts []*part) *exchanges {
	x := &exchanges{places: map[*exchange]placed{}}
	exports := make([]peers.Export, len(parts))
	for i, p := range parts {
		exports[i] = x.addExport(p)
	}
	x.outcome = peers.Match(exports)
	first := exports[0]
	for i, p := range parts {
		var shifts []int64
		for _, party := range exports[i].Parties {
			for k := range party.Exchanges {
				shifts = append(shifts, party.Exchanges[k].Shift())
			}
		}
		switch slices.Sort(shifts); {
		case len(shifts) > 0:
			p.shift = shifts[len(shifts)/2]
		case first.HasUnix && exports[i].HasUnix:
			p.shift = exports[i].Unix - first.Unix
		default:
			p.shift = parts[0].Origin - p.Origin
		}
	}
	return x
}

func (x *exchanges) addExport(p *part) peers.Export {
	var export peers.Export
	export.Unix, export.HasUnix = model.UnixOffset(p.Trace)
	var calls []*exchange
	kernels := map[int32]*exchange{}
	for process := range int32(len(p.Trace.Processes)) {
		if party := comm.OfProcess(p.Facts, process); party != nil {
			export.Parties = append(export.Parties, party)
			for i := range party.Exchanges {
				calls = append(calls, &party.Exchanges[i])
			}
		}
	}
	for gpu := range int32(len(p.Trace.GPUs)) {
		if party := comm.OfGPU(p.Facts, p.isComm, gpu); party != nil {
			export.Parties = append(export.Parties, party)
			for i := range party.Exchanges {
				kernels[party.Exchanges[i].Index] = &party.Exchanges[i]
			}
		}
	}
	slices.SortFunc(calls, func(a, b *exchange) int { return cmp.Compare(a.Index, b.Index) })
	x.calls = append(x.calls, calls)
	x.kernels = append(x.kernels, kernels)
	return export
}

// mpiCallsOf lists those of an export that reach into its window, by start.
func (x *exchanges) mpiCallsOf(p *part) []*exchange {
	return slices.DeleteFunc(x.calls[p.index], func(e *exchange) bool {
		return e.End <= p.window.Start || e.Start > p.window.End
	})
}

func (x *exchanges) place(e *exchange, start, end pointID) {
	x.places[e] = placed{e, start, end}
	x.inOrder = append(x.inOrder, x.places[e])
}

// placeKernel reports whether an op is an exchange, whose edges are then left to link.
func (x *exchanges) placeKernel(p *part, op int32) bool {
	if !p.isComm[p.Trace.Ops[op].Shape] {
		return false
	}
	e := x.kernels[p.index][op]
	if e != nil {
		x.place(e, p.starts[op], p.starts[op]+1)
	}
	return e != nil
}

// link lets each exchange end one transfer after its own start, and after its peers' arrival.
// One that was not matched keeps its whole length.
func (x *exchanges) link(b *builder) {
	for seats, together := range x.outcome.Meetings {
		seats = slices.DeleteFunc(seats, func(s peers.Seat) bool { return x.places[s.Done].exchange == nil })
		switch {
		case len(seats) < 2:
		case together:
			x.linkTogether(b, seats)
		default:
			x.linkApart(b, seats)
		}
	}
	for _, e := range x.inOrder {
		own := edge{from: e.start, to: e.end, length: e.Len(), kind: runs}
		if e.Matched() {
			b.transfer[e.end] = e.Transferring().Len()
			own.length = e.Transferring().Len()
			own.kind = transfers
		}
		b.link(own)
	}
}

// linkTogether adds a point at which the last rank arrives. Each rank reaches it as much too early as it waited,
// which holds even if their clocks disagree.
func (x *exchanges) linkTogether(b *builder, seats []peers.Seat) {
	last := slices.MinFunc(seats, func(s, other peers.Seat) int { return cmp.Compare(s.Wait, other.Wait) })
	at := b.points[x.places[last.Done].start]
	at.time += last.Wait
	meeting := b.addPoint(at)
	for _, s := range seats {
		own := x.places[s.Done]
		b.link(edge{from: own.start, to: meeting, length: at.time - b.points[own.start].time - s.Wait, kind: arrives})
		if s.Done.Matched() && s.Done.Kind.Role != peers.Local {
			alsoWaited := s.Done.Wait - s.Wait // for another meeting in the same call
			b.link(edge{from: meeting, to: own.end, length: b.points[own.end].time - at.time - alsoWaited, kind: transfers})
		}
	}
}

// linkApart lets each rank wait for the last peer that arrived before it left.
func (x *exchanges) linkApart(b *builder, seats []peers.Seat) {
	type arrival struct {
		point pointID
		seat  int
	}
	var arrivals []arrival
	for i, s := range seats {
		arrivals = append(arrivals, arrival{x.places[s.Done].start, i})
		if posted := x.places[s.Posted]; posted.exchange != nil && s.Posted != s.Done {
			arrivals = append(arrivals, arrival{posted.start, i})
		}
	}
	timeOf := func(a arrival) int64 { return b.points[a.point].time }
	slices.SortStableFunc(arrivals, func(a, other arrival) int { return cmp.Compare(timeOf(a), timeOf(other)) })
	for i, s := range seats {
		own := x.places[s.Done]
		seen := sort.Search(len(arrivals), func(k int) bool { return timeOf(arrivals[k]) > b.points[own.end].time })
		for seen > 0 && arrivals[seen-1].seat == i {
			seen--
		}
		if seen == 0 || !s.Done.Matched() || s.Done.Kind.Role == peers.Local {
			continue
		}
		peer := arrivals[seen-1]
		at := b.points[own.start]
		at.time = max(at.time, timeOf(peer))
		meeting := b.addPoint(at)
		b.link(edge{from: own.start, to: meeting, kind: arrives})
		b.link(edge{from: peer.point, to: meeting, kind: arrives})
		b.link(edge{from: meeting, to: own.end, length: s.Done.Transferring().Len(), kind: transfers})
	}
}

// HasTransfers reports whether any communication was matched, so that its transfer is known.
func (g *Graph) HasTransfers() bool { return len(g.transfer) > 0 }
