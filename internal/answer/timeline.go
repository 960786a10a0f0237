package answer

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/nsysq/nsysq/internal/analysis/jobs"
	"github.com/nsysq/nsysq/internal/analysis/replay"
	"github.com/nsysq/nsysq/internal/analysis/timeline"
	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/diag"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/render"
	"github.com/nsysq/nsysq/internal/session"
	"github.com/nsysq/nsysq/internal/table"
)

// Timeline asks for a picture of the selected time. Start from [timeline.DefaultLimits].
type Timeline struct {
	timeline.Limits
	// As is jobs.OneJob if several exports are that, whatever they show.
	As jobs.As
}

// TimelineTables are those that Timeline answers with.
var TimelineTables = []*table.Schema{&slicesTable.Schema}

// sketched is what is kept of one export.
type sketched struct {
	member
	*timeline.Sketch
	// model is nil once the job is too large to be kept in memory.
	model    *model.Model
	headline string
	// origin is the time that users call 0. unix turns its times into Unix time, if hasUnix.
	origin, unix    int64
	hasUnix         bool
	notes, warnings diag.List
}

func (q Timeline) sketch(c *session.Capture) (sketched, error) {
	q.Naming = c.Naming
	one := sketched{
		member:   memberOf(c, nil),
		Sketch:   timeline.NewSketch(c.Model, q.Limits),
		model:    c.Model,
		headline: headline(c),
		origin:   c.Origin,
		notes:    SelectionNotes(c),
		warnings: diag.Warnings(c.Model),
	}
	one.unix, one.hasUnix = model.UnixOffset(c.Trace)
	return one, nil
}

// Of answers for one export, or for those of one job.
func (q Timeline) Of(s *session.Session, names []string) (*table.Result, error) {
	began, err := beginnings(s, names)
	if err != nil {
		return nil, err
	}
	var all []sketched
	var members []member
	_, err = session.ForEach(s, names, session.Work[sketched]{
		Batch:   session.DefaultBatch,
		Needs:   session.Needs{Parts: timeline.Parts, Began: began},
		Compute: q.sketch,
		Use: func(_ string, one sketched) {
			members = append(members, one.member)
			if !fitsInMemory(members, len(names)) {
				one.model = nil
			}
			all = append(all, one)
		},
	})
	if err != nil {
		return nil, err
	}
	if err := requireOneJob(s, members, q.As); err != nil {
		return nil, err
	}
	hasPath := addPath(all)
	if len(all) == 1 {
		return all[0].present(), nil
	}
	job := stackSketches(s, all)
	if !hasPath {
		job.notes.Addf(diag.LeftOut, "The job is too large for its critical path to be drawn; `nsysq path` finds it.")
	}
	return job.present(), nil
}

// addPath gives each sketch its part of the critical path, if all models were kept.
func addPath(all []sketched) (added bool) {
	var models []*model.Model
	for _, one := range all {
		models = append(models, one.model)
	}
	if slices.Contains(models, nil) || len(models) > replay.MostExports {
		return false
	}
	path := replay.PathOf(models...)
	for i, one := range all {
		one.AddPath(path.In(i))
	}
	return true
}

// beginnings gives [session.Needs.Began], so that a window shows the same moments of all ranks. That takes reading
// the exports once more, and so is nil unless there is a window. It is also nil if an export lacks its start time.
func beginnings(s *session.Session, names []string) (map[string]int64, error) {
	selection := s.Settings.Selection
	if len(names) == 1 || selection.From == nil && selection.To == nil {
		return nil, nil
	}
	began := map[string]int64{}
	_, err := session.ForEach(s, names, session.Work[*int64]{
		Batch: session.DefaultBatch,
		Needs: session.Needs{OwnLoops: true},
		Compute: func(c *session.Capture) (start *int64, _ error) {
			if unix, known := model.UnixOffset(c.Trace); known {
				start = new(c.Origin + unix)
			}
			return start, nil
		},
		Use: func(name string, start *int64) {
			if start != nil {
				began[name] = *start
			}
		},
	})
	if err != nil || len(began) < len(names) {
		return nil, err
	}
	first := slices.Min(slices.Collect(maps.Values(began)))
	for name := range began {
		began[name] -= first
	}
	return began, nil
}

