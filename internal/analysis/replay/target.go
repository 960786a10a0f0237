package replay

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"sort"
	"strings"

	"github.com/nsysq/nsysq/internal/analysis/classes"
	"github.com/nsysq/nsysq/internal/analysis/kernels"
	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/loop"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/symbol"
	"github.com/nsysq/nsysq/trace"
)

// Target is something to make faster, as users write it: "kernel:gemm" has the Sort "kernel" and the Detail "gemm".
type Target struct {
	Sort, Detail string
	pattern      *regexp.Regexp
	// kernel is the name that the pattern was made of, if it was.
	kernel string
}

// The sorts of target.
const (
	Kernels    = "kernel"
	Class      = "class"
	Graphs     = "graph"
	AllCopies  = "copy"
	HostTime   = "host"
	LaunchTime = "launch"
	CallTime   = "api"
	Transfers  = "comm"
)

var kindsOfSorts = map[string]Kind{HostTime: Host, LaunchTime: Launch, CallTime: API}

// AllRanges stands for everywhere in [WithoutWaits].
const AllRanges = "all"

// directions has those that each word after "copy:" stands for.
var directions = map[string][]trace.Direction{
	"h2d": {trace.HostToDevice, trace.HostToArray, trace.UnifiedHostToDevice},
	"d2h": {trace.DeviceToHost, trace.ArrayToHost, trace.UnifiedDeviceToHost},
	"d2d": {
		trace.DeviceToDevice, trace.ArrayToArray, trace.ArrayToDevice, trace.DeviceToArray, trace.UnifiedDeviceToDevice,
	},
	"h2h": {trace.HostToHost},
	"p2p": {trace.PeerToPeer},
}

// directionWords also accept "HtoD" and "Host-to-Device", which is how other tables write them.
var directionWords = strings.NewReplacer(
	"host", "h", "device", "d", "peer", "p", "-to-", "2", "to", "2", "upload", "h2d", "download", "d2h",
)

// ParseTarget reads SORT or SORT:DETAIL.
func ParseTarget(text string) (Target, error) {
	sort, detail, hasDetail := strings.Cut(text, ":")
	t := Target{Sort: strings.ToLower(strings.TrimSpace(sort)), Detail: detail}
	sorts := []string{Kernels, Class, Graphs, AllCopies, HostTime, LaunchTime, CallTime, Transfers}
	if err := human.Choose("thing to make faster", t.Sort, sorts); err != nil {
		return t, err
	}
	var err error
	switch {
	case detail == "" && (hasDetail || t.Sort == Class):
		err = errors.New("a name is missing, as in kernel:gemm, class:attention or host:load")
	case t.Sort == Kernels:
		t.pattern, err = regexp.Compile(detail)
	case t.Sort == AllCopies && hasDetail:
		t.Detail = directionWords.Replace(strings.ToLower(detail))
		err = human.Choose("direction", t.Detail, []string{"h2d", "d2h", "d2d", "h2h", "p2p"})
	case hasDetail && (t.Sort == Graphs || t.Sort == Transfers):
		err = fmt.Errorf("%s takes nothing after it; leave out :%s", t.Sort, detail)
	}
	return t, err
}

// kernelNamed matches a kernel by its name, and no longer name that holds it.
func kernelNamed(name string) Target {
	pattern := "^" + regexp.QuoteMeta(name) + "$"
	return Target{Sort: Kernels, Detail: pattern, pattern: regexp.MustCompile(pattern), kernel: name}
}

func (t Target) String() string {
	if t.Detail == "" {
		return t.Sort
	}
	return t.Sort + ":" + t.Detail
}

// InRange reports whether its Detail is the name of a range.
func (t Target) InRange() bool {
	_, isOfCPU := kindsOfSorts[t.Sort]
	return isOfCPU && t.Detail != ""
}

// Words are for people, as in "h2d copies".
func (t Target) Words() string {
	switch {
	case t.kernel != "":
		return "kernel " + t.kernel
	case t.Sort == Kernels && t.Detail != "":
		return `kernels that match "` + t.Detail + `"`
	case t.Sort == Class:
		return t.Detail + " kernels"
	case t.Sort == AllCopies && t.Detail != "":
		return t.Detail + " copies"
	case t.InRange():
		return fmt.Sprintf("%s in %q", sortWords[t.Sort], t.Detail)
	}
	return sortWords[t.Sort]
}

var sortWords = map[string]string{
	Kernels:    "kernels",
	Graphs:     "whole graphs",
	AllCopies:  "copies",
	HostTime:   "host code",
	LaunchTime: "launch calls",
	CallTime:   "CUDA calls that launch nothing",
	Transfers:  "transfers between ranks",
}

// Faster is the change that makes it so many times as fast. The overrides are for a class.
func (t Target) Faster(factor float64, overrides []classes.Override) Change {
	if kind, isOfCPU := kindsOfSorts[t.Sort]; isOfCPU {
		return FasterCPU{Kind: kind, Factor: factor, Where: inRange(t.Detail)}
	}
	if t.Sort == Transfers {
		return FasterTransfers{factor}
	}
	return FasterOps{func(m *model.Model) func(*trace.Op) float64 {
		kind, isMeant := t.ops(m, overrides)
		return func(op *trace.Op) float64 {
			if op.Kind == kind && isMeant[op.Shape] {
				return factor
			}
			return 0
		}
	}}
}

// ops says which it means: those of a kind, with the shapes that are marked.
func (t Target) ops(m *model.Model, overrides []classes.Override) (trace.OpKind, []bool) {
	shapes := m.Trace.Shapes
	isMeant := model.Filled(len(shapes), true)
	switch t.Sort {
	case Kernels:
		return trace.Kernel, kernels.Kept(m.Trace, t.pattern, symbol.Names(m.Trace, symbol.Distinct))
	case Class:
		for i, reading := range classes.OfShapes(m.Trace, overrides) {
			isMeant[i] = strings.EqualFold(reading.Class, t.Detail)
		}
		return trace.Kernel, isMeant
	case AllCopies:
		for i := range shapes {
			isMeant[i] = t.Detail == "" || slices.Contains(directions[t.Detail], shapes[i].Direction)
		}
		return trace.Memcpy, isMeant
	}
	return trace.Graph, isMeant
}

// WithoutWaits is the change that removes the waits in a range, or with AllRanges everywhere.
func WithoutWaits(rangeName string) Change {
	if rangeName == AllRanges {
		return NoWait{}
	}
	return NoWait{inRange(rangeName)}
}

// inRange is a Where for the time inside a range, and nil for "". An autograd thread is inside its host thread's too.
func inRange(name string) Where {
	if name == "" {
		return nil
	}
	return func(m *model.Model, sample interval.Span) []interval.Set {
		m, id, err := loop.FindRange(m, name)
		if err != nil {
			return nil
		}
		sets := make([]interval.Set, len(m.Trace.Threads))
		begun := sort.Search(m.Ranges.Len(), func(i int) bool { return m.Ranges.At(i).Start >= sample.End })
		for i := range begun {
			if r := m.Ranges.At(i); r.End > sample.Start && m.NameID(r) == id {
				sets[r.Thread()] = sets[r.Thread()].Add(model.RangeSpan(r))
			}
		}
		for thread := range sets {
			if host := m.Lender(int32(thread)); host != model.None {
				sets[thread] = interval.Merge(sets[thread], sets[host])
			}
		}
		return sets
	}
}
