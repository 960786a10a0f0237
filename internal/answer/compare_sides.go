package answer

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nsysq/nsysq/internal/analysis/compare"
	"github.com/nsysq/nsysq/internal/analysis/jobs"
	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/base/parallel"
	"github.com/nsysq/nsysq/internal/diag"
	"github.com/nsysq/nsysq/internal/files/output"
	"github.com/nsysq/nsysq/internal/loop"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/session"
)

// This file reads the sides of a comparison, and finds the runs in them.

// measuredRun is what is kept of one export.
type measuredRun struct {
	member
	compare.Run
	gpus, cpu       string
	notes, warnings diag.List
}

// measuredSide is a side's exports, and the runs that those are.
type measuredSide struct {
	label   string
	members []member
	runs    []compare.Run
}

// measuredSides is that of all.
type measuredSides struct {
	sides      []measuredSide
	gpus, cpus []string
	// paces is by export.
	paces    map[string]*compare.Pace
	notes    noteSet
	warnings diag.List
}

func (q Compare) measureSides(s *session.Session, sides []Side) (*measuredSides, error) {
	all := &measuredSides{paces: map[string]*compare.Pace{}}
	exports := make([][]*measuredRun, len(sides))
	for i, one := range sides {
		_, err := session.ForEach(s, one.Names, session.Work[*measuredRun]{
			Batch: session.DefaultBatch,
			Needs: session.Needs{Parts: compare.Parts},
			Compute: func(c *session.Capture) (*measuredRun, error) {
				run, err := q.measure(c, len(one.Names) > 1)
				return run, session.About(c.Name, err)
			},
			Use: func(name string, run *measuredRun) {
				exports[i] = append(exports[i], run)
				all.add(s.Title(name), run)
			},
		})
		if err != nil {
			return nil, err
		}
	}
	if regrouped := q.regroup(sides, exports); regrouped != nil {
		exports = regrouped
		sides = make([]Side, len(regrouped))
	}
	for i, own := range exports {
		all.sides = append(all.sides, q.joinSide(sides[i].Label, own))
	}
	return all, nil
}

func (all *measuredSides) add(title string, run *measuredRun) {
	all.notes.add(title, run.notes)
	all.warnings.Add(run.warnings.From(run.name)...)
	all.paces[run.name] = new(run.Pace)
	all.cpus = append(all.cpus, run.cpu)
	if run.UsesGPU {
		all.gpus = append(all.gpus, run.gpus)
	}
}

// runs has those of each side.
func (all *measuredSides) runs() [][]compare.Run {
	var runs [][]compare.Run
	for _, one := range all.sides {
		runs = append(runs, one.runs)
	}
	return runs
}

func (all *measuredSides) allWarnings() diag.List {
	return slices.Concat(hardwareWarning("GPUs", all.gpus), hardwareWarning("CPUs", all.cpus), all.warnings)
}

// noteLoops takes the loop of each side, or nil. It need not be the one that each export would have by itself.
func (all *measuredSides) noteLoops(s *session.Session, loops []*compare.Loop) {
	var uses []session.LoopUse
	for i, l := range loops {
		if l == nil {
			continue
		}
		for _, export := range all.sides[i].members {
			dropped := all.paces[export.name].WarmUpOf(l)
			uses = append(uses, session.LoopUse{Export: export.name, Mark: l.Mark, Dropped: dropped})
		}
	}
	s.NoteLoops(uses)
}

// regroup makes a side of each job where a shell has made one of each export, as in `compare a/* b/*`.
// It is nil if there is nothing to mend. The ranks of a single job are left to be compared with each other.
func (q Compare) regroup(sides []Side, exports [][]*measuredRun) [][]*measuredRun {
	deliberate := func(one Side) bool { return len(one.Names) > 1 || one.Label != "" }
	if q.As != jobs.Auto || slices.ContainsFunc(sides, deliberate) {
		return nil
	}
	groups := jobs.Group(slices.Concat(exports...), jobs.Auto, (*measuredRun).signOf)
	if len(groups) == 1 || len(groups) == len(sides) {
		return nil
	}
	return groups
}

func (q Compare) joinSide(label string, exports []*measuredRun) measuredSide {
	joined := measuredSide{label: label}
	for _, job := range jobs.Group(exports, q.As, (*measuredRun).signOf) {
		var parts []compare.Run
		for _, export := range job {
			parts = append(parts, export.Run)
			joined.members = append(joined.members, export.member)
		}
		joined.runs = append(joined.runs, compare.Join(parts))
	}
	return joined
}

