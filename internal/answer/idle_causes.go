package answer

import (
	"cmp"
	"slices"

	"github.com/nsysq/nsysq/internal/analysis/idle"
	"github.com/nsysq/nsysq/internal/table"
)

// causeInfo is all that the tables say of a cause of idle time.
type causeInfo struct {
	title, doc string
	// label names it in print, after "Idle: ".
	label string
	// unknown says why its column may be null.
	unknown string
	// phrase follows "the main cause is".
	phrase string
}

var causeInfos = [idle.CauseCount]causeInfo{
	idle.Unknown: {
		title:  "Unknown",
		label:  "unknown",
		doc:    "the next op has no recorded launch, or launches that left no record came before it",
		phrase: "work whose launch or record is missing",
	},
	idle.Queued: {
		title:  "Queued",
		label:  "work queued",
		doc:    "the next op's launch had already returned: launch latency, or a dependency on another stream or GPU",
		phrase: "launch latency, or waiting for another stream or GPU",
	},
	idle.Profiler: {
		title:  "Profiler",
		label:  "profiler",
		doc:    "the launching thread was held up by the profiler",
		phrase: "the profiler's own overhead",
	},
	idle.Load: {
		title:   "Module load",
		label:   "loading code",
		doc:     "the launching thread was compiling or loading a module",
		unknown: "the export has no CUPTI overhead rows, which nsys writes from 2025.5",
		phrase:  "compiling or loading GPU code",
	},
	idle.MPI: {
		title:   "MPI",
		label:   "MPI calls",
		doc:     "the launching thread was in an MPI call, with whatever CUDA and OS calls that makes",
		unknown: "the export has no MPI call; nsys traces them only with mpi in its --trace list",
		phrase:  "MPI calls",
	},
	idle.Wait: {
		title:  "Sync",
		label:  "synchronising",
		doc:    "the launching thread was still in a synchronising call or a blocking copy",
		phrase: "the CPU returning from synchronisation or a blocking copy",
	},
	idle.Launch: {
		title:  "Launch",
		label:  "launching",
		doc:    "the launching thread was in a call that launched an op",
		phrase: "the cost of launch calls",
	},
	idle.Alloc: {
		title:  "Alloc",
		label:  "allocating",
		doc:    "the launching thread was in a call that allocates, maps or frees",
		phrase: "allocating and freeing memory",
	},
	idle.API: {
		title:  "Other CUDA",
		label:  "other CUDA calls",
		doc:    "the launching thread was in any other CUDA call",
		phrase: "other CUDA calls",
	},
	idle.OS: {
		title:   "OS call",
		label:   "OS calls",
		doc:     "the launching thread was in an OS call: I/O, a lock, a sleep",
		unknown: "OS calls were not traced, as on Windows, or with a --trace list that lacks osrt",
		phrase:  "OS calls",
	},
	idle.OffCPU: {
		title:   "Off CPU",
		label:   "off the CPU",
		doc:     "the launching thread was scheduled out",
		unknown: "scheduling was not traced: it was turned off, or the system did not allow it",
		phrase:  "the launching thread being scheduled out",
	},
	idle.Host: {
		title:  "Host code",
		label:  "host code",
		doc:    "the launching thread ran the program's own code, or something that was not traced",
		phrase: "the program's own code, or untraced calls",
	},
}

// CauseDoc defines a cause in words that follow "idle time in which".
func CauseDoc(cause idle.Cause) string { return causeInfos[cause].doc }

// CausePhrase names a cause in words that follow "because of".
func CausePhrase(cause idle.Cause) string { return causeInfos[cause].phrase }

// blame is idle time by cause, and which causes the capture could show.
type blame struct {
	idle.Causes
	recorded idle.Recorded
}

// add combines two exports' time. A cause that either cannot show is unknown in the sum.
func (b *blame) add(other *blame) {
	b.recorded = b.recorded.And(other.recorded)
	var sum idle.Causes
	for cause := range idle.CauseCount {
		sum[b.recorded.Heir(cause)] += b.Causes[cause] + other.Causes[cause]
	}
	b.Causes = sum
}

func causeColumn[T any](cause idle.Cause, of func(*T) *blame) table.Field[T] {
	info := causeInfos[cause]
	get := func(row *T) table.Value {
		b := of(row)
		return table.IntIf(b.recorded[cause], b.Causes[cause])
	}
	doc := "Idle time in which " + info.doc + "."
	return table.Col(cause.String()+"_ns", info.title, nanos, doc, get).Unless(info.unknown).Total()
}

// firstLaterCause is the first whose column stands at the end of a table, so that no released column moves in CSV.
const firstLaterCause = idle.MPI

// causeColumns has a column for each cause before firstLaterCause, and one for the main cause.
func causeColumns[T any](of func(*T) *blame) (fields []table.Field[T]) {
	for cause := range firstLaterCause {
		fields = append(fields, causeColumn(cause, of))
	}
	main := func(row *T) table.Value {
		if of(row).Sum() == 0 {
			return table.Null
		}
		return table.Str(of(row).Largest().String())
	}
	const doc = "The cause with most of the idle time."
	return append(fields, table.Col("cause", "Main cause", text, doc, main).OrNone("none"))
}

func laterCauseColumns[T any](of func(*T) *blame) (fields []table.Field[T]) {
	for cause := firstLaterCause; cause < idle.CauseCount; cause++ {
		fields = append(fields, causeColumn(cause, of))
	}
	return fields
}

type causeRow struct {
	cause     idle.Cause
	ns, total int64
	recorded  idle.Recorded
}

// causeRows has a row for each cause with any time, the largest first.
func causeRows(b blame) (rows []causeRow) {
	for _, cause := range idle.BlameOrder {
		if b.Causes[cause] > 0 {
			rows = append(rows, causeRow{cause, b.Causes[cause], b.Sum(), b.recorded})
		}
	}
	slices.SortStableFunc(rows, func(a, b causeRow) int { return cmp.Compare(b.ns, a.ns) })
	return rows
}

// settleCauses makes the combined rows agree with the combined columns of table gpus.
func settleCauses(rows []causeRow) []causeRow {
	if len(rows) == 0 {
		return nil
	}
	all := blame{recorded: rows[0].recorded}
	for _, row := range rows {
		one := blame{recorded: row.recorded}
		one.Causes[row.cause] = row.ns
		all.add(&one)
	}
	return causeRows(all)
}

var causesTable = table.Define(
	table.Schema{
		Name:  "causes",
		Title: "Why the GPU was idle",
		Doc:   "A row per cause that has any time, over all GPUs, largest first.",
		Limit: 5,
	},
	table.Fields(
		table.TextCol("cause", "Cause", "A cause of idle time.",
			func(r *causeRow) string { return r.cause.String() }),
		table.IntCol("idle_ns", "Idle", nanos, "Idle time with this cause.",
			func(r *causeRow) int64 { return r.ns }).Total(),
		table.Col("share_pct", "Share", percent, "Its share of all idle time.",
			func(r *causeRow) table.Value { return table.Share(r.ns, r.total) }),
		table.TextCol("meaning", "Meaning", "The cause in words.",
			func(r *causeRow) string { return causeInfos[r.cause].phrase }),
	),
).Combining(table.Merger[causeRow]{
	Key: func(r *causeRow) string { return r.cause.String() },
	Add: func(into, r *causeRow) {
		into.ns += r.ns
		into.recorded = into.recorded.And(r.recorded)
	},
	Settle: settleCauses,
})
