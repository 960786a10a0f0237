package memory

import (
	"cmp"
	"slices"

	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/trace"
)

// Follow replays the allocations. Without any, there are no pools.
func Follow(m *model.Model) *Timeline {
	r := newReplay(m)
	for _, event := range m.Trace.Allocations {
		if m.ProcessSelected(event.Process) && m.DeviceSelected(event.Device) {
			r.step(event)
		}
	}
	r.finish()
	return r.timeline
}

// replay is the state of the memory, part of the way through a capture.
type replay struct {
	timeline     *Timeline
	selectedTime []interval.Set // per process
	live         map[address]block
}

type address struct {
	process int32
	device  int64
	at      int64
}

// block is an allocation that has not been freed yet.
type block struct {
	trace.Allocation
	pool *Pool
	// selected is set if it was made in the selected time. The others count only for the levels.
	selected bool
}

func newReplay(m *model.Model) *replay {
	processes := len(m.Trace.Processes)
	r := &replay{
		timeline:     &Timeline{Model: m, devices: make([][]*Pool, processes)},
		selectedTime: make([]interval.Set, processes),
		live:         map[address]block{},
	}
	for process := range r.selectedTime {
		r.selectedTime[process] = m.SelectedTime(int32(process))
	}
	return r
}

func (r *replay) step(event trace.Allocation) {
	where := address{process: event.Process, device: event.Device, at: event.Address}
	// An address that is allocated again was freed, even if that was not recorded.
	wasLive := r.release(where, event.Time)
	switch {
	case !event.Free:
		r.allocate(where, event)
	case !wasLive:
		r.timeline.Untracked++
	}
}

// release frees the block at an address, and reports whether there was one.
func (r *replay) release(where address, time int64) bool {
	old, found := r.live[where]
	if !found {
		return false
	}
	delete(r.live, where)
	old.pool.levels.change(time, -old.Bytes)
	if old.selected {
		old.pool.Frees++
	}
	return true
}

func (r *replay) allocate(where address, a trace.Allocation) {
	pool := r.poolOf(a)
	pool.levels.change(a.Time, a.Bytes)
	selected := r.selectedTime[a.Process].Contains(a.Time)
	if selected {
		pool.Allocations++
		pool.Reserved = max(pool.Reserved, a.PoolBytes)
	}
	r.live[where] = block{Allocation: a, pool: pool, selected: selected}
}

// poolOf adds the pool if it is new.
func (r *replay) poolOf(a trace.Allocation) *Pool {
	tl := r.timeline
	kind := a.Kind
	if kind == trace.Array {
		kind = trace.Device
	}
	for _, pool := range tl.Pools {
		if pool.Process == a.Process && pool.Device == a.Device && pool.Kind == kind {
			return pool
		}
	}
	pool := &Pool{Process: a.Process, Device: a.Device, Kind: kind}
	tl.Pools = append(tl.Pools, pool)
	if kind == trace.Device {
		tl.devices[a.Process] = append(tl.devices[a.Process], pool)
	}
	return pool
}

// finish hands the blocks that are still live to their pools, and puts all in order.
func (r *replay) finish() {
	for _, b := range r.live {
		if b.selected {
			b.pool.Unfreed = append(b.pool.Unfreed, b.Allocation)
		}
	}
	for _, pool := range r.timeline.Pools {
		slices.SortFunc(pool.Unfreed, func(a, b trace.Allocation) int {
			return cmp.Or(cmp.Compare(a.Time, b.Time), cmp.Compare(a.Address, b.Address))
		})
		pool.levels.seal()
	}
	slices.SortFunc(r.timeline.Pools, comparePools)
}

func comparePools(a, b *Pool) int {
	return cmp.Or(
		cmp.Compare(a.Process, b.Process),
		cmp.Compare(a.Device, b.Device),
		cmp.Compare(hostLast(a.Kind), hostLast(b.Kind)),
		cmp.Compare(a.Kind, b.Kind),
	)
}

// hostLast ranks the host's memory after the other kinds, of which trace.Device is the first.
func hostLast(kind trace.MemoryKind) int {
	if kind == trace.Pageable || kind == trace.Pinned {
		return 1
	}
	return 0
}
