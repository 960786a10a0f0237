package report

import (
	"slices"

	"github.com/nsysq/nsysq/internal/analysis/steps"
	"github.com/nsysq/nsysq/internal/answer"
	"github.com/nsysq/nsysq/internal/figure"
	"github.com/nsysq/nsysq/internal/render"
	"github.com/nsysq/nsysq/internal/table"
)

// newSection has the words of some results, and no table yet.
func newSection(id, title string, results ...*table.Result) *section {
	s := &section{ID: id, Title: title}
	for _, r := range results {
		s.addWords(r)
	}
	return s
}

// plainSection shows a result as a terminal does.
func plainSection(id, title string, r *table.Result) *section {
	s := newSection(id, title, r)
	for _, t := range r.Tables {
		s.addTables(unlessQuiet(t))
	}
	return s
}

// timelineSection has only warnings. The script draws the rest.
func timelineSection(summary *table.Result) *section {
	return &section{ID: "timeline", Title: "Timeline", Warnings: escaped(render.Remarks(summary.Warnings))}
}

func (from sources) pathSection() *section {
	const id, title = "path", "Critical path"
	r := from.path.Result
	if r == nil {
		return &section{ID: id, Title: title, Lead: []string{
			"Unavailable: " + answer.ErrTooLarge.Error() + ". `nsysq path` does it, with all exports in memory.",
		}}
	}
	s := newSection(id, title, r)
	s.addFigure(figure.Path, r, "What the critical path is made of")
	s.addTables(r.Table("path"))
	s.addLinked(rangeByName, unlessQuiet(r.Table("path_ranges")))
	s.addLinked(opByName, unlessQuiet(r.Table("path_kernels")))
	s.addTables(unlessQuiet(r.Table("path_processes")))
	return s
}

// commSection is nil for a single export that does not communicate.
func (from sources) commSection() *section {
	if from.ranks == nil {
		return nil
	}
	r := from.ranks
	s := newSection("ranks", "Communication", r)
	s.addFigure(figure.Ranks, r, "How long the other ranks waited for each rank, step by step")
	s.addTables(r.Table("stragglers"), r.Table("ranks"), r.Table("collectives"), r.Table("steps"))
	if from.job != nil {
		combined := from.job.ranges.Table("ranges")
		combined.Title = "Ranges, combined over all exports"
		s.addTables(combined)
		// Those of the ranges are those of the ranks, and some more.
		s.Warnings = escaped(render.Remarks(from.job.ranges.Warnings))
	}
	return s
}

func stepSection(a *answers) *section {
	const id, title = "steps", "Steps"
	r := a.steps
	if r == nil {
		return &section{ID: id, Title: title, Lead: []string{render.Escape("Unavailable: " + a.noSteps.Error())}}
	}
	periods := func(r *table.Result, o figure.Options) (*figure.Figure, error) {
		o.Metric = steps.Period.String()
		return figure.Steps(r, o)
	}
	s := newSection(id, title, r)
	s.addFigure(periods, r, "The period of each step")
	s.addTables(r.Table("summary"))
	s.addLinked(stepByTime, r.Table("steps"))
	s.addTables(unlessQuiet(r.Table("loops")))
	return s
}

func idleSection(r *table.Result) *section {
	s := newSection("idle", "Idle", r)
	s.addTables(r.Table("causes"))
	s.addLinked(gapByTime, r.Table("gpu_gaps"))
	s.addLinked(rangeByName, r.Table("idle_ranges"))
	s.addTables(r.Table("idle_functions"), r.Table("gpus"))
	s.addLinked(callByTime, r.Table("cpu_waits"))
	s.addTables(r.Table("threads"))
	return s
}

func rangeSection(byName, byPath *table.Result) *section {
	s := newSection("ranges", "Ranges", byName, byPath)
	named := byName.Table("ranges")
	named.Title = "By name"
	if named.Len > 0 {
		s.Lead = append(s.Lead, "A range owns the GPU work that was launched inside it, whenever that ran.")
	}
	tree := renamed(byPath.Table("ranges"), "range_tree")
	tree.Title = "By call path"
	s.addLinked(rangeByName, named, tree)
	s.addTables(byName.Table("totals"))
	return s
}

func kernelSection(byName, byClass *table.Result) *section {
	s := newSection("kernels", "Kernels", byName, byClass)
	s.addLinked(opByName, byName.MainTable())
	if classes := byClass.MainTable(); classes.Len > 0 {
		s.addTables(renamed(classes, "classes"))
		s.addFigure(figure.Kernels, byClass, "Kernel time by class")
	}
	return s
}

// graphSection is nil if no graph ran.
func graphSection(r *table.Result) *section {
	if r.Table("graphs").Len == 0 {
		return nil
	}
	return plainSection("graphs", "Graphs", r)
}

// callSection does not warn of OS calls that were not traced, which no number of it depends on.
func callSection(cuda, os *table.Result) *section {
	s := newSection("calls", "Calls", cuda)
	s.addLinked(callByName, cuda.Tables...)
	if t := os.MainTable(); t.Len > 0 {
		s.addWords(os)
		s.addLinked(callByName, renamed(t, "os_calls"))
	}
	return s
}

// mostSourceLines is how many lines of source files a page holds.
const mostSourceLines = 50_000

func sourceSection(r *table.Result, folder *answer.SourceFolder) (*section, error) {
	s := plainSection("lines", "Source lines", r)
	files := namedFiles(r.Table("lines"))
	if folder == nil {
		if len(files) > 0 {
			s.Notes = append(s.Notes, "To open a line's code here, make the report with --source DIR.")
		}
		return s, nil
	}
	sources, err := folder.Open()
	if err != nil {
		return nil, err
	}
	defer sources.Close()
	s.Files = map[string][]string{}
	room := mostSourceLines
	for _, name := range files {
		if text := sources.File(name); text != nil && len(text) <= room {
			s.Files[name] = text
			room -= len(text)
		}
	}
	return s, nil
}

// namedFiles lists those of table lines, the costliest first.
func namedFiles(lines *table.Table) []string {
	var files []string
	for _, row := range lines.Rows {
		if name := row.Get("file").Str; name != "" && !slices.Contains(files, name) {
			files = append(files, name)
		}
	}
	return files
}
