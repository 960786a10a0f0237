package meter

import (
	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/model/quality"
	"github.com/nsysq/nsysq/internal/model/waits"
)

// ledger is what a thread's ranges divide their wall time by: when an op of its process ran, when it
// waited, and when both were so. A host thread also counts as waiting while one of its helpers does.
type ledger struct {
	running, waiting *interval.Cover
	both             *interval.Overlap
	// inMPI is nil for a thread without MPI calls.
	inMPI *interval.Cover
	// untraced is set if the CUDA work of its process is not in the trace.
	untraced bool
}

var ledgersOf = model.PerTrace(findLedgers)

func findLedgers(f *model.Facts) []ledger {
	sets := make([][]interval.Set, len(f.Trace.Threads))
	for thread, w := range waits.ByThread(f) {
		sets[thread] = append(sets[thread], w.Sync, w.Copy, w.Blocked)
		if host := f.Lender(int32(thread)); host != model.None {
			sets[host] = append(sets[host], w.Sync, w.Copy, w.Blocked)
		}
	}
	ledgers := make([]ledger, len(sets))
	for thread := range int32(len(ledgers)) {
		running := f.Running()[f.ProcessOf(thread)]
		waiting := interval.CoverOf(interval.Merge(sets[thread]...))
		ledgers[thread] = ledger{
			running:  running,
			waiting:  waiting,
			both:     interval.OverlapOf(waiting, running),
			untraced: quality.Untraced(f)[f.ProcessOf(thread)],
		}
	}
	for i := range f.Trace.MPICalls {
		call := &f.Trace.MPICalls[i]
		own := &ledgers[call.Thread]
		if own.inMPI == nil {
			own.inMPI = &interval.Cover{}
		}
		own.inMPI.Add(model.CallSpan(call))
	}
	return ledgers
}
