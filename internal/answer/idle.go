package answer

import (
	"fmt"
	"regexp"

	"github.com/nsysq/nsysq/internal/analysis/comm"
	"github.com/nsysq/nsysq/internal/analysis/idle"
	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/model/quality"
	"github.com/nsysq/nsysq/internal/session"
	"github.com/nsysq/nsysq/internal/symbol"
	"github.com/nsysq/nsysq/internal/table"
	"github.com/nsysq/nsysq/trace"
)

// Idle asks when and why the GPUs had nothing to run, and when the CPU waited.
type Idle struct {
	idle.Options
	// Comm, unless it is nil, matches further communication kernels.
	Comm *regexp.Regexp
	// ByFunction adds the table of what the CPU ran.
	ByFunction bool
	// ShowsLists shows people the CPU's waits too. Programs always get them.
	ShowsLists bool
}

// IdleTables are those that Idle can answer with.
var IdleTables = []*table.Schema{
	&idleGPUsTable.Schema, &causesTable.Schema, &gapsTable.Schema,
	&placesTable.Schema, &waitsTable.Schema, &threadsTable.Schema, &sampledTable.Schema,
}

// mostGPUsInWords is how many GPUs get a paragraph each; past it, a table says it better.
const mostGPUsInWords = 8

// Needs implements [Question].
func (q Idle) Needs() session.Needs {
	return session.Needs{
		Parts: idle.EvidenceParts | trace.Samples,
		Local: true,
		Reach: q.Reach,
		WhyEverywhere: "a gap in it ends with a kernel's first launch, which is judged by all later ones " +
			"(a window after the warm-up seldom has one)",
	}
}

func (q Idle) answer(c *session.Capture) (*table.Result, error) {
	// The advice rests on these.
	q.Evidence = true
	q.Functions = true
	report := idle.Analyse(c.Model, q.Options)
	result := &table.Result{Headline: headline(c, "no GPU work"), Main: gapsTable.Name, Warnings: report.Warnings}

	gpus := q.gpuRows(c.Model, report)
	gpuTable := idleGPUsTable.Of(gpus)
	if len(gpus) <= mostGPUsInWords {
		gpuTable.Quiet = true
		leads := q.leads(c.Model, gpus)
		result.Lead = idleLeads(leads)
		for _, lead := range leads {
			result.BriefLead = append(result.BriefLead, lead.brief())
		}
	}
	if !q.MergeProcesses {
		result.Lead = append(sharingLead(c.Model), result.Lead...)
		result.BriefLead = append(sharingLead(c.Model), result.BriefLead...)
	}
	result.Tables = []*table.Table{gpuTable, causesTable.Of(allCauses(report))}
	if q.ByRange {
		result.Tables = append(result.Tables, placesTable.Of(placeRows(report)))
		result.Main = placesTable.Name
	}
	if q.ByFunction {
		addFunctions(result, c.Trace, report)
	}
	names := symbol.Names(c.Trace, c.Naming)
	gaps := gapsTable.Lazy(len(report.Gaps), gapRows(c.Model, report, names))
	gaps.Footnotes = firstLaunchFootnote
	waits := waitsTable.Lazy(len(report.Waits), func(i int) waitRow {
		row := waitRow{CPUWait: report.Waits[i], hasOps: report.HasOps}
		if row.Op != model.None {
			row.op = names[c.Trace.Ops[row.Op].Shape]
		}
		return row
	})
	threads := threadsTable.Of(threadRows(report))
	result.Tables = append(result.Tables, gaps, waits, threads)
	if !c.HasOps() {
		return result, nil
	}

	result.Headline = headline(c, countGPUs(c.Model))
	gaps.IfEmpty = fmt.Sprintf("No GPU gap reaches %s; a lower --min lists shorter ones.", human.Setting(q.MinGap))
	waits.IfEmpty = fmt.Sprintf("No CPU wait reaches %s.", human.Setting(q.MinWait))
	gaps.Quiet = q.ByRange && !q.ShowsLists
	waits.Quiet = !q.ShowsLists
	threads.Quiet = !q.ShowsLists
	if !q.ShowsLists {
		result.UsageHints = append(result.UsageHints, "--min 1ms also lists when the CPU waited, and for what.")
	}
	if !q.ByRange && c.Ranges.Len() > 0 {
		result.UsageHints = append(result.UsageHints, "--by range totals the idle time by where the program was.")
	}
	switch {
	case len(c.Trace.Samples) == 0:
	case !q.ByFunction:
		result.UsageHints = append(result.UsageHints, "--by function says what the CPU ran in the program's own code.")
	case q.Callers == 0:
		result.UsageHints = append(result.UsageHints, "--callers 3 shows where those functions were called from.")
	}
	result.UsageHints = append(result.UsageHints, "`nsysq explain cause` defines the causes.")
	return result, nil
}

func (q Idle) gpuRows(m *model.Model, report *idle.Report) []idleGPU {
	isComm := comm.Kernels(m.Trace, q.Comm)
	var rows []idleGPU
	for _, gpu := range report.GPUs {
		rows = append(rows, idleGPU{
			GPU:     gpu,
			id:      idOf(&gpu),
			blame:   blame{gpu.Causes, report.Recorded},
			exposed: comm.Exposed(m, isComm, gpu.Members),
		})
	}
	return rows
}

func (q Idle) leads(m *model.Model, gpus []idleGPU) []idleLead {
	var leads []idleLead
	for i := range gpus {
		lead := idleLead{
			idleGPU:   &gpus[i],
			spots:     quality.BlindSpotsOf(m, gpus[i].Members...),
			skew:      quality.SurveyOf(m).Skew,
			withPID:   len(gpus) > 1,
			threshold: q.MinGap,
		}
		leads = append(leads, lead)
	}
	return leads
}

// allCauses turns the GPUs' cause columns into rows, which a terminal has room for.
func allCauses(report *idle.Report) []causeRow {
	var all idle.Causes
	for _, gpu := range report.GPUs {
		all.Add(&gpu.Causes)
	}
	return causeRows(blame{all, report.Recorded})
}

func placeRows(report *idle.Report) []placeRow {
	var rows []placeRow
	for _, place := range report.Ranges {
		rows = append(rows, placeRow{place.Range, blame{place.Causes, report.Recorded}})
	}
	return rows
}

func threadRows(report *idle.Report) []threadRow {
	var rows []threadRow
	for _, thread := range report.Threads {
		rows = append(rows, threadRow{Thread: thread, hasOps: report.HasOps, recorded: report.Recorded})
	}
	return rows
}

// gapRows resolves the gaps of a report on demand, given the name of each shape.
func gapRows(m *model.Model, report *idle.Report, names []string) func(int) gapRow {
	return func(i int) gapRow {
		gap := &report.Gaps[i]
		return gapRow{
			Gap:      *gap,
			id:       idOf(&report.GPUs[gap.GPU]),
			blame:    blame{gap.Causes, report.Recorded},
			call:     idle.LongestCall(m.Facts, gap),
			previous: names[gap.PreviousShape],
			next:     names[gap.NextShape],
		}
	}
}

func firstLaunchFootnote(r table.Row) []table.Footnote {
	unconfirmed := r.Get("load_ns") == table.Null && r.Get("cause").Str == idle.Launch.String()
	if unconfirmed && r.Get("slow_first_launch") == table.Bool(true) {
		return []table.Footnote{{Text: "This slow launch was its kernel's first, so it was probably " +
			"loading a module, which happens once; this export cannot confirm it."}}
	}
	return nil
}
