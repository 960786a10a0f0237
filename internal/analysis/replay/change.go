package replay

import (
	"math"
	"slices"

	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/trace"
)

// Change is something to replay differently. It applies to the selection alone. Where changes meet, they multiply.
type Change interface {
	// addTo reports whether it matched anything in an export.
	addTo(plan *partPlan) (matched bool)
}

// FasterOps changes the length of ops. Of an exchange that was matched, it changes the transfer alone.
type FasterOps struct {
	// Of gives, for an export, the factor by which each op gets faster, which is 0 for one that is not meant.
	Of func(m *model.Model) func(op *trace.Op) float64
}

// FasterCPU shortens the threads' time of one Kind: Host, Launch or API.
type FasterCPU struct {
	Kind   Kind
	Factor float64
	Where  Where
}

// Where gives each thread's time in which a change applies, or nil if an export has none. Only the time inside the
// sample counts, so it may leave out the rest. A nil Where is everywhere.
type Where func(m *model.Model, sample interval.Span) []interval.Set

// FasterTransfers shortens the transfer of all communication that was matched across the ranks.
type FasterTransfers struct{ Factor float64 }

// NoWait lets the synchronising calls and blocking copies return at once.
type NoWait struct{ Where Where }

// layer is some time of a thread in which a share of one Kind of its work stays.
type layer struct {
	set  interval.Set
	keep float64
	// cursor is the position in set of the last look-up.
	cursor int
}

// cpuPlan is what some changes do to one Kind of a thread's work. Its layers do not overlap.
type cpuPlan struct {
	work   *interval.Cover
	cursor interval.Cursor
	layers []layer
}

// partPlan is what some changes do to one export.
type partPlan struct {
	*part
	graph      *Graph
	opFactors  []func(op *trace.Op) float64
	keepOfComm float64
	changesCPU bool
	// These have an entry per thread.
	cpu    [][len(cpuKinds)]cpuPlan
	noWait []interval.Set
}

func (c FasterOps) addTo(plan *partPlan) bool {
	factor := c.Of(plan.Model)
	plan.opFactors = append(plan.opFactors, factor)
	for i := range plan.Trace.Ops {
		if plan.starts[i] != model.None && plan.selects(int32(i)) && factor(&plan.Trace.Ops[i]) > 0 {
			return true
		}
	}
	return false
}

// selectedIn is each thread's selected time where a change applies. It is nil if that is nowhere.
func (p *part) selectedIn(where Where) []interval.Set {
	sets := model.Filled(len(p.Trace.Threads), interval.Set{interval.Always})
	if where != nil {
		sets = where(p.Model, p.sample)
	}
	selected := make([]interval.Set, len(sets))
	for thread, set := range sets {
		if p.hasStops[thread] {
			selected[thread] = set.Intersect(p.Launching(int32(thread))).Intersect(interval.Set{p.sample})
		}
	}
	return selected
}

func (c FasterCPU) addTo(plan *partPlan) (matched bool) {
	kind := slices.Index(cpuKinds[:], c.Kind)
	work := plan.cpuTime[kind]
	for thread, set := range plan.selectedIn(c.Where) {
		if len(set) > 0 && work()[thread].WithinSet(set) > 0 {
			own := &plan.cpu[thread][kind]
			own.work = work()[thread]
			own.layers = overlay(own.layers, set, 1/c.Factor)
			plan.changesCPU = true
			matched = true
		}
	}
	return matched
}

// overlay adds a set to some layers, and splits those that it overlaps.
func overlay(layers []layer, set interval.Set, keep float64) []layer {
	var next []layer
	add := func(set interval.Set, keep float64) {
		if len(set) > 0 {
			next = append(next, layer{set: set, keep: keep})
		}
	}
	for _, l := range layers {
		add(l.set.Intersect(set), l.keep*keep)
		add(l.set.Minus(set), l.keep)
		set = set.Minus(l.set)
	}
	add(set, keep)
	return next
}

func (c FasterTransfers) addTo(plan *partPlan) bool {
	plan.keepOfComm /= c.Factor
	return plan.graph.HasTransfers()
}

func (c NoWait) addTo(plan *partPlan) bool {
	sets := plan.selectedIn(c.Where)
	for thread, set := range sets {
		plan.noWait[thread] = interval.Merge(plan.noWait[thread], set)
	}
	g := plan.graph
	for _, wait := range g.waits {
		if at := &g.points[wait]; at.part == plan.index && len(sets) > 0 && plan.holdsWait(sets[at.of], at) {
			return true
		}
	}
	return false
}

