package diag

import (
	"fmt"

	"github.com/nsysq/nsysq/internal/model/quality"
	"github.com/nsysq/nsysq/trace"
)

// CureFor is the usual advice for missing events, unless they seem to be there in a table that was
// not read. Then changing the program or the capture would not help.
func CureFor(t *trace.Trace, data quality.Data, usual string) string {
	table := quality.Unread(t, data)
	if table == "" {
		return usual
	}
	return fmt.Sprintf("The records may be in table %s, which was not read; "+
		"export again with another version of nsys, or update nsysq.", table)
}

// HowToTrace is the cure for an interface that nsys traces unless it is told otherwise.
func HowToTrace(name string) string {
	return "If the capture had a --trace list, add " + name + " to it."
}

// HowToAddRanges is the cure for an export without ranges.
func HowToAddRanges(t *trace.Trace) string {
	return CureFor(t, quality.RangeData, `Wrap the code in nvtxRangePush("name") and nvtxRangePop(), or in Python in `+
		`torch.cuda.nvtx.range("name") or nvtx.annotate("name"). If the capture had a --trace list, it needs nvtx.`)
}

// NoEffectOf is the note for a flag, or a manifest's key, that changed nothing.
func NoEffectOf(what, why string) Remark { return Newf(NoEffect, "%s had no effect: %s.", what, why) }
