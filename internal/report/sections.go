package report

import (
	"slices"

	"github.com/nsysq/nsysq/internal/analysis/steps"
	"github.com/nsysq/nsysq/internal/answer"
	"github.com/nsysq/nsysq/internal/diag"
	"github.com/nsysq/nsysq/internal/figure"
	"github.com/nsysq/nsysq/internal/render"
	"github.com/nsysq/nsysq/internal/table"
)

// missingData are the warnings that say why a whole section is empty. The overview has all the others.
var missingData = []diag.Code{diag.NoGPUData, diag.NoMemoryData, diag.UntrackedFrees, diag.NoLocations, diag.NoCalls}

// newSection shows a result: the named tables, or else all that a terminal shows.
func newSection(id, title string, r *table.Result, tables ...string) *section {
	s := &section{ID: id, Title: title, Warnings: render.Remarks(r.Warnings.Only(missingData...))}
	s.add(r, tables...)
	return s
}

func rangeSection(summary, tree *table.Result) *section {
	warnings := tree.Warnings.Only(diag.NoRanges, diag.NoGPUData, diag.OtherThreads, diag.CapturedRanges)
	s := &section{ID: "ranges", Title: "Ranges", Warnings: render.Remarks(warnings)}
	byName := summary.Table("ranges")
	byName.Title = "By name"
	s.addTables(byName)
	if byName.Len > 0 {
		s.Lead = []string{"A range owns the GPU work that was launched inside it, whenever that ran. " +
			"Wall and GPU time overlap, and a range includes those inside it: add neither columns nor rows."}
	}
	byPath := tree.Table("ranges")
	byPath.Title = "By call path"
	byPath.Name = "range_tree" // the name of its CSV file
	s.add(tree, byPath.Name, "totals")
	return s
}

func stepSection(a *answers) *section {
	s := &section{ID: "steps", Title: "Steps"}
	if a.steps == nil {
		s.Lead = []string{"Unavailable: " + a.noSteps.Error()}
		return s
	}
	periods := func(r *table.Result, o figure.Options) (*figure.Figure, error) {
		o.Metric = steps.Period.String()
		return figure.Steps(r, o)
	}
	s.addFigure(periods, a.steps, "The period of each step")
	s.add(a.steps)
	s.Notes = append(s.Notes, answer.OneRunNote)
	return s
}

// mostSourceLines is how many lines of source files a page holds.
const mostSourceLines = 50_000

func sourceSection(r *table.Result, folder *answer.SourceFolder) (*section, error) {
	s := newSection("lines", "Source lines", r)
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
