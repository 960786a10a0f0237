package command

import (
	"fmt"
	"math"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/nsysq/nsysq/internal/analysis/compare"
	"github.com/nsysq/nsysq/internal/analysis/kernels"
	"github.com/nsysq/nsysq/internal/analysis/steps"
	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/command/flagtype"
	"github.com/nsysq/nsysq/internal/diag"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/table"
	"github.com/nsysq/nsysq/trace"
)

type comparisonRow struct {
	compare.Row
	against string
	// gpuSide is +1 if only the new side used the GPU, -1 if only the base did, and else 0.
	gpuSide int
}

// verdict answers "keep it on the GPU?" where one side ran without it.
func (r *comparisonRow) verdict() string {
	switch gain := float64(r.gpuSide) * (r.Base.Median - r.New.Median); {
	case r.gpuSide == 0 || math.IsNaN(gain):
		return ""
	case r.Change == compare.NoneShown || gain == 0:
		return "no clear gain"
	case gain > 0:
		return "keep it on the GPU"
	}
	return "keep it on the CPU"
}

const oneSided = "the name is on one side only, or the metric is unknown there"

func sideColumns(side, title string, of func(*comparisonRow) *compare.Side) []table.Field[comparisonRow] {
	return table.Within(of,
		table.IntCol(side+"_count", title+" count", count, "Instances on the "+side+" side; with several runs, the mean per run.", func(s *compare.Side) int64 { return s.Count }),
		table.IntCol(side+"_n", title+" n", count, "The size of the "+side+" sample: instances or, with several runs, runs.", func(s *compare.Side) int64 { return int64(len(s.Values)) }),
		table.Col(side+"_median_ns", title, nanos, "The median cost of an instance on the "+side+" side; with several runs, the median of their medians.",
			func(s *compare.Side) table.Value { return table.Round(s.Median) }).Unless(oneSided),
		table.Col(side+"_total_ns", title+" total", nanos, "The cost of all instances on the "+side+" side. It moves with their count, so it does not say which is faster.",
			func(s *compare.Side) table.Value { return table.IntIf(len(s.Values) > 0, s.Total) }).Unless(oneSided))
}

func comparisonNumber(name, title string, unit table.Unit, doc, unknown string, get func(*comparisonRow) float64) table.Field[comparisonRow] {
	return table.Col(name, title, unit, doc, func(r *comparisonRow) table.Value {
		if unit == nanos {
			return table.Round(get(r))
		}
		return table.Float(get(r))
	}).Unless(unknown)
}

const untestable = "the samples are too small to test"

var comparisonTable = table.Define(table.Schema{Name: "compare", Title: "Cost per instance", Doc: "A row per range or kernel, the costliest first.", Limit: 25,
	Brief: "new* name base_median_ns new_median_ns ratio change verdict? counts? shift_low_ns? shift_high_ns?"},
	table.Fields(table.TextCol("new", "Against", "The export, or the runs, on the new side.", func(r *comparisonRow) string { return r.against })),
	labelColumns(func(r *comparisonRow) *trace.Label { return &r.Label }),
	sideColumns("base", "Base", func(r *comparisonRow) *compare.Side { return &r.Base }), sideColumns("new", "New", func(r *comparisonRow) *compare.Side { return &r.New }), table.Fields(
		comparisonNumber("ratio", "Ratio", ratio, "The new median over the base median. Above 1 is slower.", oneSided, func(r *comparisonRow) float64 { return r.Ratio }),
		comparisonNumber("speedup", "Speed-up", ratio, "The base median over the new median. Below 1 is slower.", oneSided, func(r *comparisonRow) float64 { return r.Base.Median / r.New.Median }),
		comparisonNumber("shift_ns", "Shift", nanos, "The Hodges-Lehmann shift: the median of all differences, new less base.", oneSided, func(r *comparisonRow) float64 { return r.Shift }),
		comparisonNumber("shift_low_ns", "Shift from", nanos, "The lower end of the shift's 95% interval, not corrected for the number of rows.", untestable, func(r *comparisonRow) float64 { return r.ShiftLow }),
		comparisonNumber("shift_high_ns", "Shift to", nanos, "The upper end of that interval.", untestable, func(r *comparisonRow) float64 { return r.ShiftHigh }),
		comparisonNumber("p", "p", number, "The two-sided Mann-Whitney U test's p, before correction.", oneSided, func(r *comparisonRow) float64 { return r.P }),
		comparisonNumber("p_adjusted", "Holm p", number, "That p after Holm's correction over the tested rows.", untestable, func(r *comparisonRow) float64 { return r.Adjusted }),
		table.TextCol("change", "Change", "The change in cost: slower or faster if p_adjusted is at most 0.05; ~ if none is shown; untested if no outcome could be significant; "+
			"only in base, only in new; or unknown if a side lacks the metric.", func(r *comparisonRow) string { return string(r.Change) }),
		table.Col("counts", "Count", text, "The change in the number of instances, if there is one. It is no change in cost.", func(r *comparisonRow) table.Value {
			if r.Base.Count == r.New.Count {
				return table.Null
			}
			return table.Str(human.Count(r.Base.Count) + " → " + human.Count(r.New.Count))
		}).OrNone("same"),
		table.Col("verdict", "Verdict", text, "Where only one side used the GPU: whether to keep the work there.", func(r *comparisonRow) table.Value { return table.StrOrNull(r.verdict()) }).OrNone("-"),
		table.Col("incomplete", "Incomplete", flag, "Whether launches in the range left no GPU record on either side, so that its cost is too low.",
			func(r *comparisonRow) table.Value { return table.Bool(r.Base.Lost || r.New.Lost) })))

