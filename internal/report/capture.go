package report

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nsysq/nsysq/internal/analysis/steps"
	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/base/parallel"
	"github.com/nsysq/nsysq/internal/command"
	"github.com/nsysq/nsysq/internal/diag"
	"github.com/nsysq/nsysq/internal/figure"
	"github.com/nsysq/nsysq/internal/render"
	"github.com/nsysq/nsysq/internal/table"
)

// capture is the sections and the timeline of one export.
type capture struct {
	Name     string     `json:"name"`
	Sections []*section `json:"sections"`
	Timeline *picture   `json:"timeline"`
}

// question is a command to run for the page, and its answer.
type question struct {
	args   []string
	result *table.Result
	err    error
}

// describe answers every question about a capture, which has one of that many equal shares of the page.
func describe(s *command.Session, c *command.Capture, o Options, shares int, withRanks bool) (*capture, error) {
	var lineFlags []string
	if o.Source != "" {
		lineFlags = []string{"--source=" + o.Source}
	}
	asked := map[string]*question{
		"summary": {args: []string{"summary"}}, "tree": {args: []string{"ranges", "--tree"}}, "idle": {args: []string{"idle", "--by=range", "--min=" + o.MinGap}},
		"kernels": {args: []string{"kernels"}}, "transfers": {args: []string{"transfers"}}, "calls": {args: []string{"calls"}}, "memory": {args: []string{"memory"}},
		"steps": {args: append([]string{"steps"}, o.stepFlags()...)}, "lines": {args: append([]string{"lines"}, lineFlags...)}, "util": {args: []string{"util", "--windows=150"}},
	}
	keys := slices.Sorted(maps.Keys(asked))
	parallel.Each(len(keys), func(i int) {
		q := asked[keys[i]]
		q.result, q.err = command.Find(q.args[0]).Ask(c, q.args[1:]...)
	})
	stepSection := &section{ID: "steps", Title: "Steps"}
	var none steps.NoRepeatError
	for _, key := range keys {
		if err := asked[key].err; key == "steps" && errors.As(err, &none) {
			stepSection.Lead = []string{"Unavailable: " + none.Error()}
		} else if err != nil {
			return nil, err
		}
	}
	answer := func(key string) *table.Result { return asked[key].result }
	if r := answer("steps"); r != nil {
		stepSection.addFigure(figure.Steps, r, "Elapsed time of each step")
		r.Notes = append(r.Notes, command.OneRunNote)
		stepSection.add(r)
	}
	sections := []*section{overview(c, answer("summary"), answer("util")), {ID: "timeline", Title: "Timeline"}, rangeSection(answer("summary"), answer("tree")),
		newSection("idle", "Idle", answer("idle"), "causes", "gpu_gaps", "idle_ranges", "gpus", "cpu_waits", "threads"),
		newSection("kernels", "Kernels", answer("kernels")), newSection("transfers", "Transfers", answer("transfers")),
		newSection("calls", "CUDA calls", answer("calls")), newSection("memory", "Memory", answer("memory")), stepSection}
	var drawn *picture
	parallel.Do(func() { drawn = drawTimeline(c, answer("steps"), shares) }, func() {
		if withRanks && len(c.Trace.GPUs) > 1 {
			if r := command.RanksOf(c, o.stepFlags()); r != nil {
				sections = append(sections, ranksSection(r))
			}
		}
	})
	lineSection, err := sourceSection(s, answer("lines"), o.Source)
	if err != nil {
		return nil, err
	}
	var method command.Method
	for _, name := range []string{"wall", "busy", "span", "span_idle", "cpu_only", "elapsed"} {
		metric, _ := command.FindMetric(name) // these exist
		method.Metrics = append(method.Metrics, metric)
	}
	sections = append(sections, lineSection, newSection("methods", "Methods", command.MethodsOf(s, c, method)))
	return &capture{filepath.Base(c.Name), sections, drawn}, nil
}

// missingData are the warnings that say why a whole section is empty.
var missingData = []diag.Code{diag.NoGPUData, diag.NoMemoryData, diag.UntrackedFrees, diag.NoLocations, diag.NoCalls}

