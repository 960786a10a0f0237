package model

import (
	"regexp"
	"sort"
	"strings"

	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/trace"
)

// Class is what a call's name says about it.
type Class struct {
	// Name lacks the version suffix.
	Name                     string
	Sync, Alloc              bool
	LaunchesCode, MovesBytes bool
	// LaunchesGraph is set for those of LaunchesCode that replay a graph.
	LaunchesGraph bool

	plainMemcpy, beginsCapture, endsCapture bool
}

var (
	versionSuffix = regexp.MustCompile(`_v\d{4,}$`)
	launchesCode  = regexp.MustCompile(`Launch.*Kernel|GraphLaunch`)
	movesBytes    = regexp.MustCompile(`^cu(da)?Mem(cpy|set)`)
	allocates     = regexp.MustCompile(`Alloc|alloc|Free|Array(3D)?(Create|Destroy)|` +
		`^cuMem(Create|Release|Map|Unmap|SetAccess|AddressReserve)`)
)

// classify reads the calls' names, and what their ops say of them.
func (f *Facts) classify() {
	t := f.Trace
	for _, name := range t.CallNames {
		has := func(part string) bool { return strings.Contains(name, part) }
		f.Classes = append(f.Classes, Class{Name: versionSuffix.ReplaceAllString(name, ""), Sync: has("Synchronize"),
			Alloc: allocates.MatchString(name), LaunchesCode: launchesCode.MatchString(name), MovesBytes: movesBytes.MatchString(name),
			LaunchesGraph: has("GraphLaunch"),
			plainMemcpy:   has("Memcpy") && !has("Async"), beginsCapture: has("BeginCapture"), endsCapture: has("EndCapture")})
	}
	f.copyWaits = make([]bool, len(t.Calls))
	launches := make([]int, len(t.Threads))
	for i := range t.Ops {
		switch op := &t.Ops[i]; {
		case op.Launch == None:
		case op.Kind == trace.Kernel || op.Kind == trace.Graph:
			launches[t.Calls[op.Launch].Thread]++
		case op.Kind == trace.Memcpy:
			shape := &t.Shapes[op.Shape]
			if Pageable(shape) || f.Classes[t.Calls[op.Launch].Name].plainMemcpy && !shape.Direction.BetweenDevices() {
				f.copyWaits[op.Launch] = true
			}
		}
	}
	f.findHosts(launches)
}

// Pageable reports whether a copy touches pageable memory.
func Pageable(copied *trace.Shape) bool {
	return copied.Source == trace.Pageable || copied.Destination == trace.Pageable
}

// HasLaunchCalls reports whether the program asked for any GPU work, recorded or not.
func (f *Facts) HasLaunchCalls() bool {
	for i := range f.Trace.Calls {
		if c := &f.Trace.Calls[i]; c.Launched() || !c.Failed() && (f.Classes[c.Name].LaunchesCode || f.Classes[c.Name].MovesBytes) {
			return true
		}
	}
	return false
}

// WaitKind says why a thread waits in a call.
type WaitKind uint8

// The kinds of wait.
const (
	NoWait WaitKind = iota
	SyncWait
	CopyWait
	BlockedWait
	OSWait
	MPIWait
)

func (k WaitKind) String() string { return [...]string{"", "sync", "copy", "blocked", "os", "mpi"}[k] }

// WaitKind classifies the call with that index. Of a BlockedWait, only the part with an op running counts.
func (f *Facts) WaitKind(call int) WaitKind {
	switch c := &f.Trace.Calls[call]; {
	case f.Classes[c.Name].Sync:
		return SyncWait
	case f.copyWaits[call]:
		return CopyWait
	case c.End-c.Start >= f.BlockedAfter:
		return BlockedWait
	}
	return NoWait
}

// Waits is the time that one thread waited in CUDA calls.
type Waits struct{ Sync, Copy, Blocked interval.Set }

// Waits returns a thread's own waits.
func (f *Facts) Waits(thread int32) *Waits { return &f.waits()[thread] }

func (f *Facts) findWaits() []Waits {
	t := f.Trace
	waits := make([]Waits, len(t.Threads))
	for i := range t.Calls {
		switch c := &t.Calls[i]; f.WaitKind(i) {
		case SyncWait:
			waits[c.Thread].Sync = waits[c.Thread].Sync.Add(CallSpan(c))
		case CopyWait:
			waits[c.Thread].Copy = waits[c.Thread].Copy.Add(CallSpan(c))
		case BlockedWait:
			waits[c.Thread].Blocked = waits[c.Thread].Blocked.Add(CallSpan(c))
		}
	}
	for i := range waits {
		waits[i].Blocked = f.whileRunning(int32(i), waits[i].Blocked)
	}
	return waits
}

func (f *Facts) whileRunning(thread int32, set interval.Set) (parts interval.Set) {
	running, cursor := f.Running(f.ProcessOf(thread)), 0
	for _, s := range set {
		parts = running.Parts(s, &cursor, parts)
	}
	return parts
}

// ledger is what a thread's ranges divide their time by.
type ledger struct{ running, waiting, both *interval.Cover }

func (f *Facts) findLedgers() []ledger {
	sets := make([][]interval.Set, len(f.Trace.Threads))
	for thread, w := range f.waits() {
		sets[thread] = append(sets[thread], w.Sync, w.Copy, w.Blocked)
		if host := f.lender(int32(thread)); host != None {
			sets[host] = append(sets[host], w.Sync, w.Copy, w.Blocked)
		}
	}
	ledgers := make([]ledger, len(sets))
	for i := range ledgers {
		waiting := interval.Merge(sets[i]...)
		ledgers[i] = ledger{f.Running(f.ProcessOf(int32(i))), interval.CoverOf(waiting), interval.CoverOf(f.whileRunning(int32(i), waiting))}
	}
	return ledgers
}

// searchedCalls bounds the look around a gap, which a million gaps could not otherwise afford.
const searchedCalls = 512

// LongestCall names the MPI, CUDA or OS call in which the thread that launched an op spent most of
// [start, end), or "" if no call takes a quarter of it.
func (f *Facts) LongestCall(op int32, start, end int64) string {
	t := f.Trace
	launch := t.Ops[op].Launch
	if launch == None {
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
			if inside := CallSpan(c).Clip(gap).Len(); inside > most {
				name, most = f.Classes[c.Name].Name, inside
			}
			if c.Start < gap.Start {
				break
			}
		}
	}
	return name
}
