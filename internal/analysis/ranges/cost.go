package ranges

import (
	"github.com/nsysq/nsysq/internal/meter"
	"github.com/nsysq/nsysq/trace"
)

// Range is the cost of some instances of a range, each op and each nanosecond counted once.
type Range struct {
	trace.Label
	// Untraced counts the instances in a process whose CUDA work is not in the export.
	Count, Unclosed, Untraced int64
	Wall                      int64
	// MPI is the part of Wall in MPI calls. It is known only if HasMPI, which says that the export has any.
	MPI    int64
	HasMPI bool
	// CausedIdle is the GPUs' idle time while it was the launching thread's innermost range. It is known with Work.
	CausedIdle int64
	// Work is nil if the export has no op, or all instances are untraced.
	Work *Work
}

// Work is the part of a range's cost that depends on ops. Package stats releases the same fields.
type Work struct {
	// If Lost is above 0, launches left no record and the GPU numbers are too low.
	Ops, Lost, MemcpyBytes int64
	// These are sums of durations.
	Kernel, Memcpy, Memset, Graph int64
	Self, OtherThreads            int64
	// Autograd is the part of the sums that came from autograd threads.
	Autograd int64
	// Backward is the part of the sums that linking took from backward operators.
	Backward int64
	// Busy is the GPU time. Span = Busy + SpanOther + SpanIdle.
	Busy, Span, SpanOther, SpanIdle int64
	// These add up to the range's Wall.
	CPUOnly, Overlap, GPUOnly, Stalled int64
}

// Totals accounts for all selected ops: OpTime = Attributed + OutsideRanges + NoLaunch.
type Totals struct {
	Ops, OpTime                         int64
	Attributed, OutsideRanges, NoLaunch int64
}

// set replaces the whole of r, which then has no Work. Both set methods go field by field, since Go would build a
// literal aside and then copy it. That is slow for millions of instances; see BenchmarkRead.
func (r *Range) set(t *trace.Trace, label trace.Label, u *meter.Usage) {
	r.Label = label
	r.Count = u.Count
	r.Unclosed = u.Unclosed
	r.Untraced = u.Untraced
	r.Wall = u.Wall
	r.MPI = u.InMPI
	r.HasMPI = len(t.MPICalls) > 0
	r.CausedIdle = 0
	r.Work = nil
}

func (w *Work) set(u *meter.Usage, self int64) {
	w.Ops = u.Ops
	w.Lost = u.Lost
	w.MemcpyBytes = u.MemcpyBytes
	w.Kernel = u.ByKind[trace.Kernel]
	w.Memcpy = u.ByKind[trace.Memcpy]
	w.Memset = u.ByKind[trace.Memset]
	w.Graph = u.ByKind[trace.Graph]
	w.Self = self
	w.OtherThreads = u.Reach - u.Sum()
	w.Autograd = u.Lent
	w.Backward = u.Moved
	w.Busy = u.Busy
	w.Span = u.Span
	w.SpanOther = u.SpanBusy - u.Busy
	w.SpanIdle = u.Span - u.SpanBusy
	w.CPUOnly = u.CPUOnly()
	w.Overlap = u.Running - u.Both
	w.GPUOnly = u.Both
	w.Stalled = u.Waiting - u.Both
}

// Forward is the sum of the ops that were launched inside the range itself, and not linked to it.
func (w *Work) Forward() int64 { return w.Kernel + w.Memcpy + w.Memset + w.Graph - w.Backward }

// TransferRatio is the copy time over the kernel and graph time. It is not finite without the second.
func (w *Work) TransferRatio() float64 { return float64(w.Memcpy) / float64(w.Kernel+w.Graph) }

// Add adds the same range's cost in another export. Where either has no GPU data, that part is unknown.
func (r *Range) Add(other *Range) {
	r.Count += other.Count
	r.Unclosed += other.Unclosed
	r.Untraced += other.Untraced
	r.Wall += other.Wall
	r.MPI += other.MPI
	r.CausedIdle += other.CausedIdle
	r.HasMPI = r.HasMPI && other.HasMPI
	if r.Work == nil || other.Work == nil {
		r.Work = nil
		return
	}
	r.Work = new(r.Work.plus(other.Work)) // a copy of the row may still point at the old
}

func (w *Work) plus(other *Work) Work {
	return Work{
		Ops:          w.Ops + other.Ops,
		Lost:         w.Lost + other.Lost,
		MemcpyBytes:  w.MemcpyBytes + other.MemcpyBytes,
		Kernel:       w.Kernel + other.Kernel,
		Memcpy:       w.Memcpy + other.Memcpy,
		Memset:       w.Memset + other.Memset,
		Graph:        w.Graph + other.Graph,
		Self:         w.Self + other.Self,
		OtherThreads: w.OtherThreads + other.OtherThreads,
		Autograd:     w.Autograd + other.Autograd,
		Backward:     w.Backward + other.Backward,
		Busy:         w.Busy + other.Busy,
		Span:         w.Span + other.Span,
		SpanOther:    w.SpanOther + other.SpanOther,
		SpanIdle:     w.SpanIdle + other.SpanIdle,
		CPUOnly:      w.CPUOnly + other.CPUOnly,
		Overlap:      w.Overlap + other.Overlap,
		GPUOnly:      w.GPUOnly + other.GPUOnly,
		Stalled:      w.Stalled + other.Stalled,
	}
}

// Plus is the totals of two exports. It is nil, and so unknown, if either is.
func (t *Totals) Plus(other *Totals) *Totals {
	if t == nil || other == nil {
		return nil
	}
	return &Totals{
		Ops:           t.Ops + other.Ops,
		OpTime:        t.OpTime + other.OpTime,
		Attributed:    t.Attributed + other.Attributed,
		OutsideRanges: t.OutsideRanges + other.OutsideRanges,
		NoLaunch:      t.NoLaunch + other.NoLaunch,
	}
}
