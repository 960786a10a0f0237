package command

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/spf13/pflag"

	"github.com/nsysq/nsysq/internal/analysis/comm"
	"github.com/nsysq/nsysq/internal/analysis/idle"
	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/command/flagtype"
	"github.com/nsysq/nsysq/internal/render"
	"github.com/nsysq/nsysq/internal/table"
)

var idleCommand = &Command{
	Name: "idle", Args: "[FILE...]", Several: true,
	Short: "When the GPU had nothing to run and why, and when the CPU waited",
	Long: "A gap is a stretch between a GPU's first and last op in which no kernel, copy or memset runs on any stream. " +
		"Each is split among causes, by what the thread that launched the next op was doing. The thresholds only choose what is listed.",
	Example: "nsysq idle report.sqlite --min 1ms\nnsysq idle --by range\nnsysq idle --table cpu_waits -o waits.csv",
	Tables:  []*table.Schema{&idleGPUsTable.Schema, &causesTable.Schema, &gapsTable.Schema, &placesTable.Schema, &waitsTable.Schema, &threadsTable.Schema},
	PerCapture: func(flags *pflag.FlagSet) Analyser {
		both := flagtype.Duration(flags, "min", "1ms", "list gaps and waits of at least this length")
		gpuMin := flagtype.Duration(flags, "gpu-min", "", "the threshold for GPU gaps alone")
		cpuMin := flagtype.Duration(flags, "cpu-min", "", "the threshold for CPU waits alone")
		by := flagtype.Choice(flags, "by", "", "also total the idle time by where the program was", "range")
		merge := flags.Bool("merge-processes", false, "treat the processes on one physical GPU as one")
		extra := commFlag(flags)
		return Analyser{Needs: needing(idle.EvidenceParts), Analyse: func(c *Capture) (*table.Result, error) {
			options := idle.Options{
				MinGap:         gpuMin.Or(both.Is),
				MinWait:        cpuMin.Or(both.Is),
				ByRange:        by.Given,
				MergeProcesses: *merge,
				Evidence:       true,
			}
			return answerIdle(c, options, comm.Kernels(c.Trace, extra.Is)), nil
		}}
	},
}

// mostGPUsInWords is how many GPUs get a paragraph each; past it, a table says it better.
const mostGPUsInWords = 8

func answerIdle(c *Capture, options idle.Options, isComm []bool) *table.Result {
	report := idle.Analyse(c.Model, options)
	result := &table.Result{Headline: c.headline(human.Plural(len(report.GPUs), "GPU")), Main: gapsTable.Name, Warnings: warningsOf(report.Warnings)}
	if !c.HasOps() {
		result.Headline = c.headline("no GPU work")
	}
	gpus := idleGPUs(c, report, isComm)
	gpuTable := idleGPUsTable.Of(gpus)
	if len(gpus) <= mostGPUsInWords {
		gpuTable.Quiet = true
		for i := range gpus {
			lead := idleLead{
				idleGPU:   &gpus[i],
				spots:     c.BlindSpots(gpus[i].Members...),
				skew:      c.Survey().Skew,
				withPID:   len(gpus) > 1,
				threshold: options.MinGap,
			}
			result.Lead = append(result.Lead, lead.String())
		}
	}
	result.Tables = []*table.Table{gpuTable, causeShares(report)}
	if options.ByRange {
		var places []placeRow
		for _, p := range report.Ranges {
			places = append(places, placeRow{p.Range, blame{p.Causes, report.Recorded}})
		}
		result.Tables, result.Main = append(result.Tables, placesTable.Of(places)), placesTable.Name
	}
	gaps := GapTable(c, report)
	waits := waitsTable.Lazy(len(report.Waits), func(i int) waitRow { return waitRow{report.Waits[i], report.HasOps, c.OpName(report.Waits[i].Op)} })
	if c.HasOps() {
		gaps.IfEmpty = fmt.Sprintf("No GPU gap reaches %s; a lower --min lists shorter ones.", human.Setting(options.MinGap))
		waits.IfEmpty = fmt.Sprintf("No CPU wait reaches %s.", human.Setting(options.MinWait))
	}
	var threads []threadRow
	for _, t := range report.Threads {
		threads = append(threads, threadRow{t, report.HasOps, report.Recorded})
	}
	result.Tables = append(result.Tables, gaps, waits, threadsTable.Of(threads))
	if !options.ByRange && len(c.Ranges) > 0 && c.HasOps() {
		result.Hints = append(result.Hints, "--by range totals the idle time by where the program was.")
	}
	if c.HasOps() {
		result.Hints = append(result.Hints, "`nsysq explain cause` defines the causes, and `nsysq explain kind` the waits.")
	}
	return result
}

func idleGPUs(c *Capture, report *idle.Report, isComm []bool) (gpus []idleGPU) {
	for _, g := range report.GPUs {
		gpus = append(gpus, idleGPU{
			GPU:         g,
			id:          idOf(&g),
			blame:       blame{g.Causes, report.Recorded},
			exposedComm: comm.Measure(c.Model, isComm, g.Members...).Exposed,
		})
	}
	return gpus
}

// GapTable lists the gaps of a report that was made with evidence.
func GapTable(c *Capture, report *idle.Report) *table.Table {
	t := gapsTable.Lazy(len(report.Gaps), func(i int) gapRow {
		g := report.Gaps[i]
		return gapRow{
			Gap:      g,
			id:       idOf(&report.GPUs[g.GPU]),
			blame:    blame{g.Causes, report.Recorded},
			call:     c.LongestCall(g.Next, g.Start, g.Start+g.Duration),
			previous: c.OpName(g.Previous),
			next:     c.OpName(g.Next),
		}
	})
	t.Footnotes = firstLaunchFootnote
	return t
}

func firstLaunchFootnote(r table.Row) []string {
	unconfirmed := r.Get("load_ns") == table.Null && r.Get("cause").Str == idle.Launch.String()
	if unconfirmed && r.Get("slow_first_launch") == table.Bool(true) {
		return []string{"This slow launch was its kernel's first, so it was probably loading a module, " +
			"which happens once; this export cannot confirm it."}
	}
	return nil
}

// causeShares turns the GPUs' cause columns into rows, which a terminal has room for.
func causeShares(report *idle.Report) *table.Table {
	var all idle.Causes
	for _, g := range report.GPUs {
		all.Add(&g.Causes)
	}
	return causesTable.Of(causeRows(blame{all, report.Recorded}))
}

func commFlag(flags *pflag.FlagSet) *flagtype.Value[*regexp.Regexp] {
	return flagtype.Regexp(flags, "comm", "kernels that are communication, beside those whose name begins with nccl")
}

// CauseList defines the causes, a line or two each.
func CauseList() string {
	var b strings.Builder
	for _, cause := range idle.BlameOrder {
		fmt.Fprintf(&b, "    %-9s %s\n", cause, strings.Join(render.Wrap(causeInfos[cause].doc, render.DefaultWidth-14, strings.Repeat(" ", 14)), "\n"))
	}
	return b.String()
}