type comparison struct {
	base, new []string
	by, names *flagtype.Value[string]
	pattern   *flagtype.Value[*regexp.Regexp]
	failAbove *flagtype.Value[float64]
	metric    func() steps.Metric
	warmUp    *warmUp
}

var compareCommand = &Command{
	Name: "compare", Args: "BASE NEW...", Short: "Is one run really faster? Cost per instance, with a significance test",
	Long: "It compares what one instance costs, so a capture that merely holds fewer is not faster. With one export a side, the instances are the sample; " +
		"with several (--base and --new), each run's median is one value.",
	Example: "nsysq compare before.sqlite after.sqlite --skip 5\nnsysq compare --base 'a*.sqlite' --new 'b*.sqlite' --range step --fail-above 5%",
	Tables:  []*table.Schema{&comparisonTable.Schema},
	Whole: func(flags *pflag.FlagSet) Runner {
		c := &comparison{}
		flags.StringArrayVar(&c.base, "base", nil, "the base `RUNS`: a file, folder or quoted pattern; repeatable")
		flags.StringArrayVar(&c.new, "new", nil, "the new `RUNS`")
		c.by, c.metric = flagtype.Choice(flags, "by", "range", "what to compare", "range", "kernel"), metricFlag(flags)
		c.warmUp = newWarmUp(flags, "compare only this `RANGE`, whose first instances --skip drops")
		c.pattern, c.names = flagtype.Regexp(flags, "name", "only the rows whose name matches"), namesFlag(flags)
		c.failAbove = flagtype.Percent(flags, "fail-above", "", "exit 3 on a significant slowdown past this, and 4 if nothing could be tested")
		return c.run
	},
}

// sides resolves the exports: the base's runs first, and then each new side's.
func (c *comparison) sides(s *Session, args []string) (sides [][]string, err error) {
	groups := [][]string{c.base, c.new}
	switch {
	case len(c.base)+len(c.new) == 0 && len(args) >= 2:
		groups = slices.Collect(slices.Chunk(s.distinctSides(args), 1))
	case len(args) > 0 && len(c.base)+len(c.new) > 0:
		return nil, Usagef("%s is on neither side; put quotes around the patterns of --base and --new, so that the shell leaves them alone", args[0])
	case len(c.base) == 0 || len(c.new) == 0:
		return nil, Usagef("name both sides: nsysq compare BASE NEW, or --base 'a*.sqlite' --new 'b*.sqlite'")
	}
	for _, group := range groups {
		names, err := s.Resolve(group)
		if sides = append(sides, names); err != nil {
			return nil, err
		}
	}
	return sides, nil
}

