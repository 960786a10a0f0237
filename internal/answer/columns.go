package answer

import (
	"slices"

	"github.com/nsysq/nsysq/internal/analysis/comm"
	"github.com/nsysq/nsysq/internal/analysis/sample"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/table"
	"github.com/nsysq/nsysq/trace"
)

// This file has the columns that several commands share.

// Why cells are unknown.
const (
	noOps         = "the export has no GPU work"
	noLaunch      = "its launch was not recorded"
	noAllocations = "allocations were not traced; capture with --cuda-memory-usage=true"
	notRecorded   = "the export does not record it"
	notCombined   = "it differs between the combined exports"
)

// The units, briefly: the declarations of columns are long enough.
const (
	text    = table.Text
	id      = table.ID
	count   = table.Count
	nanos   = table.Nanos
	instant = table.Time
	size    = table.Bytes
	percent = table.Percent
	ratio   = table.Ratio
	rate    = table.Rate
	number  = table.Number
	flag    = table.Flag
)

// known is the cell of a number that is negative where there is none.
func known(n int64) table.Value { return table.IntIf(n >= 0, n) }

// pick takes some fields for another table, in the order of the names. It panics for a name that is not there.
func pick[T any](fields []table.Field[T], names ...string) []table.Field[T] {
	var picked []table.Field[T]
	for _, name := range names {
		i := slices.IndexFunc(fields, func(f table.Field[T]) bool { return f.Name == name })
		if i < 0 {
			panic("no column " + name)
		}
		picked = append(picked, fields[i])
	}
	return picked
}

// labelColumns are "domain" and "name", null for what is in no range.
func labelColumns[T any](label func(*T) *trace.Label) []table.Field[T] {
	return table.Within(label,
		table.TextCol("domain", "Domain", "The range's NVTX domain; the default domain is empty.",
			func(l *trace.Label) string { return l.Domain }).Names().OrNone(" "),
		table.TextCol("name", "Range", "The range's name, after --fold and --rename.",
			func(l *trace.Label) string { return l.Name }).Names().OrNone("(no range)"),
	)
}

// rangeColumns are "range" and "range_domain", for rows that are about something else than a range.
func rangeColumns[T any](doc string, label func(*T) *trace.Label) []table.Field[T] {
	return table.Within(label,
		table.TextCol("range", "Range", doc,
			func(l *trace.Label) string { return l.Name }).Names().OrNone("(no range)"),
		table.TextCol("range_domain", "Domain", "The NVTX domain of `range`.",
			func(l *trace.Label) string { return l.Domain }).Names().OrNone(" "),
	)
}

// labelKey is the same for a range in every export.
func labelKey(l *trace.Label) string {
	if l == nil {
		return ""
	}
	return l.Domain + "\x00" + l.Name
}

// several stands for an id in a row that is about more than one process, GPU or thread.
const several = -1

// gpuID names a GPU in a row.
type gpuID struct{ pid, device int64 }

func gpuIDOf(f *model.Facts, gpu int32) gpuID {
	return gpuID{f.PID(f.Trace.GPUs[gpu].Process), f.Trace.GPUs[gpu].Device}
}

const deviceDoc = "The GPU's number in that process, which CUDA_VISIBLE_DEVICES may have changed."

func gpuColumns[T any](gpu func(*T) gpuID) []table.Field[T] {
	return table.Fields(
		table.Col("pid", "PID", id, "The process.",
			func(r *T) table.Value { return known(gpu(r).pid) }).OrNone("several"),
		table.Col("device", "GPU", id, deviceDoc,
			func(r *T) table.Value { return known(gpu(r).device) }).OrNone("all"),
	)
}

// threadID names a thread in a row.
type threadID struct{ pid, tid int64 }

func threadIDOf(f *model.Facts, thread int32) threadID {
	pid, tid := f.IDs(thread)
	return threadID{pid, tid}
}

func threadColumns[T any](thread func(*T) threadID) []table.Field[T] {
	return table.Fields(
		table.Col("pid", "PID", id, "The process.",
			func(r *T) table.Value { return known(thread(r).pid) }).OrNone("all"),
		table.Col("tid", "Thread", id, "The thread.",
			func(r *T) table.Value { return known(thread(r).tid) }).OrNone("all"),
	)
}

// quantileColumn is a duration from a sample.
func quantileColumn(name, title, doc string, q float64) table.Field[sample.Sample] {
	return table.Col(name, title, nanos, doc, func(s *sample.Sample) table.Value { return table.Round(s.Quantile(q)) })
}

// spreadColumns describe the durations of something.
func spreadColumns[T any](what string, of func(*T) *sample.Sample) []table.Field[T] {
	return table.Within(of,
		table.Col("mean_ns", "Mean", nanos, "The mean of "+what+".",
			func(s *sample.Sample) table.Value { return table.Round(s.Mean()) }),
		quantileColumn("median_ns", "Median", "The median of "+what+".", 0.5),
		quantileColumn("p95_ns", "p95", "The 95th percentile of "+what+".", 0.95),
		quantileColumn("min_ns", "Min", "The least of "+what+".", 0),
		quantileColumn("max_ns", "Max", "The greatest of "+what+".", 1),
	)
}

func exposedCommColumn[T any](get func(*T) comm.Exposure) table.Field[T] {
	return table.Col("exposed_comm_ns", "Exposed comm", nanos,
		"Time in communication kernels or MPI calls in which the GPU ran no other kernel. "+
			"That in kernels counts as busy, though the GPU may be waiting for a peer.",
		func(r *T) table.Value { return table.IntIf(get(r).Known, get(r).Total) }).Total().Unless(noComm)
}

// lostFootnote is for a table with the column lost.
func lostFootnote(r table.Row) []table.Footnote {
	if r.Get("lost").Int > 0 {
		return []table.Footnote{{
			Text: "GPU numbers are too low: launches in this range left no record.",
			Hint: "Column lost counts them.",
		}}
	}
	return nil
}

// retitle gives a column of one table another title, and leaves its declaration as it is.
func retitle(t *table.Table, column, title string) {
	t.Columns = slices.Clone(t.Columns)
	t.Columns[t.Index(column)].Title = title
}
