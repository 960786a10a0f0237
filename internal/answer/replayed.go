package answer

import (
	"cmp"
	"errors"
	"regexp"
	"slices"

	"github.com/nsysq/nsysq/internal/analysis/jobs"
	"github.com/nsysq/nsysq/internal/analysis/replay"
	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/base/parallel"
	"github.com/nsysq/nsysq/internal/diag"
	"github.com/nsysq/nsysq/internal/loop"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/session"
	"github.com/nsysq/nsysq/internal/table"
)

// This file has what Path and WhatIf share.

// Replaying says how some exports are made one run.
type Replaying struct {
	// Comm, unless it is nil, matches further communication kernels.
	Comm *regexp.Regexp
	// As is jobs.OneJob if several exports are that, whatever they show.
	As jobs.As
	// InPassing is for an answer that can do without the replay. It gives [ErrTooLarge] before the memory fills.
	InPassing bool
}

// ErrTooLarge says that a job was not replayed in passing.
var ErrTooLarge = errors.New("the job is too large to replay in passing")

const replayParts = replay.Parts | loop.Parts

// run is one export, or those of one job. A path goes through them all, so all are in memory.
type run struct {
	session  *session.Session
	captures []*session.Capture
	models   []*model.Model
	// loops has each export's loop without its warm-up, or nil.
	loops []*loop.Loop
	// graph is nil if no op is selected.
	graph *replay.Graph
}

func (q Replaying) load(s *session.Session, names []string) (*run, error) {
	if len(names) > replay.MostExports && q.InPassing {
		return nil, ErrTooLarge
	}
	if len(names) > replay.MostExports {
		return nil, diag.Usagef("a replay holds at most %s; name fewer", human.Plural(replay.MostExports, "export"))
	}
	began, err := beginnings(s, names)
	if err != nil {
		return nil, err
	}
	var captures []*session.Capture
	var members []member
	for _, name := range names {
		c, err := s.Load(name, session.Needs{Parts: replayParts, Began: began})
		if err != nil {
			return nil, err
		}
		captures = append(captures, c)
		members = append(members, memberOf(c, q.Comm))
		if q.InPassing && !fitsInMemory(members, len(names)) {
			return nil, ErrTooLarge
		}
	}
	if err := requireOneJob(s, members, q.As); err != nil {
		return nil, err
	}
	return q.join(s, captures)
}

func (q Replaying) join(s *session.Session, captures []*session.Capture) (r *run, err error) {
	r = &run{session: s, captures: captures}
	for _, c := range captures {
		r.models = append(r.models, c.Model)
	}
	parallel.Do(
		func() { r.graph = replay.Build(r.models, replay.Options{Comm: q.Comm}) },
		func() { err = r.findLoops() },
	)
	return r, err
}

func (r *run) findLoops() error {
	for _, c := range r.captures {
		l, err := loopIfAny(c)
		if err != nil {
			return session.About(c.Name, err)
		}
		if l == nil || l.Minor {
			r.loops = append(r.loops, nil)
		} else {
			r.loops = append(r.loops, l.Steady(c.Steps.Skip))
		}
	}
	return nil
}

// resultWith has the headline, the notes and the warnings of the exports.
func (r *run) resultWith(tables ...*table.Table) *table.Result {
	first := r.captures[0]
	result := &table.Result{Headline: headline(first), Tables: tables, Warnings: diag.Warnings(first.Model)}
	var notes noteSet
	for _, c := range r.captures {
		notes.add(c.Title, SelectionNotes(c))
	}
	result.Notes = notes.list()
	if len(r.captures) > 1 {
		result.Headline = jobHeadline(r.session, len(r.captures))
		result.Warnings = nil
		for _, c := range r.captures {
			result.Warnings.Add(diag.Warnings(c.Model).From(c.Name)...)
		}
	}
	if r.graph == nil {
		tables[0].IfEmpty = "There is no path without GPU work."
		for _, t := range tables[1:] {
			t.Quiet = true
		}
	}
	return result
}