// measured is what is kept of one run.
type measured struct {
	run      compare.Run
	hardware [2]string
	usesGPU  bool
	notes    []string
	warnings []diag.Remark
}

func (c *comparison) measure(capture *Capture, condense bool) (*measured, error) {
	m := &measured{hardware: [2]string{gpuModels(capture), cpuModel(capture)}, usesGPU: capture.HasOps() || capture.HasLaunchCalls(),
		warnings: warningsOf(capture.Warnings())}
	only := int32(model.None)
	var err error
	if c.warmUp.name != "" {
		if only, err = capture.Find(c.warmUp.name); err != nil {
			return nil, named(capture.Name, err)
		}
	}
	if capture, m.notes, err = c.warmUp.drop(capture); err != nil {
		return nil, err
	}
	matches := func(name string) bool { return c.pattern.Is == nil || c.pattern.Is.MatchString(name) }
	if c.by.Is == "kernel" {
		if only != model.None {
			capture = capture.With(capture.Within(capture.Instances(only)))
		}
		m.run = compare.ByKernel(capture.Model, kernels.Names(capture.Trace, c.names.Is), matches)
	} else {
		m.warnings = append(m.warnings, warningsOf(capture.RangeWarnings())...)
		m.run = compare.ByRange(capture.Model, c.metric(), func(name int32) bool {
			return (only == model.None || name == only) && matches(capture.Names[name].Name)
		})
	}
	if condense {
		m.run.Condense()
	}
	return m, nil
}

// kernelMetrics are those that a kernel's duration stands for: the default, and those that equal it.
var kernelMetrics = []steps.Metric{steps.Elapsed, steps.Busy, steps.Span, steps.Kernel}

func (c *comparison) run(s *Session, args []string) (*table.Result, error) {
	if c.by.Is == "kernel" && !slices.Contains(kernelMetrics, c.metric()) {
		return nil, Usagef("--by kernel compares durations, and a kernel has no %s time; "+
			"leave out --metric, or use --by range", c.metric())
	}
	sides, err := c.sides(s, args)
	if err != nil {
		return nil, err
	}
	var needs Needs
	if c.names.Is != "short" {
		needs.Parts = trace.OpDetails
	}
	byRuns := slices.ContainsFunc(sides, func(names []string) bool { return len(names) > 1 })
	result := &table.Result{}
	runs, usesGPU, titles := make([][]compare.Run, len(sides)), make([]int, len(sides)), make([]string, len(sides))
	var hardware [2][]string
	var notes noteSet
	for i, names := range sides {
		if titles[i] = names[0]; len(names) > 1 {
			titles[i] = fmt.Sprintf("%s and %s", names[0], human.Plural(len(names)-1, "other run"))
		}
		if _, err := ForEach(s, nil, names, needs, func(capture *Capture) (*measured, error) { return c.measure(capture, byRuns) }, func(name string, m *measured) {
			runs[i], result.Warnings = append(runs[i], m.run), append(result.Warnings, From(name, m.warnings)...)
			if notes.add(name, m.notes); m.usesGPU {
				usesGPU[i], hardware[0] = 1, append(hardware[0], m.hardware[0])
			}
			hardware[1] = append(hardware[1], m.hardware[1])
		}); err != nil {
			return nil, err
		}
	}
	found := compare.Compare(runs[0], runs[1:])
	rows := make([]comparisonRow, len(found))
	for i, r := range found {
		rows[i] = comparisonRow{r, titles[r.Against+1], usesGPU[r.Against+1] - usesGPU[0]}
	}
	result.Notes, result.Warnings = notes.list(), append(hardwareWarnings(hardware), result.Warnings...)
	c.present(result, rows, byRuns)
	result.Headline = fmt.Sprintf("%s against %s · %s", human.List(baseNames(titles[1:]), 3), baseNames(titles)[0], result.Headline)
	c.gate(result, found)
	return result, nil
}

func baseNames(paths []string) (names []string) {
	for _, path := range paths {
		names = append(names, filepath.Base(path))
	}
	return names
}

