package trace

import "github.com/nsysq/nsysq/internal/base/order"

type rawAllocation struct {
	Allocation
	process int64
}

const allocationFields = "start globalPid deviceId address bytes memKind memoryOperationType" +
	" correlationId? localMemoryPoolSize?"

// The positions of allocationFields.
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

// freeOperation is the memoryOperationType of a release.
const freeOperation = 1

func (l *loader) planAllocations() func() error {
	if l.Parts&Allocations == 0 {
		return skip
	}
	s := l.plan("CUDA_GPU_MEMORY_USAGE_EVENTS", allocationFields)
	return func() (err error) {
		l.allocated, err = collect(l, s, stateless(l.decodeAllocation))
		return err
	}
}

func (l *loader) decodeAllocation(r row, a *rawAllocation) bool {
	a.process = r[allocationProcess].Int >> idBits
	a.Allocation = Allocation{
		Time:        r[allocationTime].Int,
		Device:      r[allocationDevice].Int,
		Address:     r[allocationAddress].Int,
		Bytes:       l.size(&r[allocationBytes]),
		Kind:        memoryKind(intOr(&r[allocationMemory], -1)),
		Free:        r[allocationOperation].Int == freeOperation,
		Correlation: r[allocationCorrelation].Int,
		PoolBytes:   max(l.size(&r[allocationPool]), 0),
	}
	if !sane(a.Time) {
		l.dropped.Add(1)
		return false
	}
	return a.Bytes >= 0
}

func (l *loader) finishAllocations(processOf map[int64]int32) {
	for _, a := range l.allocated {
		a.Process = processOf[a.process]
		l.trace.Allocations = append(l.trace.Allocations, a.Allocation)
	}
	order.Stable(l.trace.Allocations, func(a, b *Allocation) bool { return a.Time < b.Time })
}