func (q Compare) measure(c *session.Capture, condense bool) (*measuredRun, error) {
	m := c.Model
	only := int32(model.None)
	if c.Steps.Range != "" && !q.keepsAllRows {
		var err error
		m, only, err = loop.FindRange(c.Model, c.Steps.Range)
		if err != nil {
			return nil, err
		}
	}
	l, err := loopIfAny(c)
	if err != nil {
		return nil, err
	}
	run := &measuredRun{
		member:   memberOf(c, q.Comm),
		gpus:     gpuModels(c.Facts),
		cpu:      cpuModel(&c.Trace.Info),
		notes:    SelectionNotes(c),
		warnings: diag.Warnings(c.Model),
	}
	var pace compare.Pace
	parallel.Do(
		func() { run.Run = compare.Measure(m, only, q.Options) },
		func() { pace = compare.MeasurePace(c.Unskipped, l, c.Steps, q.Options) },
	)
	run.Pace = pace
	// Without ranges, the verdict stands, and a note says what else to do.
	if q.By == compare.ByRange && c.Ranges.Len() > 0 {
		run.warnings.Add(diag.RangeWarnings(c.Model)...)
	}
	if mayBeRank := run.sign.Communicates || q.As == jobs.OneJob; condense && !mayBeRank {
		run.Condense()
	}
	return run, nil
}

// side is what one is called: in machine formats, and for people.
type side struct{ id, title string }

// titlesOf is by id.
func titlesOf(sides []side) map[string]string {
	titles := map[string]string{}
	for _, one := range sides {
		titles[one.id] = one.title
	}
	return titles
}

func nameSides(s *session.Session, sides []measuredSide) []side {
	var places []string
	for i := range sides {
		places = append(places, placeOf(sides, i))
	}
	short := session.Distinguish(places)
	var named []side
	for i, one := range sides {
		first := one.members[0].name
		unlabelled := side{id: first, title: short[places[i]]}
		exports := len(one.members)
		what := "other export"
		if exports == len(one.runs) {
			what = "other run"
		}
		if exports > 1 {
			unlabelled.id += " and " + human.Plural(exports-1, what)
		}
		switch namesAFile := strings.HasPrefix(filepath.Base(first), filepath.Base(unlabelled.title)); {
		case len(one.runs) > 1:
			unlabelled.title += fmt.Sprintf(" (%d runs)", len(one.runs))
		case exports > 1 && namesAFile:
			unlabelled.title += fmt.Sprintf(" (%d exports)", exports)
		}
		named = append(named, side{
			id:    cmp.Or(one.label, unlabelled.id),
			title: cmp.Or(one.label, s.Label(first), unlabelled.title),
		})
	}
	return named
}

// placeOf is the folder that holds all the exports of a side and none of another, or else its first export.
func placeOf(sides []measuredSide, own int) string {
	first := sides[own].members[0].name
	folder := filepath.Dir(first)
	if len(sides[own].members) == 1 || folder == "." {
		return first
	}
	for i, one := range sides {
		for _, m := range one.members {
			if isInside := filepath.Dir(m.name) == folder; isInside != (i == own) {
				return first
			}
		}
	}
	return folder
}

// sideNotes says what the runs of each side are, and where a new side is not independent of the base.
func (q Compare) sideNotes(s *session.Session, sides []measuredSide, names []side) diag.List {
	var notes diag.List
	for _, one := range sides {
		notes.AddNew(groupingNotes(one.members, len(one.runs), q.As)...)
	}
	base := sides[0].members
	for i, one := range sides[1:] {
		both := slices.DeleteFunc(slices.Clone(one.members), func(m member) bool {
			same := func(b member) bool { return output.SameFile(s.Path(b.name), s.Path(m.name)) }
			return !slices.ContainsFunc(base, same)
		})
		switch {
		case len(both) > 0:
			notes.Addf(diag.Method, "The same file is on both sides (%s), which pulls the result towards no change.",
				human.List(titlesIn(s, both), 3))
		case q.As == jobs.Auto && len(jobs.Group([]member{base[0], one.members[0]}, q.As, member.signOf)) == 1:
			notes.Addf(diag.Method, "%s and %s seem to be ranks of one job, which keep step with each other; "+
				"`nsysq ranks` says who waits for whom.", names[0].title, names[i+1].title)
		}
	}
	return notes
}
