package trace

import (
	"errors"
	"fmt"

	"github.com/nsysq/nsysq/internal/base/order"
)

const (
	allocationTime = iota
	allocationProcess
	allocationDevice
	allocationAddress
	allocationBytes
	allocationMemory
	allocationOperation
	allocationCorrelation
	allocationPool
)

var allocationColumns = []column{
	allocationTime:        {name: "start"},
	allocationProcess:     {name: "globalPid"},
	allocationDevice:      {name: "deviceId"},
	allocationAddress:     {name: "address"},
	allocationBytes:       {name: "bytes"},
	allocationMemory:      {name: "memKind"},
	allocationOperation:   {name: "memoryOperationType"},
	allocationCorrelation: {name: "correlationId", optional: true},
	allocationPool:        {name: "localMemoryPoolSize", optional: true},
}

// freeOperation is the memoryOperationType of a release.
const freeOperation = 1

// rawAllocation is an Allocation whose process has no index yet.
type rawAllocation struct {
	Allocation
	processKey int64
}

// allocationFamily is the allocations and releases of memory.
type allocationFamily struct {
	source *source
	raw    []rawAllocation
}

func (*allocationFamily) part() Parts { return Allocations }

func (f *allocationFamily) plan(l *loader) (err error) {
	f.source, err = l.plan("CUDA_GPU_MEMORY_USAGE_EVENTS", allocationColumns)
	return err
}

func (f *allocationFamily) read(l *loader) (err error) {
	f.raw, err = collect(l, f.source, stateless(l.decodeAllocation))
	for i := range f.raw {
		l.processes[f.raw[i].processKey] = true
	}
	return err
}

func (l *loader) decodeAllocation(r row, a *rawAllocation) bool {
	a.processKey = processKey(r[allocationProcess].Int)
	a.Allocation = Allocation{
		Time:        r[allocationTime].Int,
		Device:      r[allocationDevice].Int,
		Address:     r[allocationAddress].Int,
		Bytes:       l.size(&r[allocationBytes]),
		Kind:        memoryKind(&r[allocationMemory]),
		Free:        r[allocationOperation].Int == freeOperation,
		Correlation: r[allocationCorrelation].Int,
		PoolBytes:   max(l.size(&r[allocationPool]), 0),
	}
	if !sane(a.Time) {
		l.dropped.Add(1)
		return false
	}
	return a.Bytes != unknown
}

func (f *allocationFamily) finish(l *loader, ids *numbering) {
	t := l.trace
	for _, a := range f.raw {
		a.Process = ids.processes[a.processKey]
		t.Allocations = append(t.Allocations, a.Allocation)
	}
	order.Stable(t.Allocations, func(a, b *Allocation) bool { return a.Time < b.Time })
}

func (*allocationFamily) check(t *Trace) error {
	return checkEach("Allocations", len(t.Allocations), t.checkAllocation)
}

func (t *Trace) checkAllocation(i int) error {
	allocation := &t.Allocations[i]
	switch {
	case allocation.Kind > UnknownMemory:
		return badKind("Kind", uint8(allocation.Kind), "MemoryKind")
	case allocation.Bytes < 0:
		return fmt.Errorf("has Bytes %d; give its size, and set Free for a release", allocation.Bytes)
	case i > 0 && allocation.Time < t.Allocations[i-1].Time:
		return errors.New("is earlier than the one in front of it; sort them by Time")
	}
	if err := checkSpan(allocation.Time, allocation.Time); err != nil {
		return err
	}
	return t.checkProcess(allocation.Process)
}
