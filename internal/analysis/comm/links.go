package comm

import (
	"slices"

	"github.com/nsysq/nsysq/internal/analysis/peers"
	"github.com/nsysq/nsysq/trace"
)

// unknown is an argument that was not recorded.
const unknown = -1

// membership is a process's part in a communicator.
type membership struct {
	group peers.Group
	place int64
}

// linker turns the arguments of one process's MPI calls, which mean something only there, into links, which are the
// same in every process.
type linker struct {
	party *peers.Party
	// groups is by handle. A Size of 0 is unknown.
	groups map[int64]membership
	// Of the links of calls that do not block, these have the indices of those that no wait has named yet:
	// by request, and by thread those that no wait has followed either.
	byRequest  map[int64]int
	unfollowed map[int32][]int
}

func newLinker(t *trace.Trace, process int32, calls []int32) *linker {
	l := &linker{
		party:      &peers.Party{MPI: true},
		groups:     map[int64]membership{},
		byRequest:  map[int64]int{},
		unfollowed: map[int32][]int{},
	}
	rank, hasRank := t.MPIRanks[process]
	if !hasRank {
		return l
	}
	if len(t.MPICommunicators) == 0 {
		l.assumeWorld(t, rank, calls)
	}
	for _, c := range t.MPICommunicators {
		if c.Rank == rank {
			l.addCommunicator(c)
		}
	}
	return l
}

// world is the root of the communicator that MPI begins with.
const world = -1

func (l *linker) addCommunicator(c trace.MPICommunicator) {
	_, reused := l.groups[c.Handle]
	l.party.JobSize = max(l.party.JobSize, c.Size)
	group := peers.Group{Root: c.Root, ID: c.RootID, Size: c.Size}
	switch {
	case reused || c.Size < 1 || c.LocalRank < 0:
		l.groups[c.Handle] = membership{place: unknown}
	case c.Size == 1: // no other process has it
		l.groups[c.Handle] = membership{peers.Group{Root: c.Rank, ID: c.Handle, Size: 1}, c.LocalRank}
	case c.Parent <= 0:
		l.groups[c.Handle] = membership{peers.Group{Root: world, Size: c.Size}, c.LocalRank}
	case c.Root >= 0 && c.RootID >= 0:
		l.groups[c.Handle] = membership{group, c.LocalRank}
	}
}

// assumeWorld takes peers for ranks of the whole job, if the process uses one communicator throughout.
func (l *linker) assumeWorld(t *trace.Trace, rank int64, calls []int32) {
	for _, call := range calls {
		if handle := argumentsOf(t, call).Communicator; handle != unknown {
			l.groups[handle] = membership{peers.Group{Root: world}, rank}
		}
	}
	if len(l.groups) > 1 {
		clear(l.groups)
	}
}

// add takes one row of the exchange with that index.
func (l *linker) add(exchange int, thread int32, f *function, arguments trace.MPIArguments) {
	if f.action == completes {
		l.complete(exchange, thread, arguments.Request)
		return
	}
	link, known := l.linkOf(f.action, arguments)
	if !known {
		return
	}
	link.Posted = exchange
	link.Done = exchange
	if !f.blocks {
		link.Done = unknown
		l.unfollowed[thread] = append(l.unfollowed[thread], len(l.party.Links))
		l.byRequest[arguments.Request] = len(l.party.Links)
	}
	l.party.Links = append(l.party.Links, link)
}

func (l *linker) linkOf(does action, arguments trace.MPIArguments) (link peers.Link, known bool) {
	member, known := l.groups[arguments.Communicator]
	if !known || member.place == unknown || does == other {
		return link, false
	}
	link = peers.Link{Channel: peers.Channel{Group: member.group}, Place: member.place}
	if does == collects {
		return link, member.group.Size > 0
	}
	c := &link.Channel
	c.Direct = true
	c.Tag = arguments.Tag
	c.From = member.place
	c.To = arguments.Peer
	// A swap goes both ways, so both ranks put the lower first. Its tags may differ.
	if does == receives || does == swaps && c.To < c.From {
		c.From, c.To = c.To, c.From
	}
	if does == swaps {
		c.Tag = unknown
	}
	return link, arguments.Peer >= 0
}

// complete gives a wait the call with its request. A call that no wait names ends in its thread's next wait.
func (l *linker) complete(wait int, thread int32, request int64) {
	links := l.party.Links
	for _, link := range l.unfollowed[thread] {
		if links[link].Done == unknown {
			links[link].Done = wait
		}
	}
	delete(l.unfollowed, thread)
	if link, pending := l.byRequest[request]; pending && request != unknown {
		links[link].Done = wait
		delete(l.byRequest, request)
	}
}

// finish lets a call that nothing waited for stand by itself, so that its peer's still finds it.
func (l *linker) finish() *peers.Party {
	for i := range l.party.Links {
		if link := &l.party.Links[i]; link.Done == unknown {
			link.Done = link.Posted
		}
	}
	l.party.Links = slices.Clip(l.party.Links)
	return l.party
}
