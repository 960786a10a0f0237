package model

import (
	"regexp"
	"sort"
	"strconv"
	"strings"

	"github.com/nsysq/nsysq/internal/base/interval"
)

var (
	sequence     = regexp.MustCompile(`, (stashed )?seq = (\d+)`)
	backwardName = regexp.MustCompile(`^[^,]*Backward\d*(,|$)`)
)

// Linked reports whether the op with that index counts as launched by a forward operator.
func (f *Facts) Linked(op int) bool { return f.moved != nil && f.moved[op].Thread != None }

// Linking reports whether backward operators were to be linked.
func (f *Facts) Linking() bool { return f.moved != nil }

type operator struct {
	seq              int64 // -1 for none
	backward, engine bool
}

func readOperator(name string) operator {
	o := operator{seq: -1, engine: strings.HasPrefix(name, enginePrefix)}
	if match := sequence.FindStringSubmatch(name); match != nil {
		if seq, err := strconv.ParseInt(match[2], 10, 64); err == nil {
			o.seq, o.backward = seq, match[1] != "" || o.engine || backwardName.MatchString(name)
		}
	}
	return o
}

// linkBackward moves each launch inside a backward operator to the start of its forward operator.
// Several forward operators can carry one seq; the last is the one that made the autograd node.
func (f *Facts) linkBackward() {
	t := f.Trace
	operators := make([]operator, len(t.Labels))
	for i, label := range t.Labels {
		operators[i] = readOperator(label.Name)
	}
	type link struct {
		interval.Span
		forward Point
	}
	links := make([][]link, len(t.Threads))
	forward := map[[2]int64]Point{}
	engineUntil, backwardUntil := filled(len(t.Threads), interval.Always.Start), filled(len(t.Threads), interval.Always.Start)
	for i := range t.Ranges {
		r := &t.Ranges[i]
		o, thread := operators[r.Label], r.Thread()
		if o.engine {
			engineUntil[thread] = max(engineUntil[thread], r.End)
		}
		// Operators inside a backward operator count in that thread's own sequence.
		if o.seq < 0 || r.Start < backwardUntil[thread] || r.End == r.Start {
			continue
		}
		key := [2]int64{int64(f.ProcessOf(thread)), o.seq}
		if !o.backward && r.Start >= engineUntil[thread] {
			forward[key] = Point{r.Start, thread}
			continue
		}
		backwardUntil[thread] = r.End
		if at, ok := forward[key]; ok {
			links[thread] = append(links[thread], link{RangeSpan(r), at})
		}
	}
	moved := filled(len(t.Ops), Point{Thread: None})
	for op := range t.Ops {
		if at := f.Launch(op); at.Thread != None {
			own := links[at.Thread]
			if i := sort.Search(len(own), func(i int) bool { return own[i].End > at.Time }); i < len(own) && own[i].Start <= at.Time {
				moved[op] = own[i].forward
			}
		}
	}
	f.moved = moved
}
