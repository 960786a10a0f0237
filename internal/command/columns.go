package command

import (
	"github.com/nsysq/nsysq/internal/table"
	"github.com/nsysq/nsysq/trace"
)

// Why cells are unknown.
const (
	noOps       = "the export has no GPU work"
	notCombined = "it differs between the combined exports"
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

// labelColumns are "domain" and "name", null for what is in no range.
func labelColumns[T any](label func(*T) *trace.Label) []table.Field[T] {
	return table.Within(label,
		table.TextCol("domain", "Domain", "The range's NVTX domain; the default domain is empty.", func(l *trace.Label) string { return l.Domain }).Names().OrNone(" "),
		table.TextCol("name", "Range", "The range's name, after --fold and --rename.", func(l *trace.Label) string { return l.Name }).Names().OrNone("(no range)"))
}

// rangeColumns are "range" and "range_domain", for rows that are about something else than a range.
func rangeColumns[T any](doc string, label func(*T) *trace.Label) []table.Field[T] {
	return table.Within(label,
		table.TextCol("range", "Range", doc, func(l *trace.Label) string { return l.Name }).Names().OrNone("(no range)"),
		table.TextCol("range_domain", "Domain", "The NVTX domain of `range`.", func(l *trace.Label) string { return l.Domain }).Names().OrNone(" "))
}

func labelKey(l *trace.Label) string {
	if l == nil {
		return ""
	}
	return l.Domain + "\x00" + l.Name
}

// gpuID names a GPU in a row. A negative part is unknown, as in a row of merged processes.
type gpuID struct{ pid, device int64 }

func gpuColumns[T any](gpu func(*T) gpuID) []table.Field[T] {
	return table.Fields(
		table.Col("pid", "PID", id, "The process.", func(r *T) table.Value { return table.IntIf(gpu(r).pid >= 0, gpu(r).pid) }).OrNone("several"),
		table.Col("device", "GPU", id, "The GPU's number in that process, which CUDA_VISIBLE_DEVICES may have changed.",
			func(r *T) table.Value { return table.IntIf(gpu(r).device >= 0, gpu(r).device) }).OrNone("all"))
}

func threadColumns[T any](ids func(*T) (pid, tid int64)) []table.Field[T] {
	return table.Fields(
		table.Col("pid", "PID", id, "The process.", func(r *T) table.Value { pid, _ := ids(r); return table.IntIf(pid >= 0, pid) }).OrNone("all"),
		table.Col("tid", "Thread", id, "The thread.", func(r *T) table.Value { _, tid := ids(r); return table.IntIf(tid >= 0, tid) }).OrNone("all"))
}

func (c *Capture) gpuID(gpu int32) gpuID {
	return gpuID{c.PID(c.Trace.GPUs[gpu].Process), c.Trace.GPUs[gpu].Device}
}

// addInto adds pairs of numbers: the second of each into the first.
func addInto(pairs ...*int64) {
	for i := 0; i < len(pairs); i += 2 {
		*pairs[i] += *pairs[i+1]
	}
}

// shareOut gives each row the total of all rows' parts.
func shareOut[T any](rows []T, numbers func(*T) (part, total *int64)) {
	var sum int64
	for i := range rows {
		part, _ := numbers(&rows[i])
		sum += *part
	}
	for i := range rows {
		_, total := numbers(&rows[i])
		*total = sum
	}
}