// stackSketches goes by the clock of the capture that began first.
func stackSketches(s *session.Session, all []sketched) sketched {
	onOneClock := !slices.ContainsFunc(all, func(one sketched) bool { return !one.hasUnix })
	first := slices.MinFunc(all, func(a, b sketched) int { return cmp.Compare(a.origin+a.unix, b.origin+b.unix) })
	job := sketched{
		Sketch:   &timeline.Sketch{Window: interval.Nothing},
		headline: jobHeadline(s, len(all)),
		origin:   first.origin,
	}
	var notes noteSet
	for _, one := range all {
		shift := first.origin - one.origin
		if onOneClock {
			shift = one.unix - first.unix
		}
		job.Append(one.Sketch, s.Title(one.name), shift)
		job.warnings.Add(one.warnings.From(one.name)...)
		notes.add(s.Title(one.name), one.notes)
	}
	job.notes = notes.list()
	if onOneClock {
		job.notes.Addf(diag.Method, "Times count from the start of %s, by the sessions' start times, which are good to "+
			"a few milliseconds between hosts.", s.Title(first.name))
	} else {
		job.notes.Addf(diag.Method, "An export lacks its session's start time, so all are drawn as if they began together.")
	}
	return job
}

func (sketch sketched) present() *table.Result {
	t := slicesTable.Of(sketch.Marks)
	t.Origin = sketch.origin
	result := &table.Result{
		Headline: sketch.headline,
		Tables:   []*table.Table{t},
		Notes:    sketch.notes,
		Warnings: sketch.warnings,
	}
	if sketch.Window.Empty() {
		t.IfEmpty = "There is no range and no GPU work to draw."
		return result
	}
	t.Quiet = true
	result.Headline += " · " + human.Duration(sketch.Window.Len())
	result.Picture = func(width int, colour bool) string {
		// A table of its own, since the user may sort or cut the other.
		return render.Timeline(slicesTable.Of(sketch.Marks), sketch.origin, width, colour)
	}
	if sketch.LeastGap > 0 {
		result.Notes.Addf(diag.LeftOut, "Gaps under %s are not marked; zoom in to see them.",
			human.Duration(sketch.LeastGap))
	}
	if sketch.Hidden > 0 {
		hidden := human.Plural(sketch.Hidden, "range")
		result.UsageHints = append(result.UsageHints, fmt.Sprintf("Not drawn: %s; raise --depth or --threads.", hidden))
	}
	result.UsageHints = append(result.UsageHints,
		"Zoom with --from and --to. `nsysq report` makes a page that zooms by mouse.")
	return result
}

var slicesTable = table.Define(
	table.Schema{
		Name:  "slices",
		Title: "Slices",
		Doc:   "What the picture shows: a row per thing that is long enough to see, and per bin of shorter ones.",
		Limit: 25,
	},
	table.Fields(
		table.IntCol("lane", "Lane", id, "The row of the picture, from 0.",
			func(m *timeline.Mark) int64 { return int64(m.Row) }),
		table.TextCol("group", "Group", "The thread or GPU, after the export's name if there are several.",
			func(m *timeline.Mark) string { return m.Lane.Group }).Names(),
		table.TextCol("title", "Title", "What the lane shows of it.",
			func(m *timeline.Mark) string { return m.Lane.Title }),
		table.TextCol("class", "Class", "range, mpi, mark, projection, kernel, memcpy, memset, graph, gap or path.",
			func(m *timeline.Mark) string { return string(m.Lane.Class) }),
		table.Col("name", "Name", text, "The range's, call's or op's name, the gap's main cause, or the kind on the path.",
			func(m *timeline.Mark) table.Value { return table.StrOrNull(m.Name) }).Names().OrNone("(several)"),
		table.IntCol("start_ns", "Start", instant, "Where the slice begins in the window.",
			func(m *timeline.Mark) int64 { return m.Start }),
		table.IntCol("end_ns", "End", instant, "Where it ends in the window.",
			func(m *timeline.Mark) int64 { return m.End }),
		table.Col("filled_pct", "Filled", percent,
			"100 for one thing; for a bin, the share of it that its short things cover.",
			func(m *timeline.Mark) table.Value { return table.Float(m.Filled) }),
	),
)