// addDoubts says how much of a path is uncertain. Which names it, as in "the path".
func addDoubts(result *table.Result, p *replay.Path, which string) {
	var shares []string
	for _, d := range doubtRows(p) {
		if d.time > 0 && d.words != "" {
			shares = append(shares, human.Share(d.time, p.Length)+" rests on "+d.words)
		}
	}
	switch {
	case p.IsDoubtful():
		result.Warnings.Addf(diag.UncertainPath, "Of %s, %s. Take the answer as a guess, and check it with a run.",
			which, human.List(shares, len(shares)))
	case len(shares) > 0:
		result.Notes.Addf(diag.Method, "Of %s, %s.", which, human.List(shares, len(shares)))
	default:
		result.Notes.Addf(diag.Method, "None of %s rests on inferred edges, lost launches or ops without a launch.", which)
	}
	if p.IsMuchUnmatched() {
		result.Warnings.Addf(diag.UncertainPath, "%s of %s is communication without a counterpart on another rank. "+
			"That may be waiting for a peer, and keeps its length in a replay; name the exports of all ranks.",
			human.Share(p.Unmatched, p.Length), which)
	}
	if p.IsMuchWaiting() {
		result.Warnings.Addf(diag.UncertainPath, "In %s of %s, a thread waits for something that could not be followed, "+
			"such as a loader process. A replay keeps those waits, though they would grow as the rest gets faster; "+
			"so see to them first.", human.Share(p.Waiting, p.Length), which)
	}
	if 100*p.Unselected > p.Length {
		result.Notes.Addf(diag.LeftOut, "%s of %s is work that is not selected, but that the selected work waits for. "+
			"It is in no range, and no change applies to it.", human.Share(p.Unselected, p.Length), which)
	}
}

// pathShare is some time of a path.
type pathShare struct{ time, of int64 }

func pathShareColumns[T any](doc string, get func(*T) pathShare) []table.Field[T] {
	return table.Fields(
		table.IntCol("path_ns", "On the path", nanos, doc, func(r *T) int64 { return get(r).time }),
		table.Col("share_pct", "Share", percent, "That as a share of the path.",
			func(r *T) table.Value { return table.Share(get(r).time, get(r).of) }),
	)
}

type doubtRow struct {
	pathShare
	code, words string
}

func doubtRows(p *replay.Path) []doubtRow {
	return []doubtRow{
		{pathShare{p.Doubts.Inferred, p.Length}, "inferred", "inferred edges"},
		{pathShare{p.Doubts.Lost, p.Length}, "lost", "lost launches"},
		{pathShare{p.Doubts.NoLaunch, p.Length}, "no-launch", "ops without a launch"},
		{pathShare{p.Doubts.Any, p.Length}, "any", ""},
		{pathShare{p.Unmatched, p.Length}, "unmatched", ""},
		{pathShare{p.Waiting, p.Length}, "waiting", ""},
	}
}

func quietDoubts(p *replay.Path) *table.Table {
	doubts := doubtsTable.Of(nil)
	if p.Length > 0 {
		doubts = doubtsTable.Of(doubtRows(p))
	}
	doubts.Quiet = true
	return doubts
}

var doubtsTable = table.Define(
	table.Schema{Name: "path_doubts", Title: "Doubts", Doc: "A row per reason not to trust a part of the path."},
	table.Fields(
		table.TextCol("doubt", "Doubt", "inferred (an edge that the export lacks), lost (launches), no-launch (ops without "+
			"one), any (of those three), unmatched (communication with no counterpart), "+
			"or waiting (for a thread or process that could not be followed).",
			func(r *doubtRow) string { return r.code }),
	),
	pathShareColumns("The time that is on the path only because of it.",
		func(r *doubtRow) pathShare { return r.pathShare }),
)

type kindRow struct {
	pathShare
	kind replay.Kind
}

// kindRows has the largest first.
func kindRows(p *replay.Path) []kindRow {
	var rows []kindRow
	for kind, time := range p.ByKind {
		if time > 0 {
			rows = append(rows, kindRow{pathShare{time, p.Length}, replay.Kind(kind)})
		}
	}
	slices.SortStableFunc(rows, func(a, b kindRow) int { return cmp.Compare(b.time, a.time) })
	return rows
}

var kindMeanings = [replay.KindCount]string{
	replay.Kernel:        "kernels",
	replay.WholeGraph:    "graphs that were traced whole",
	replay.Copy:          "copies",
	replay.Memset:        "memsets",
	replay.Communication: "communication kernels and MPI calls",
	replay.Host:          "the CPU, between CUDA calls",
	replay.Launch:        "calls that launch",
	replay.API:           "other CUDA calls",
	replay.Latency:       "short pauses, as from launch to start",
	replay.Delay:         "longer pauses that nothing explains",
}

var pathTable = table.Define(
	table.Schema{
		Name:  "path",
		Title: "The critical path",
		Doc:   "A row per kind of time on the critical path, the largest first. The rows add up to the length of the run.",
		Brief: "kind path_ns share_pct meaning",
	},
	table.Fields(
		table.TextCol("kind", "Kind", "kernel, graph, copy, memset, communication, host, launch, api, latency or delay.",
			func(r *kindRow) string { return r.kind.String() }),
	),
	pathShareColumns("The time of that kind on the path.", func(r *kindRow) pathShare { return r.pathShare }),
	table.Fields(
		table.TextCol("resource", "Resource", "The group that the kind is in: gpu, copies, host, communication or latency.",
			func(r *kindRow) string { return r.kind.Resource().String() }),
		table.TextCol("meaning", "Spent in", "The kind, in words.", func(r *kindRow) string { return kindMeanings[r.kind] }),
	),
)
