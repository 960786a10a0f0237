package comm

import (
	"github.com/nsysq/nsysq/internal/analysis/peers"
	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/trace"
)

// Parts is what a trace must be loaded with for its MPI calls to count.
const Parts = trace.MPICalls

// mpiCalls sorts those of a trace.
type mpiCalls struct {
	// functions has an entry per name of a call, which is nil unless that is one of MPI.
	functions []*function
	// byProcess has the indices of those that communicate, in order.
	byProcess [][]int32
	// allowed runs, for each process, from the end of MPI's set-up to the start of its shut-down, as far as seen.
	allowed []interval.Span
}

var mpiCallsOf = model.PerTrace(findMPICalls)

func findMPICalls(f *model.Facts) *mpiCalls {
	t := f.Trace
	all := &mpiCalls{
		functions: make([]*function, len(t.CallNames)),
		byProcess: make([][]int32, len(t.Processes)),
		allowed:   model.Filled(len(t.Processes), interval.Always),
	}
	for i := range t.MPICalls {
		call := &t.MPICalls[i]
		if all.functions[call.Name] == nil {
			all.functions[call.Name] = mpiFunction(t.CallNames[call.Name])
		}
		process := f.ProcessOf(call.Thread)
		switch all.functions[call.Name].action {
		case begins:
			all.allowed[process].Start = call.End
		case ends:
			all.allowed[process].End = call.Start
		case asks:
		default:
			all.byProcess[process] = append(all.byProcess[process], int32(i))
		}
	}
	return all
}

// Running is the time in which a process was traced and MPI had been started.
func Running(f *model.Facts, process int32) interval.Span {
	calls := mpiCallsOf(f)
	running := calls.allowed[process]
	traced := f.Lifetimes()[process]
	for _, span := range InMPI(f, process) {
		traced = traced.Hull(span)
	}
	if running.Start == interval.Always.Start {
		running.Start = traced.Start
	}
	if running.End == interval.Always.End {
		running.End = traced.End
	}
	return running
}

// UsesMPI reports whether a process has an MPI call that communicates, or a recorded rank.
func UsesMPI(f *model.Facts, process int32) bool {
	_, hasRank := f.Trace.MPIRanks[process]
	return hasRank || len(mpiCallsOf(f).byProcess[process]) > 0
}

// InMPI is when any thread of a process was in an MPI call that communicates, selected or not.
func InMPI(f *model.Facts, process int32) interval.Set {
	var set interval.Set
	for _, i := range mpiCallsOf(f).byProcess[process] {
		set = set.Add(model.CallSpan(&f.Trace.MPICalls[i]))
	}
	return set
}

// OfProcess is the MPI calls of a process, selected or not. It is nil unless that UsesMPI.
func OfProcess(f *model.Facts, process int32) *peers.Party {
	if !UsesMPI(f, process) {
		return nil
	}
	t := f.Trace
	calls := mpiCallsOf(f)
	l := newLinker(t, process, calls.byProcess[process])
	lastOn := map[int32]int{} // by thread
	for _, i := range calls.byProcess[process] {
		call := &t.MPICalls[i]
		function := calls.functions[call.Name]
		arguments := argumentsOf(t, i)
		exchanges := l.party.Exchanges
		// A call with several requests or messages has a row for each.
		index, follows := lastOn[call.Thread]
		if follows && exchanges[index].Span == model.CallSpan(call) && exchanges[index].Kind == &function.Kind {
			exchanges[index].Bytes = max(exchanges[index].Bytes, arguments.Bytes)
		} else {
			index = len(exchanges)
			lastOn[call.Thread] = index
			l.party.Exchanges = append(exchanges, peers.Exchange{
				Span:  model.CallSpan(call),
				Kind:  &function.Kind,
				Asked: call.Start,
				Bytes: arguments.Bytes,
				Index: i,
			})
		}
		l.add(index, call.Thread, function, arguments)
	}
	return l.finish()
}

// argumentsOf allows for a trace that was built by hand without them.
func argumentsOf(t *trace.Trace, call int32) trace.MPIArguments {
	if int(call) < len(t.MPIArguments) {
		return t.MPIArguments[call]
	}
	return trace.MPIArguments{Communicator: unknown, Request: unknown, Peer: unknown, Tag: unknown, Bytes: unknown}
}
