package meter

import (
	"cmp"
	"math"
	"slices"

	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/base/parallel"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/trace"
)

// Rows says which ranges are measured together.
type Rows struct {
	Count int
	// Of has each range's row. If it is nil, a range's row is its name.
	Of []int32
	// Skipped, unless it is nil, marks the rows that are not measured. Their usages stay empty.
	Skipped []bool
}

// RowOf is the row of the range with that index.
func (r *Rows) RowOf(m *model.Model, index int) int32 {
	if r.Of != nil {
		return r.Of[index]
	}
	return m.NameID(m.Ranges.At(index))
}

// ByName gives the usage of each of the model's names. The result is shared, and must not be changed.
var ByName = model.PerSelection(func(m *model.Model) []Usage { return Measure(m, Rows{Count: len(m.Names)}) })

// Measure gives the usage of each row. It deals the rows out to the cores, so the work is parallel
// even for a single thread's ranges.
func Measure(m *model.Model, rows Rows) []Usage {
	usages := make([]Usage, rows.Count)
	if m.Ranges.Len() == 0 {
		return usages
	}
	costs := New(m).estimateCosts(rows)
	for row, skipped := range rows.Skipped {
		if skipped {
			costs[row] = 0
		}
	}
	d := deal(costs, parallel.Workers())
	parallel.Each(len(d.sharedRows), func(worker int) { New(m).measureDealt(rows, d, worker, usages) })
	return usages
}

// sampleStride is a prime, so that a sample of events does not fall into step with a program's loop.
const sampleStride = 61

// estimateCosts gives about how long each row takes to measure. A row with a cost of 1 has exactly one instance.
func (w *Meter) estimateCosts(rows Rows) []int32 {
	const (
		// From this mean number of instances a row, a sample is enough to balance the work.
		sampledFrom = 100
		// Beside the 1 of any instance, each run of ops costs this much, and so many of its ops 1 more.
		runCost, opsPerCost = 4, 4
	)
	m := w.model
	if rows.Count >= m.Ranges.Len()/sampledFrom {
		counts := make([]int32, rows.Count)
		for i := range m.Ranges.Len() {
			counts[rows.RowOf(m, i)]++
		}
		return counts
	}
	costs := model.Filled(rows.Count, int32(2))
	for i := 0; i < m.Ranges.Len(); i += sampleStride {
		cost := &costs[rows.RowOf(m, i)]
		*cost++
		w.eachRun(i, func(r run) { *cost += int32(runCost + min(r.to-r.from, shortRun)/opsPerCost) })
	}
	return costs
}

// dealing says which worker measures which row.
type dealing struct {
	workerOf []uint8
	// sharedRows has each worker's rows of several instances, and slotOf each row's place there, or lone.
	sharedRows [][]int32
	slotOf     []int32
}

// noWorker gets the rows that cost nothing.
const noWorker = math.MaxUint8

// deal gives each row of several instances to the worker with least to do, the largest first.
func deal(costs []int32, workers int) *dealing {
	// Lone rows go out in stretches, so that two workers seldom write to neighbouring ones.
	const stretch = 256
	d := &dealing{
		workerOf:   make([]uint8, len(costs)),
		sharedRows: make([][]int32, workers),
		slotOf:     model.Filled(len(costs), int32(lone)),
	}
	load := make([]int, workers)
	var shared []int32
	for row, cost := range costs {
		switch cost {
		case 0:
			d.workerOf[row] = noWorker
		case 1:
			worker := row / stretch % workers
			d.workerOf[row] = uint8(worker)
			load[worker]++
		default:
			shared = append(shared, int32(row))
		}
	}
	slices.SortFunc(shared, func(a, b int32) int { return cmp.Compare(costs[b], costs[a]) })
	for _, row := range shared {
		worker := slices.Index(load, slices.Min(load))
		load[worker] += int(costs[row])
		d.workerOf[row] = uint8(worker)
		d.slotOf[row] = int32(len(d.sharedRows[worker]))
		d.sharedRows[worker] = append(d.sharedRows[worker], row)
	}
	return d
}

// batchSize is how many ranges a worker looks through for its own, before it measures those.
const batchSize = 1024

// between gives the rows of the ranges with indices [from, to), which are at most a batch. It may use the room.
func (r *Rows) between(m *model.Model, from, to int, room *[batchSize]int32) []int32 {
	if r.Of != nil {
		return r.Of[from:to]
	}
	ranges := m.Ranges
	names := room[:to-from]
	facts := m.Facts
	for i := range names {
		names[i] = facts.NameID(ranges.At(from + i))
	}
	return names
}

// pick lists in room the positions of those of a batch's rows that are a worker's. Whose row comes next cannot be
// predicted. Writing each position down and counting only the worker's own compiles to no branch.
func (d *dealing) pick(batch []int32, worker int, room *[batchSize]int32) []int32 {
	workerOf := d.workerOf
	count := 0
	for at, row := range batch {
		room[count] = int32(at)
		if int(workerOf[row]) == worker {
			count++
		}
	}
	return room[:count]
}

// measureDealt fills in the usages of one worker's rows.
func (w *Meter) measureDealt(rows Rows, d *dealing, worker int, usages []Usage) {
	m := w.model
	shared := make([]Usage, len(d.sharedRows[worker]))
	w.expectSharedRows(len(shared))
	var names, own [batchSize]int32
	for first := 0; first < m.Ranges.Len(); first += batchSize {
		batch := rows.between(m, first, min(first+batchSize, m.Ranges.Len()), &names)
		for _, at := range d.pick(batch, worker, &own) {
			row := batch[at]
			index := first + int(at)
			if slot := d.slotOf[row]; slot == lone {
				usages[row] = w.Instance(index).Usage
			} else {
				w.addShared(slot, m.Ranges.At(index), &shared[slot])
			}
		}
	}
	w.unions.each(func(slot, gpu int32, pending *unions) {
		w.drain(&shared[slot], gpu, pending, interval.Always.End)
	})
	for slot, row := range d.sharedRows[worker] {
		usages[row] = shared[slot]
	}
}

func (w *Meter) expectSharedRows(count int) {
	t := w.model.Trace
	w.wallClaims = claims{newGrid[claim](count, len(t.Threads))}
	w.launchClaims = claims{newGrid[claim](count, len(w.layout.sources))}
	w.reachClaims = claims{newGrid[claim](count, len(t.Processes))}
	w.unions = newGrid[unions](count, len(t.GPUs))
}

// addShared counts an instance in a row that has others.
func (w *Meter) addShared(slot int32, r trace.Range, u *Usage) {
	w.add(slot, r, u)
	for i := range w.projections {
		p := &w.projections[i]
		pending := w.unions.at(slot, p.GPU)
		pending.projections.Add(p.Span)
		if p.ops > 1 {
			pending.porous.Add(p.Span)
		}
		if pending.projections.Full() || pending.overlapping.Full() || pending.porous.Full() {
			// Later instances own only ops launched from r.Start on.
			w.drain(u, p.GPU, pending, r.Start-w.layout.skew)
		}
	}
}

// drain counts the parts of a row's unions that end by a time, before which nothing more will start.
func (w *Meter) drain(u *Usage, gpu int32, pending *unions, horizon int64) {
	pending.projections.Drain(horizon, u.addProjection)
	pending.porous.Drain(horizon, func(span interval.Span) { u.SpanBusy -= w.idleIn(gpu, span) })
	pending.overlapping.Drain(horizon, func(span interval.Span) { u.Busy += span.Len() })
}
