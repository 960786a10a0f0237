// Package calls summarises CUDA and OS calls by name.
package calls

import (
	"cmp"
	"slices"

	"github.com/nsysq/nsysq/internal/analysis/sample"
	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/base/parallel"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/model/waits"
)

// Function is the selected calls of one name.
type Function struct {
	Name      string
	Durations sample.Sample
	Failed    int64
	// Ops and Launched are the count and the summed durations of what the calls launched.
	Ops, Launched int64
	// Running is the part of the calls' time in which an op of the process ran, and Waiting the part that is a wait.
	Running, Waiting int64
	// Sync is set if the calls are waits by their name alone.
	Sync bool
}

// Options choose the calls. The zero value takes CUDA's.
type Options struct {
	// OS takes the OS calls instead, which needs trace.OSCalls.
	OS bool
}

// Summarise groups the selected calls by name, the largest total first.
func Summarise(m *model.Model, options Options) []Function {
	os := options.OS
	t := m.Trace
	list := t.Calls
	if os {
		list = t.OSCalls
	}
	var groups sample.Groups[string]
	groupOf := make([]int, len(m.Classes))
	for name, class := range m.Classes {
		groupOf[name] = groups.Index(class.Name)
	}
	all := make([]Function, len(groups.Keys))
	cursors := make([]interval.Cursor, len(t.Processes))
	covers := m.Running()
	kinds := waits.InCalls(m.Facts)
	for i := range list {
		c := &list[i]
		if !m.CallSelected(c) {
			continue
		}
		group, process := groupOf[c.Name], m.ProcessOf(c.Thread)
		f, running := &all[group], covers[process].Within(model.CallSpan(c), &cursors[process])
		groups.Values[group] = append(groups.Values[group], c.End-c.Start)
		if f.Running, f.Sync = f.Running+running, m.Classes[c.Name].Sync; c.Failed() {
			f.Failed++
		}
		if os {
			continue
		}
		switch kinds.Kind(i) {
		case waits.Sync, waits.Copy:
			f.Waiting += c.End - c.Start
		case waits.Blocked:
			f.Waiting += running
		}
	}
	for i := 0; !os && i < len(t.Ops); i++ {
		if op := &t.Ops[i]; op.Launch != model.None && m.OpSelected(i) {
			f := &all[groupOf[t.Calls[op.Launch].Name]]
			f.Ops, f.Launched = f.Ops+1, f.Launched+op.End-op.Start
		}
	}
	parallel.Each(len(all), func(i int) { all[i].Name, all[i].Durations = groups.Keys[i], sample.Of(groups.Values[i]) })
	all = slices.DeleteFunc(all, func(f Function) bool { return f.Durations.N == 0 })
	slices.SortFunc(all, func(a, b Function) int {
		return cmp.Or(cmp.Compare(b.Durations.Sum, a.Durations.Sum), cmp.Compare(a.Name, b.Name))
	})
	return all
}
