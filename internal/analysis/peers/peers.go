// Package peers matches the communication of a job's ranks, and so tells waiting from transferring.
//
// No rank can leave a collective before the last has joined it. So the shortest participant's time is the transfer,
// and what the others spent beyond that is waiting:
//
//	rank 0   [---------- waits ----------|- transfer -)
//	rank 1                 [--- waits ---|- transfer -)
//	rank 2                               [- transfer -)
//
// [Match] goes through these stages, each in a file of its own:
//
//	clock.go      puts the exports on one clock
//	recorded.go   matches what the exports record: communicators, peers and order
//	together.go   matches the rest by kind and by ending together
//	meeting.go    says who waited how long in each match, and for whom
//	delay.go      says who was late, and not just held up by a third
package peers

import (
	"slices"

	"github.com/nsysq/nsysq/internal/base/interval"
)

// Role says how an exchange depends on other ranks.
type Role uint8

// The roles.
const (
	// Symmetric is a collective that no rank leaves before all have joined, such as an all-reduce.
	Symmetric Role = iota
	// Rooted is a collective that some may leave early, such as a broadcast.
	Rooted
	// Message sends, receives, or waits for calls that did not block.
	Message
	// Local waits for nobody. It may start something that a later call waits for.
	Local
	// Polling asks whether a peer is ready. No other rank has a counterpart of it.
	Polling
)

// Kind is what some exchanges do.
type Kind struct {
	Name string
	Role Role
}

// Exchange is a communication kernel or an MPI call.
type Exchange struct {
	interval.Span
	Kind *Kind
	// Asked is when the CPU called or launched it. Bytes is -1 if it was not recorded.
	Asked, Bytes int64
	// Index is that of the op or the MPI call in its trace.
	Index int32

	// Wait is how long from its start it waited, and For is for whom. [Match] sets them.
	Wait int64
	For  *Party
	// met is set once it was matched, and open while a recorded peer of it was not.
	met, open bool
	// shift puts its times on the job's clock.
	shift int64
}

// Matched reports whether its waiting is known.
func (e *Exchange) Matched() bool { return e.Kind.Role == Local || e.met && !e.open }

// Waiting is its first part. It means nothing unless it is Matched.
func (e *Exchange) Waiting() interval.Span {
	return interval.Span{Start: e.Start, End: e.Start + e.Wait}
}

// Transferring is the part after Waiting.
func (e *Exchange) Transferring() interval.Span {
	return interval.Span{Start: e.Start + e.Wait, End: e.End}
}

// Shift is what puts its times on the job's clock. [Match] sets it.
func (e *Exchange) Shift() int64 { return e.shift }

// began and ended are on the job's clock.
func (e *Exchange) began() int64 { return e.Start + e.shift }
func (e *Exchange) ended() int64 { return e.End + e.shift }

// Party is one side of many exchanges: the communication kernels of a GPU, or the MPI calls of a process.
type Party struct {
	// Exchanges are in order of start.
	Exchanges []Exchange
	Links     []Link
	// JobSize is the number of processes in its MPI job, or 0 if that is not recorded. MPI is set for MPI calls.
	JobSize int64
	MPI     bool

	// First is its first exchange that waits for a peer, or nil. [Match] sets it.
	First *Exchange

	// id is its place among all parties.
	id int
	// Parties with the same clock are on one that was checked.
	clock int
}

// Link is what an export records of an exchange's peers.
type Link struct {
	Channel Channel
	// Place is the party's number in the channel's group.
	Place int64
	// Posted is the index of the exchange that starts it, and Done that of the one that waits for it.
	// They are the same if it blocks.
	Posted, Done int
}

// Channel is a series of exchanges that all its ranks go through in the same order.
type Channel struct {
	Group Group
	// Direct is set for messages, and the other fields are then used. Without it, these are the group's collectives.
	Direct        bool
	From, To, Tag int64
}

// Group identifies an MPI communicator in every process.
type Group struct{ Root, ID, Size int64 }

// Export is the parties that share a clock.
type Export struct {
	Parties []*Party
	// Unix turns its times into Unix time, if HasUnix.
	Unix    int64
	HasUnix bool
}

// Outcome is what holds for the job as a whole.
type Outcome struct {
	// Delays are in no order.
	Delays []Delay
	// Absent counts the processes of an MPI job that are in no export.
	Absent int64

	meetings []meeting
}

// Match fills in the exchanges of a job's exports.
func Match(exports []Export) Outcome {
	var parties []*Party
	for _, export := range exports {
		for _, party := range export.Parties {
			party.id = len(parties)
			party.findFirst()
			parties = append(parties, party)
		}
	}
	outcome := Outcome{Absent: countAbsent(parties)}
	alignClocks(exports)
	meetings := matchRecorded(parties)
	if outcome.Absent == 0 { // else all that are here may have waited for one that is not
		meetings = append(meetings, matchTogether(parties, capturedByAll(exports))...)
	}
	for _, m := range meetings {
		m.settle()
	}
	outcome.meetings = meetings
	outcome.Delays = findDelays(parties, meetings)
	return outcome
}

func countAbsent(parties []*Party) int64 {
	var size, present int64
	for _, party := range parties {
		if party.MPI {
			size = max(size, party.JobSize)
			present++
		}
	}
	return max(size-present, 0)
}

func (p *Party) findFirst() {
	if i := slices.IndexFunc(p.Exchanges, func(e Exchange) bool { return e.blocks() }); i >= 0 {
		p.First = &p.Exchanges[i]
	}
}
