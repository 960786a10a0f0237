package trace

import "github.com/nsysq/nsysq/internal/order"

type rawAllocation struct {
	Allocation
	process int64
}

func (l *loader) planAllocations() func() error {
	if l.Parts&Allocations == 0 {
		return skip
	}
	s := l.plan("CUDA_GPU_MEMORY_USAGE_EVENTS", "start globalPid deviceId address bytes memKind memoryOperationType correlationId?")
	return func() (err error) {
		l.allocated, err = collect(l, s, stateless(func(r row, a *rawAllocation) bool {
			*a = rawAllocation{Allocation{Time: r[0].Int, Device: r[2].Int, Address: r[3].Int, Bytes: r[4].Int,
				Kind: memoryKind(intOr(&r[5], -1)), Free: r[6].Int == 1, Correlation: r[7].Int}, r[1].Int >> idBits}
			if !sane(a.Time) || a.Bytes < 0 {
				l.dropped.Add(1)
				return false
			}
			return true
		}))
		return err
	}
}

func (l *loader) finishAllocations(processOf map[int64]int32) {
	for _, a := range l.allocated {
		a.Process = processOf[a.process]
		l.trace.Allocations = append(l.trace.Allocations, a.Allocation)
	}
	order.Stable(l.trace.Allocations, func(a, b *Allocation) bool { return a.Time < b.Time })
}
