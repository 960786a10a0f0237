// Package ranks compares the ranks of one job: how each spent its time, and which the others waited for.
//
// [Measure] reads each export by itself, so that only one need be in memory, and [Join] then compares them.
package ranks

import (
	"regexp"
	"sync"

	"github.com/nsysq/nsysq/internal/analysis/comm"
	"github.com/nsysq/nsysq/internal/analysis/idle"
	"github.com/nsysq/nsysq/internal/analysis/peers"
	"github.com/nsysq/nsysq/internal/analysis/steps"
	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/loop"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/trace"
)

// Options say what communication is, and how stragglers are looked for.
type Options struct {
	// Comm, unless it is nil, matches further communication kernels.
	Comm *regexp.Regexp
	// MinShare is the share of a step by which a rank must be late.
	MinShare float64
}

// Defaults apply unless the user says otherwise.
var Defaults = Options{MinShare: 0.05}

// Rank is one GPU of a job, or an MPI process without any. It holds nothing of the trace, so that many fit in memory.
type Rank struct {
	// Number is set by [Join]. Recorded is its process's number in MPI, or model.None.
	Number, Recorded int64
	Source           string
	// GPU is the index in its trace. It and Device are model.None for a rank without one.
	GPU         int32
	PID, Device int64
	// Observed is the selected time from its first op to its last or, without a GPU, from MPI's start to its end.
	Observed interval.Set
	// These are unions in that time.
	Compute, Copy, Idle int64
	// Communicates is set if its export shows any communication. Without that, none may have been traced.
	Communicates bool
	// Outside is its selected time in MPI calls before and after Observed.
	Outside int64
	// Caused is the other ranks' waiting for it, added up. [Join] sets it.
	Caused int64
	traffic

	// Steps includes the first, of which the user asked to leave out Skipped.
	Steps   []Step
	Skipped int
	// Clock turns its times into Unix time, if HasClock.
	Clock    int64
	HasClock bool
	// idle is the mean idle time of a step, by where the program was and why.
	idle map[reason]float64
	past history
}

// HasGPU is false for a rank of which only the CPU is known.
func (r *Rank) HasGPU() bool { return r.GPU != model.None }

// Export is the selected ranks of one export.
type Export struct {
	Ranks []*Rank
	// Step says what starts its steps, or is "" if it has none.
	Step string
	// Strays counts the GPUs that are no ranks.
	Strays int
	// parties includes those that are not selected, since the others wait for them all the same.
	parties peers.Export
}

// Measure needs a trace with [comm.Parts]. The series is nil if there is no loop, or stragglers are not wanted.
func Measure(m *model.Model, source string, series *steps.Series, options Options) Export {
	r := reader{model: m, source: source, series: series, isComm: comm.Kernels(m.Trace, options.Comm)}
	r.communicates = comm.Any(m.Facts, r.isComm)
	r.export.parties.Unix, r.export.parties.HasUnix = model.UnixOffset(m.Trace)
	if series != nil {
		r.export.Step = series.String()
		r.tracks = series.Index()
		r.stepsOn = groupSteps(series)
		r.explainer = sync.OnceValue(func() *idle.Explainer { return idle.NewExplainer(m.Facts) })
	}
	gpus := make([][]int32, len(m.Trace.Processes))
	for index, gpu := range m.Trace.GPUs {
		gpus[gpu.Process] = append(gpus[gpu.Process], int32(index))
	}
	for process := range gpus {
		r.addProcess(int32(process), gpus[process])
	}
	return r.export
}

// reader makes the ranks of a trace.
type reader struct {
	model        *model.Model
	source       string
	series       *steps.Series
	stepsOn      map[*loop.Track][]steps.Step
	tracks       *loop.TrackIndex
	explainer    func() *idle.Explainer
	isComm       []bool // per shape
	communicates bool
	export       Export
}

// leastShare is how much of its process's op time makes a GPU a rank. Libraries often touch device 0 in passing.
const leastShare = 0.01

