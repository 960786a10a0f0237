// Package ranks compares the GPUs of one job: how each spent its time, and which one the others waited for.
//
// [Measure] reads each export by itself, so that only one need be in memory, and [Join] then compares them.
package ranks

import (
	"regexp"
	"strings"

	"github.com/nsysq/nsysq/internal/analysis/comm"
	"github.com/nsysq/nsysq/internal/analysis/sample"
	"github.com/nsysq/nsysq/internal/analysis/steps"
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

// Rank is one GPU of a job. It holds nothing of the trace, so that many fit in memory.
type Rank struct {
	Source      string
	PID, Device int64
	// These are unions between its first and last op.
	Observed, Compute, Copy, Idle int64
	comm.Times
	// Collectives has the durations of each kind.
	Collectives map[string]sample.Sample

	// Steps includes the first, of which the user asked to leave out Skipped.
	Steps   []Step
	Skipped int
	// Clock turns its times into Unix time, if HasClock.
	Clock    int64
	HasClock bool
	// idle is the mean idle time of a step, by where the program was and why.
	idle map[reason]float64
}

// Export is the ranks of one export.
type Export struct {
	Ranks []*Rank
	// Step says what starts its steps, or is "" if it has none.
	Step string
}

// Measure gives a rank per selected GPU. The series is nil if there is no loop.
func Measure(m *model.Model, source string, series *steps.Series, options Options) Export {
	var export Export
	if series != nil {
		export.Step = series.String()
	}
	isComm := comm.Kernels(m.Trace, options.Comm)
	for _, index := range m.GPUs() {
		g := gpu{model: m, index: index, isComm: isComm}
		rank := g.measure(source)
		if series != nil {
			g.addSteps(rank, series)
		}
		export.Ranks = append(export.Ranks, rank)
	}
	return export
}

// gpu is a rank while its trace is loaded.
type gpu struct {
	model  *model.Model
	index  int32
	isComm []bool // per shape
}

func (g gpu) process() int32 { return g.model.Trace.GPUs[g.index].Process }

func (g gpu) communicates(op *trace.Op) bool { return op.Kind == trace.Kernel && g.isComm[op.Shape] }

func (g gpu) computes(op *trace.Op) bool {
	return op.Kind == trace.Graph || op.Kind == trace.Kernel && !g.isComm[op.Shape]
}

func copies(op *trace.Op) bool { return op.Kind == trace.Memcpy }

func (g gpu) measure(source string) *Rank {
	m := g.model
	observed := m.Observed(g.index)
	r := &Rank{
		Source:      source,
		PID:         m.PID(g.process()),
		Device:      m.Trace.GPUs[g.index].Device,
		Observed:    observed.Len(),
		Compute:     m.CoverOf(g.index, g.computes).WithinSet(observed),
		Copy:        m.CoverOf(g.index, copies).WithinSet(observed),
		Idle:        observed.Len() - m.Busy(g.index).WithinSet(observed),
		Times:       comm.Measure(m, g.isComm, g.index),
		Collectives: g.collectives(),
	}
	r.Clock, r.HasClock = model.UnixOffset(m.Trace)
	return r
}

func (g gpu) collectives() map[string]sample.Sample {
	t := g.model.Trace
	kindOfShape := make([]string, len(t.Shapes))
	var groups sample.Groups[string]
	for _, i := range g.model.OpsOn(g.index) {
		op := &t.Ops[i]
		if !g.communicates(op) || !g.model.OpSelected(int(i)) {
			continue
		}
		if kindOfShape[op.Shape] == "" {
			kindOfShape[op.Shape] = Kind(t.Shapes[op.Shape].Name)
		}
		groups.Add(kindOfShape[op.Shape], op.End-op.Start)
	}
	byKind := map[string]sample.Sample{}
	for i, kind := range groups.Keys {
		byKind[kind] = sample.Of(groups.Values[i])
	}
	return byKind
}

var (
	kindInName = regexp.MustCompile(`(?i)all_?reduce|all_?gather|reduce_?scatter|all_?to_?all|send_?recv|` +
		`broadcast|reduce|gather|scatter|send|recv`)
	kinds = []string{
		"AllReduce", "AllGather", "ReduceScatter", "AllToAll", "SendRecv",
		"Broadcast", "Reduce", "Gather", "Scatter", "Send", "Recv",
	}
)

// Kind is the collective that a kernel's name tells of, or else the name.
func Kind(name string) string {
	found := strings.ReplaceAll(kindInName.FindString(name), "_", "")
	for _, kind := range kinds {
		if strings.EqualFold(kind, found) {
			return kind
		}
	}
	return name
}
