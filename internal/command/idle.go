package command

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/nsysq/nsysq/internal/analysis/comm"
	"github.com/nsysq/nsysq/internal/flagtype"
	"github.com/nsysq/nsysq/internal/human"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/render"
	"github.com/nsysq/nsysq/internal/table"
	"github.com/nsysq/nsysq/stats"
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
		return Analyser{Needs: needing(stats.IdleParts), Analyse: func(c *Capture) (*table.Result, error) {
			options := stats.IdleOptions{MinGap: gpuMin.Or(both.Is), MinWait: cpuMin.Or(both.Is), ByRange: by.Given, MergeProcesses: *merge}
			return answerIdle(c, options, comm.Kernels(c.Trace, extra.Is)), nil
		}}
	},
}

func answerIdle(c *Capture, options stats.IdleOptions, isComm []bool) *table.Result {
	report := stats.Idle(c.Attribution(), options)
	result := &table.Result{Headline: c.headline(human.Plural(len(report.GPUs), "GPU")), Main: gapsTable.Name, Warnings: warningsOf(report.Warnings)}
	if !c.HasOps() {
		result.Headline = c.headline("no GPU work")
	}
	gpus := idleGPUs(c, report, isComm)
	for i := range gpus {
		result.Lead = append(result.Lead, idleSentence(&gpus[i], len(gpus) > 1, options.MinGap))
	}
	gpuTable := idleGPUsTable.Of(gpus)
	if gpuTable.Quiet = len(gpus) <= 8; !gpuTable.Quiet {
		result.Lead = nil
	}
	result.Tables = []*table.Table{gpuTable, causeShares(gpus)}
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
		threads = append(threads, threadRow{t, report.HasOps, report.Recorded[stats.OS]})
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

func idOf(g *stats.GPU) gpuID {
	if len(g.PIDs) > 1 {
		return gpuID{-1, g.Device}
	}
	return gpuID{g.PIDs[0], g.Device}
}

func idleGPUs(c *Capture, report *stats.IdleReport, isComm []bool) (gpus []idleGPU) {
	for _, g := range report.GPUs {
		gpus = append(gpus, idleGPU{GPU: g, id: idOf(&g), blame: blame{g.Causes, report.Recorded}, exposedComm: comm.Measure(c.Model, isComm, g.Members...).Exposed})
	}
	for i := range report.Gaps {
		if g := &report.Gaps[i]; slowLaunch(c, g) {
			gpus[g.GPU].slowLaunches += g.Causes[stats.Launch]
		}
	}
	return gpus
}

// slowLaunch reports whether a gap waited for a launch so long that it was probably loading a module.
func slowLaunch(c *Capture, g *stats.Gap) bool {
	op := &c.Trace.Ops[g.Next]
	return g.Causes[stats.Launch] > 0 && model.CallSpan(&c.Trace.Calls[op.Launch]).Len() > 1e6
}

// GapTable lists the gaps of a report.
func GapTable(c *Capture, report *stats.IdleReport) *table.Table {
	t := gapsTable.Lazy(len(report.Gaps), func(i int) gapRow {
		g := report.Gaps[i]
		return gapRow{g, idOf(&report.GPUs[g.GPU]), blame{g.Causes, report.Recorded}, c.LongestCall(g.Next, g.Start, g.Start+g.Duration), c.OpName(g.Previous), c.OpName(g.Next)}
	})
	t.Footnotes = func(r table.Row) []string {
		if r.Get("load_ns") == table.Null && r.Get("cause").Str == stats.Launch.String() && r.Get("launch_ns").Int > 1e6 {
			return []string{"A launch of over 1 ms was probably loading a module, which happens once; this export cannot confirm it."}
		}
		return nil
	}
	return t
}

func gpuName(id gpuID, pids []int64, withPID bool) string {
	name := fmt.Sprint("GPU ", id.device)
	if len(pids) > 1 {
		return name + " (pids " + strings.Trim(fmt.Sprint(pids), "[]") + ")"
	} else if withPID {
		name += fmt.Sprintf(" (pid %d)", id.pid)
	}
	return name
}

// negligible is the share of idle time below which advice would be noise.
const negligible = 0.02

func idleSentence(g *idleGPU, withPID bool, threshold int64) string {
	var b strings.Builder
	name, total := gpuName(g.id, g.PIDs, withPID), g.Busy+g.Idle
	if g.Idle == 0 {
		fmt.Fprintf(&b, "%s was never idle in the %s from its first op to its last.", name, human.Duration(total))
	} else {
		main := g.Causes.Largest()
		fmt.Fprintf(&b, "%s was idle for %s, %s of the %s from its first op to its last; the main cause is %s (%s).", name, human.Duration(g.Idle),
			human.Share(g.Idle, total), human.Duration(total), causeInfos[main].phrase, human.Share(g.Causes[main], g.Idle))
		if main == stats.Launch && g.slowLaunches > g.Causes[main]/2 {
			fmt.Fprintf(&b, " %s of that is in launches of over 1 ms, which were probably loading GPU code on first use. %s", human.Duration(g.slowLaunches), causeInfos[stats.Load].cure)
		} else if float64(g.Idle) >= negligible*float64(total) {
			b.WriteString(" " + causeInfos[main].cure)
		}
		if short := g.Idle - g.Listed; short > 0 {
			fmt.Fprintf(&b, " %s of the idle time (%s) lies in %s under %s.", human.Duration(short), human.Share(short, g.Idle),
				human.Plural(g.Gaps-g.ListedGaps, "gap"), human.Setting(threshold))
		}
	}
	if g.exposedComm > 0 {
		fmt.Fprintf(&b, " Another %s was communication with no compute beside it, which counts as busy.", human.Duration(g.exposedComm))
	}
	var outside []string
	if g.Before > 0 {
		outside = append(outside, human.Duration(g.Before)+" before the first op")
	}
	if g.After > 0 {
		outside = append(outside, human.Duration(g.After)+" after the last op")
	}
	if len(outside) > 0 {
		fmt.Fprintf(&b, " Not counted: %s.", human.List(outside, 2))
	}
	return b.String()
}

// causeShares turns the GPUs' cause columns into rows, which a terminal has room for.
func causeShares(gpus []idleGPU) *table.Table {
	var all stats.Causes
	for _, g := range gpus {
		for cause, ns := range g.Causes {
			all[cause] += ns
		}
	}
	var rows []causeRow
	for cause, ns := range all {
		if ns > 0 {
			rows = append(rows, causeRow{stats.Cause(cause), ns, all.Sum()})
		}
	}
	slices.SortStableFunc(rows, func(a, b causeRow) int { return cmp.Compare(b.ns, a.ns) })
	return causesTable.Of(rows)
}

func commFlag(flags *pflag.FlagSet) *flagtype.Value[*regexp.Regexp] {
	return flagtype.Regexp(flags, "comm", "kernels that are communication, beside those whose name begins with nccl")
}

// CauseList defines the causes, a line or two each.
func CauseList() string {
	var b strings.Builder
	for cause, info := range causeInfos {
		fmt.Fprintf(&b, "    %-9s %s\n", stats.Cause(cause), strings.Join(render.Wrap(info.doc, render.DefaultWidth-14, strings.Repeat(" ", 14)), "\n"))
	}
	return b.String()
}
