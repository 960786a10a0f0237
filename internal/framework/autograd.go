package framework

import (
	"regexp"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/trace"
)

// enginePrefix begins the range that PyTorch opens around each backward operator.
const enginePrefix = "autograd::engine::evaluate_function"

// AutogradThreads marks the threads on which PyTorch runs the backward pass, by their names or their ranges.
func AutogradThreads(t *trace.Trace) []bool {
	autograd := make([]bool, len(t.Threads))
	for i, thread := range t.Threads {
		autograd[i] = strings.HasPrefix(thread.Name, "pt_autograd")
	}
	ofEngine := make([]bool, len(t.Labels))
	for i, label := range t.Labels {
		ofEngine[i] = strings.HasPrefix(label.Name, enginePrefix)
	}
	if !slices.Contains(ofEngine, true) {
		return autograd
	}
	for _, stem := range t.RangeList().Stems() {
		if ofEngine[stem.Label] {
			autograd[stem.Thread()] = true
		}
	}
	return autograd
}

// LinkBackward moves each launch inside a backward operator to the start of its forward operator, for
// [model.Hints]. The trace's names must still have their seq.
//
//	main thread      [ forward: [ aten::mm, seq = 7 ] ]
//	autograd thread                                     [ MmBackward0, seq = 7: launch ]
//
// The launch then counts under aten::mm, and so under forward.
func LinkBackward(t *trace.Trace) []model.Point {
	links := findLinks(t)
	moved := model.Filled(len(t.Ops), model.Point{Thread: model.None})
	for i := range t.Ops {
		if t.Ops[i].Launch == model.None {
			continue
		}
		call := &t.Calls[t.Ops[i].Launch]
		own := links[call.Thread]
		at := sort.Search(len(own), func(k int) bool { return own[k].End > call.Start })
		if at < len(own) && own[at].Start <= call.Start {
			moved[i] = own[at].forward
		}
	}
	return moved
}

// link is the time of a backward operator, and where its forward operator starts.
type link struct {
	interval.Span
	forward model.Point
}

// findLinks gives each thread's links in order.
func findLinks(t *trace.Trace) [][]link {
	operators := make([]operator, len(t.Labels))
	for i, label := range t.Labels {
		operators[i] = readOperator(label.Name)
	}
	type node struct {
		process int32
		seq     int64
	}
	// Several forward operators can carry one seq; the last is the one that made the autograd node.
	forward := map[node]model.Point{}
	links := make([][]link, len(t.Threads))
	inEngineUntil := model.Filled(len(t.Threads), interval.Always.Start)
	inBackwardUntil := model.Filled(len(t.Threads), interval.Always.Start)
	ranges := t.RangeList()
	for i := range ranges.Len() {
		r := ranges.At(i)
		o := operators[r.Label]
		thread := r.Thread()
		if o.engine {
			inEngineUntil[thread] = max(inEngineUntil[thread], r.End)
		}
		// Operators inside a backward operator count in that thread's own sequence.
		if o.seq == noSeq || r.Start < inBackwardUntil[thread] || r.End == r.Start {
			continue
		}
		key := node{t.Threads[thread].Process, o.seq}
		if !o.backward && r.Start >= inEngineUntil[thread] {
			forward[key] = model.Point{Time: r.Start, Thread: thread}
			continue
		}
		inBackwardUntil[thread] = r.End
		if start, found := forward[key]; found {
			links[thread] = append(links[thread], link{model.RangeSpan(r), start})
		}
	}
	return links
}

// operator is what a range's name says of it.
type operator struct {
	seq              int64
	backward, engine bool
}

const noSeq = -1

var backwardName = regexp.MustCompile(`^[^,]*Backward\d*(,|$)`)

func readOperator(name string) operator {
	o := operator{seq: noSeq, engine: strings.HasPrefix(name, enginePrefix)}
	match := sequence.FindStringSubmatch(name)
	if match == nil {
		return o
	}
	seq, err := strconv.ParseInt(match[2], 10, 64)
	if err != nil {
		return o
	}
	stashed := match[1] != ""
	o.seq = seq
	o.backward = stashed || o.engine || backwardName.MatchString(name)
	return o
}
