// Package ranks compares the GPUs of one job: how each spent its time, and which one the others waited for.
package ranks

import (
	"regexp"
	"slices"
	"strings"

	"github.com/nsysq/nsysq/internal/analysis/comm"
	"github.com/nsysq/nsysq/internal/analysis/idle"
	"github.com/nsysq/nsysq/internal/analysis/sample"
	"github.com/nsysq/nsysq/internal/analysis/steps"
	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/trace"
)

// Rank is one GPU of a job. It holds nothing of the trace, so that many fit in memory.
type Rank struct {
	Source      string
	PID, Device int64
	// These are unions between its first and last op.
	Observed, Compute, Copy, Idle int64
	comm.Times
	Collectives map[string]sample.Sample

	Steps []Step
	// WarmUp is how many steps look like warm-up. Clock turns its times into Unix time, if HasClock.
	WarmUp   int
	Clock    int64
	HasClock bool
	// idle is the mean idle time of a step, by where the program was and why.
	idle map[reason]float64
}

// Step is one rank's part in a step. Comm, Compute and Copy are sums of the ops launched during it.
type Step struct {
	Start, End, Elapsed int64
	Comm, Compute, Copy int64
}

// reason is something that takes a rank's time.
type reason struct {
	cause string
	where trace.Label
	named bool
}

var collectiveKind = regexp.MustCompile(`(?i)all_?reduce|all_?gather|reduce_?scatter|all_?to_?all|send_?recv|broadcast|reduce|gather|scatter|send|recv`)

// Kind is the collective that a kernel's name tells of, or else the name.
func Kind(name string) string {
	found := strings.ReplaceAll(collectiveKind.FindString(name), "_", "")
	for _, kind := range []string{"AllReduce", "AllGather", "ReduceScatter", "AllToAll", "SendRecv", "Broadcast", "Reduce", "Gather", "Scatter", "Send", "Recv"} {
		if strings.EqualFold(kind, found) {
			return kind
		}
	}
	return name
}

// Measure gives a rank per selected GPU. The series may be nil; its skipped steps are included.
func Measure(m *model.Model, source string, isComm []bool, series *steps.Series) (all []*Rank) {
	t := m.Trace
	kinds := make([]string, len(t.Shapes))
	for i := range kinds {
		if isComm[i] {
			kinds[i] = Kind(t.Shapes[i].Name)
		}
	}
	for _, gpu := range m.GPUs() {
		observed := m.Observed(gpu)
		r := &Rank{Source: source, PID: m.PID(t.GPUs[gpu].Process), Device: t.GPUs[gpu].Device, Observed: observed.Len(), Times: comm.Measure(m, isComm, gpu),
			Collectives: map[string]sample.Sample{}}
		r.Idle = r.Observed - m.Busy(gpu).WithinSet(observed)
		r.Clock, r.HasClock = m.UnixOffset()
		r.Compute = m.CoverOf(gpu, func(op *trace.Op) bool { return op.Kind == trace.Graph || op.Kind == trace.Kernel && !isComm[op.Shape] }).WithinSet(observed)
		r.Copy = m.CoverOf(gpu, func(op *trace.Op) bool { return op.Kind == trace.Memcpy }).WithinSet(observed)
		var groups sample.Groups[string]
		for _, i := range m.OpsOn(gpu) {
			if op := &t.Ops[i]; op.Kind == trace.Kernel && isComm[op.Shape] && m.OpSelected(int(i)) {
				groups.Add(kinds[op.Shape], op.End-op.Start)
			}
		}
		for i, kind := range groups.Keys {
			r.Collectives[kind] = sample.Of(groups.Values[i])
		}
		if all = append(all, r); series != nil {
			r.measureSteps(m, gpu, isComm, series)
		}
	}
	if series != nil {
		addIdle(m, series, all)
	}
	return all
}

func (r *Rank) measureSteps(m *model.Model, gpu int32, isComm []bool, series *steps.Series) {
	t := m.Trace
	var starts, closes, elapsed []int64
	for _, s := range slices.Concat(series.Skipped, series.Kept) {
		if s.Process == t.GPUs[gpu].Process {
			r.Steps = append(r.Steps, Step{Start: s.Start, End: s.End, Elapsed: s.Values[steps.Elapsed]})
			starts, closes, elapsed = append(starts, s.Start), append(closes, m.Ranges[s.Instance].End), append(elapsed, s.Values[steps.Elapsed])
		}
	}
	r.WarmUp = steps.WarmUp(elapsed)
	at, first := 0, true
	for _, i := range m.OpsOn(gpu) {
		op, launch := &t.Ops[i], m.Launch(int(i))
		collective := op.Kind == trace.Kernel && isComm[op.Shape]
		// Ranks start at different times, and the first collective absorbs that.
		if collective && first || launch.Thread == model.None {
			first = first && !collective
			continue
		}
		// Collectives are often launched by helper threads, so any thread's launches count.
		if at = interval.Seek(starts, at, launch.Time+1); at == 0 || launch.Time >= closes[at-1] {
			continue
		}
		switch s := &r.Steps[at-1]; {
		case collective:
			s.Comm += op.End - op.Start
		case op.Kind == trace.Memcpy:
			s.Copy += op.End - op.Start
		default:
			s.Compute += op.End - op.Start
		}
	}
}

// addIdle explains each rank's idle time from its first kept step to its last.
func addIdle(m *model.Model, series *steps.Series, all []*Rank) {
	for k, gpu := range m.GPUs() {
		window, n := interval.Nothing, 0.0
		for _, s := range series.Kept {
			if s.Process == m.Trace.GPUs[gpu].Process {
				window, n = window.Hull(interval.Span{Start: s.Start, End: s.End}), n+1
			}
		}
		all[k].idle = map[reason]float64{}
		own := m.Watch(func(g int32) interval.Set {
			if g != gpu {
				return nil
			}
			return interval.Set{}.Add(window)
		})
		for _, place := range idle.Analyse(own, idle.Options{MinGap: idle.Never, MinWait: idle.Never, ByRange: true}).Ranges {
			for cause, ns := range place.Causes {
				why := reason{cause: idle.Cause(cause).String(), named: place.Range != nil}
				if why.named {
					why.where = *place.Range
				}
				if ns > 0 {
					all[k].idle[why] = float64(ns) / n
				}
			}
		}
	}
}