func (r *reader) addProcess(process int32, gpus []int32) {
	m := r.model
	calls := r.keep(comm.OfProcess(m.Facts, process))
	var opTime int64
	for _, gpu := range gpus {
		if len(m.Watching(gpu)) > 0 {
			opTime += m.Busy(gpu).Len()
		}
	}
	for _, gpu := range gpus {
		kernels := r.keep(comm.OfGPU(m.Facts, r.isComm, gpu))
		switch {
		case len(m.Observed(gpu)) == 0:
		case float64(m.Busy(gpu).Len()) < leastShare*float64(opTime):
			r.export.Strays++
		default:
			r.addGPU(gpu, kernels, calls)
		}
	}
	if len(gpus) == 0 && calls != nil && m.ProcessSelected(process) {
		r.addCPU(process, calls)
	}
}

func (r *reader) keep(party *peers.Party) *peers.Party {
	if party != nil {
		r.export.parties.Parties = append(r.export.parties.Parties, party)
	}
	return party
}

func (r *reader) newRank(process int32) *Rank {
	rank := &Rank{
		Recorded:     model.None,
		Source:       r.source,
		GPU:          model.None,
		PID:          r.model.PID(process),
		Device:       model.None,
		Communicates: r.communicates,
		Clock:        r.export.parties.Unix,
		HasClock:     r.export.parties.HasUnix,
	}
	if number, recorded := r.model.Trace.MPIRanks[process]; recorded {
		rank.Recorded = number
	}
	r.export.Ranks = append(r.export.Ranks, rank)
	return rank
}

func (r *reader) computes(op *trace.Op) bool { return comm.IsCompute(op, r.isComm) }

func copies(op *trace.Op) bool { return op.Kind == trace.Memcpy }

// addGPU takes nil for a party that the rank lacks.
func (r *reader) addGPU(gpu int32, kernels, calls *peers.Party) {
	m := r.model
	process := m.Trace.GPUs[gpu].Process
	computing := m.CoverOf(gpu, r.computes)
	copying := m.CoverOf(gpu, copies)

	rank := r.newRank(process)
	rank.GPU = gpu
	rank.Device = m.Trace.GPUs[gpu].Device
	rank.Observed = m.Observed(gpu)
	rank.Compute = computing.WithinSet(rank.Observed)
	rank.Copy = copying.WithinSet(rank.Observed)
	rank.Idle = rank.Observed.Len() - m.Busy(gpu).WithinSet(rank.Observed)
	rank.traffic = newTraffic(kernels, calls)
	rank.exposed = comm.Unhidden(rank.all, m.Facts, r.isComm, gpu)
	rank.idling = withoutWork(rank.all, m.Busy(gpu))
	rank.selectExchanges(m.Watching(gpu))
	rank.Outside = rank.all.Intersect(m.Watching(gpu)).Minus(rank.Observed).Len()
	if r.series == nil {
		return
	}
	if track := r.tracks.On(m.Facts, gpu); track.Process == process {
		r.addSteps(rank, track)
		r.addWork(rank, track)
		rank.past.mark(rank.parties(), computing, copying)
	}
}

func (r *reader) addCPU(process int32, calls *peers.Party) {
	m := r.model
	selected := m.SelectedTime(process)
	rank := r.newRank(process)
	rank.Observed = interval.Set{}.Add(comm.Running(m.Facts, process)).Intersect(selected)
	rank.traffic = newTraffic(nil, calls)
	rank.exposed = rank.all
	rank.selectExchanges(selected)
	if r.series == nil {
		return
	}
	if own := r.tracks.Of(process); len(own) > 0 {
		r.addSteps(rank, own[0])
	}
}

// withoutWork is the part of a set that a cover leaves free.
func withoutWork(set interval.Set, busy *interval.Cover) interval.Set {
	var working []interval.Span
	cursor := 0
	for _, span := range set {
		working = busy.Parts(span, &cursor, working)
	}
	return set.Minus(working)
}
