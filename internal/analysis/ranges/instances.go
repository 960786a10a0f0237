package ranges

import (
	"github.com/nsysq/nsysq/internal/analysis/idle"
	"github.com/nsysq/nsysq/internal/base/parallel"
	"github.com/nsysq/nsysq/internal/meter"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/trace"
)

// Instance is the cost of one instance of a range.
type Instance struct {
	Range
	PID, TID, Start int64
	trace.Annotation
}

// Instances measures instances on demand, so that millions take little memory. It is not safe for concurrent use.
type Instances struct {
	model *model.Model
	meter *meter.Meter
	// self and caused have a value for each range.
	self, caused []int64
	// kept lists the ranges that pass the filter, if there is one.
	kept     []int32
	filtered bool
	work     Work
}

// Each gives access to the instances that the filter keeps, in order of start.
func Each(m *model.Model, filter Filter) (*Instances, Report) {
	all := &Instances{
		model:    m,
		self:     make([]int64, m.Ranges.Len()),
		caused:   make([]int64, m.Ranges.Len()),
		filtered: filter != Filter{},
	}
	var report Report
	addSelf := func(owner int32, duration int64) { all.self[owner] += duration }
	parallel.Do(
		func() { all.meter = meter.New(m) },
		func() { report = account(m, addSelf) },
		func() { idle.Caused(m, func(owner int32, ns int64) { all.caused[owner] += ns }) },
	)
	if all.filtered {
		all.kept = keptInstances(m, filter)
	}
	return all, report
}

func keptInstances(m *model.Model, filter Filter) []int32 {
	wanted := make([]bool, len(m.Names))
	for name, label := range m.Names {
		wanted[name] = filter.Keeps(label)
	}
	var kept []int32
	for i := range m.Ranges.Len() {
		if wanted[m.NameID(m.Ranges.At(i))] {
			kept = append(kept, int32(i))
		}
	}
	return kept
}

// Len is the number of instances.
func (all *Instances) Len() int {
	if all.filtered {
		return len(all.kept)
	}
	return all.model.Ranges.Len()
}

// At measures the i-th instance. It is fastest in rising order.
func (all *Instances) At(i int) Instance {
	var in Instance
	all.Read(i, &in)
	if in.Work != nil {
		in.Work = new(*in.Work)
	}
	return in
}

// Read is At for millions of instances. It replaces the whole of in, whose Work is valid only until the next.
func (all *Instances) Read(i int, in *Instance) {
	if all.filtered {
		i = int(all.kept[i])
	}
	m := all.model
	r := m.Ranges.At(i)
	usage := &all.meter.Instance(i).Usage
	in.set(m.Trace, *m.Label(int32(i)), usage)
	in.Start = r.Start
	in.Annotation = m.Annotation(i)
	in.PID, in.TID = m.IDs(r.Thread())
	if m.HasOps() && !usage.AllUntraced() {
		all.work.set(usage, all.self[i])
		in.Work = &all.work
		in.CausedIdle = all.caused[i]
	}
}