// holdsWait reports whether a set holds the wait that ends at a point.
func (p *part) holdsWait(set interval.Set, end *point) bool {
	return set.Contains(end.time - p.shift - 1)
}

// plan is what some changes do to a graph. It is not safe for concurrent use.
type plan struct {
	*Graph
	ofParts []*partPlan
	// changes marks the kinds of edge whose length may differ.
	changes [edgeKindCount]bool
}

// newPlan also says of each change whether it matched anything.
func (g *Graph) newPlan(changes []Change) (_ *plan, matched []bool) {
	p := &plan{Graph: g}
	matched = make([]bool, len(changes))
	for _, own := range g.parts {
		threads := len(own.Trace.Threads)
		pp := &partPlan{
			part:       own,
			graph:      g,
			keepOfComm: 1,
			cpu:        make([][len(cpuKinds)]cpuPlan, threads),
			noWait:     make([]interval.Set, threads),
		}
		for i, change := range changes {
			matched[i] = change.addTo(pp) || matched[i]
		}
		p.ofParts = append(p.ofParts, pp)
		p.prepare(pp)
	}
	return p, matched
}

func (p *plan) prepare(pp *partPlan) {
	p.changes[transfers] = true
	p.changes[returns] = true
	p.changes[runs] = p.changes[runs] || len(pp.opFactors) > 0
	if pp.changesCPU {
		p.changes[works] = true
		p.changes[worksAndLaunches] = true
		p.changes[worksAndWaits] = true
		p.changes[unblocks] = true
	}
}

// length is that of an edge after the changes. It is not kept if they remove it.
func (p *plan) length(e *edge) (length int64, kept bool) {
	if !p.changes[e.kind] {
		return e.length, true
	}
	to := &p.points[e.to]
	pp := p.ofParts[to.part]
	switch {
	case e.kind == returns && pp.holdsWait(pp.noWait[to.of], to):
		return 0, false
	case e.kind == runs:
		return e.length - saved(e.length, pp.keepOfOp(to)), true
	case e.kind == transfers:
		return e.length - saved(p.transfer[e.to], pp.keepOfExchange(to)), true
	case e.isThreads():
		return e.length - pp.savedIn(to.of, p.spanOf(e)), true
	}
	return e.length, true
}

// spanOf is the measured time that an edge takes, on the clock of the export that it leads into.
func (g *Graph) spanOf(e *edge) interval.Span {
	start := g.points[e.from].time - g.parts[g.points[e.to].part].shift
	return interval.Span{Start: start, End: start + max(e.length, 0)}
}

func saved(length int64, keep float64) int64 { return int64(math.Round(float64(length) * (1 - keep))) }

// keepOfOp is 1 for a point that is no selected op's.
func (pp *partPlan) keepOfOp(at *point) float64 {
	keep := 1.0
	if !at.onGPU || !pp.selects(at.of) {
		return keep
	}
	for _, factorOf := range pp.opFactors {
		if factor := factorOf(&pp.Trace.Ops[at.of]); factor > 0 {
			keep /= factor
		}
	}
	return keep
}

func (pp *partPlan) keepOfExchange(end *point) float64 {
	isSelected := end.onGPU && pp.selects(end.of) || !end.onGPU && pp.holdsWait(pp.Launching(end.of), end)
	if !isSelected {
		return 1
	}
	return pp.keepOfComm * pp.keepOfOp(end)
}

// savedIn is by how much some time of a thread gets shorter.
func (pp *partPlan) savedIn(thread int32, span interval.Span) int64 {
	var sum float64
	for kind := range cpuKinds {
		sum += pp.cpu[thread][kind].savedIn(span)
	}
	return int64(math.Round(sum))
}

func (c *cpuPlan) savedIn(span interval.Span) (sum float64) {
	for i := range c.layers {
		l := &c.layers[i]
		l.cursor = l.set.Seek(l.cursor, span.Start)
		for _, applies := range l.set[l.cursor:] {
			if applies.Start >= span.End {
				break
			}
			sum += float64(float64(c.work.Within(span.Clip(applies), &c.cursor)) * (1 - l.keep))
		}
	}
	return sum
}