func hardwareWarnings(hardware [2][]string) (warnings []diag.Remark) {
	for i, part := range []string{"GPUs", "CPUs"} {
		if kinds := slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(hardware[i]))), func(s string) bool { return s == "" }); len(kinds) > 1 {
			warnings = append(warnings, diag.Remark{Code: "different-hardware", Message: fmt.Sprintf(
				"The runs used different %s (%s), so a change may be the machine's and not the program's. Capture both on one machine.", part, strings.Join(kinds, "; "))})
		}
	}
	return warnings
}

func (c *comparison) present(result *table.Result, rows []comparisonRow, byRuns bool) {
	t := comparisonTable.Of(rows)
	t.IfEmpty, t.Columns = "There is nothing to compare. Without NVTX ranges, `nsysq compare --by kernel` compares kernels.", slices.Clone(t.Columns)
	t.Footnotes = func(r table.Row) []string {
		if r.Get("incomplete").Int != 0 {
			return []string{"Launches in this range left no GPU record, so its cost on that side is too low."}
		}
		return nil
	}
	if result.Tables, result.Headline = []*table.Table{t}, c.metric().String()+" time per instance"; c.by.Is == "kernel" {
		result.Headline, t.Columns[t.Index("name")].Title = "duration per kernel", "Kernel"
	}
	tally, recounted := map[compare.Change]int{}, 0
	incomplete := 0
	for i := range rows {
		r := &rows[i]
		if tally[r.Change]++; r.Base.Count != r.New.Count && r.Base.Count*r.New.Count > 0 {
			recounted++
		}
		if r.Base.Lost || r.New.Lost {
			incomplete++
		}
		if verdict := r.verdict(); verdict != "" && result.Lead == nil {
			result.Lead = []string{fmt.Sprintf("Keep it on the GPU? For %q the speed-up over the CPU-only run is %.2f×%s: %s.", human.Clip(r.Name),
				math.Pow(r.Ratio, float64(-r.gpuSide)), map[bool]string{false: " (untested)"}[r.Tested], verdict)}
		}
	}
	var parts []string
	for _, change := range []compare.Change{compare.Faster, compare.Slower, compare.NoneShown, compare.Untested, compare.OnlyBase, compare.OnlyNew, compare.Unknown} {
		if tally[change] > 0 {
			parts = append(parts, human.Count(tally[change])+" "+strings.Replace(string(change), "~", "with no change shown (~)", 1))
		}
	}
	if len(parts) > 0 {
		result.Lead = append(result.Lead, "Cost per instance: "+human.List(parts, len(parts))+".")
	}
	if incomplete > 0 {
		result.Lead = append(result.Lead, fmt.Sprintf(
			"That is in doubt for %s, in which launches left no GPU record.", human.Plural(incomplete, "row")))
	}
	if recounted > 0 {
		result.Notes = append(result.Notes, fmt.Sprintf("The count differs in %s. That changes totals, not the cost of an instance: a capture that holds fewer is not faster.", human.Plural(recounted, "row")))
	}
	if tally[compare.Untested] > 0 {
		result.Notes = append(result.Notes, "Untested rows have too few values for any outcome to be significant: it takes 4 a side for one row, and more for many. --range narrows the rows.")
	}
	if result.Hints = []string{OneRunNote + " --base and --new compare repeated runs."}; byRuns {
		result.Hints, result.Notes = nil, append(result.Notes, "Each run's median is one value of the sample.")
	}
}

func (c *comparison) gate(result *table.Result, rows []compare.Row) {
	if !c.failAbove.Given {
		return
	}
	var slower []string
	for i := range rows {
		if r := &rows[i]; r.SlowerBy(c.failAbove.Is) {
			slower = append(slower, fmt.Sprintf("%q (%.2f×)", human.Clip(r.String()), r.Ratio))
		}
	}
	if len(slower) > 0 {
		result.Exit, result.Verdict = ExitGate, fmt.Sprintf("significantly slower by more than %s: %s", c.failAbove, human.List(slower, 5))
	} else if compare.Inconclusive(rows) {
		result.Exit, result.Verdict = ExitUntested, "no row could be tested, so --fail-above cannot pass; give more steps or runs, or fewer rows with --range"
	}
}