func newSection(id, title string, r *table.Result, tables ...string) *section {
	s := &section{ID: id, Title: title}
	for _, w := range r.Warnings {
		if slices.Contains(missingData, w.Code) && id != "methods" {
			s.Warnings = append(s.Warnings, string(w.Code)+": "+w.Message)
		}
	}
	s.add(r, tables...)
	return s
}

func rangeSection(summary, tree *table.Result) *section {
	s := &section{ID: "ranges", Title: "Ranges", Warnings: render.Remarks(tree.Warnings.Only(diag.NoRanges, diag.NoGPUData, diag.OtherThreads, diag.CapturedRanges))}
	flat := *summary.Table("ranges")
	flat.Title, tree.Table("ranges").Title, tree.Table("ranges").Name = "By name", "By call path", "range_tree"
	if s.add(&table.Result{Tables: []*table.Table{&flat}}); flat.Len > 0 {
		s.Lead = []string{"A range owns the GPU work that was launched inside it, whenever that ran. Wall and GPU time overlap, and a range includes those inside it: add neither columns nor rows."}
	}
	s.add(tree, "range_tree", "totals")
	return s
}

func overview(c *command.Capture, summary, util *table.Result) *section {
	s := &section{ID: "overview", Title: "Overview", Warnings: render.Remarks(summary.Warnings), Lead: summary.Lead}
	gpus := summary.Table("gpus")
	all := gpus.Combined()
	for _, item := range [][2]string{{"GPU busy", "busy_ns"}, {"GPU idle", "idle_ns"}, {"Kernels", "kernel_busy_ns"}, {"Copies", "copy_busy_ns"},
		{"Whole graphs", "graph_busy_ns"}, {"Exposed communication", "exposed_comm_ns"}} {
		switch optional := strings.HasPrefix(item[1], "graph") || strings.HasPrefix(item[1], "exposed"); {
		case all.Len == 0 && !optional:
			s.Cards = append(s.Cards, card{Title: item[0], Value: "unavailable", Detail: "no GPU work was recorded"})
		case all.Len > 0 && (!optional || all.Row(0).Get(item[1]).Int > 0):
			ns, of := all.Row(0).Get(item[1]).Int, all.Row(0).Get("observed_ns").Int
			detail := human.Share(ns, of) + " of " + human.Duration(of)
			if gpus.Len > 1 {
				detail += fmt.Sprintf(" (%d GPUs)", gpus.Len)
			}
			s.Cards = append(s.Cards, card{Title: item[0], Value: human.Duration(ns), Detail: detail})
		}
	}
	findings := summary.Table("findings")
	for _, f := range findings.Rows {
		s.Findings = append(s.Findings, card{f.Get("code").Str, human.Duration(f.Get("at_stake_ns").Int) + " at stake", render.Escape(f.Get("evidence").Str), f.Get("cure").Str})
	}
	if findings.Len == 0 {
		s.Findings = []card{{Detail: findings.IfEmpty}}
	}
	if len(c.GPUs()) <= 2 {
		s.addFigure(figure.Utilisation, util, "Utilisation over time")
	}
	s.add(&table.Result{Tables: []*table.Table{gpus}})
	return s
}

func sourceSection(s *command.Session, r *table.Result, folder string) (*section, error) {
	lines := newSection("lines", "Source lines", r)
	if folder == "" {
		for _, row := range r.Table("lines").Rows {
			if row.Get("file") != table.Null {
				lines.Notes = append(lines.Notes, "To open a line's code here, make the report with --source DIR.")
				break
			}
		}
		return lines, nil
	}
	sources, err := command.OpenSources(s.Path(folder))
	if err != nil {
		return nil, err
	}
	defer sources.Close()
	const mostLines = 50_000
	lines.Files = map[string][]string{}
	total := 0
	for _, row := range r.Table("lines").Rows {
		name := row.Get("file").Str
		if text := sources.File(name); name != "" && text != nil && lines.Files[name] == nil && total+len(text) <= mostLines {
			lines.Files[name], total = text, total+len(text)
		}
	}
	return lines, nil
}
