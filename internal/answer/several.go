package answer

import (
	"fmt"

	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/diag"
	"github.com/nsysq/nsysq/internal/session"
	"github.com/nsysq/nsysq/internal/table"
)

// Several says how one question is asked of many exports.
type Several struct {
	session.Batch
	// Combine aggregates the rows of the tables that allow it. Other tables list each export's rows.
	Combine bool
}

// leadsShown is how many exports get their answer in words; past it, the tables say it better.
const leadsShown = 4

// AskEach answers a question for some exports, of which only a few are in memory at a time.
func AskEach(s *session.Session, names []string, q Question, how Several) (*table.Result, error) {
	if len(names) == 1 {
		result, err := LoadAndAsk(s, names[0], q)
		if err == nil && how.Combine {
			result.Notes.Add(diag.NoEffectOf("--combine", "there is only one export"))
		}
		return result, err
	}
	all := &gathering{session: s, withLeads: len(names) <= leadsShown && !how.Combine}
	passedOver, err := session.ForEach(s, names, session.Work[*table.Result]{
		Batch:   how.Batch,
		Needs:   q.Needs(),
		Compute: func(c *session.Capture) (*table.Result, error) { return askDetached(c, q, how.Combine) },
		Use:     all.add,
	})
	if err != nil {
		return nil, err
	}
	result := all.finish(how.Combine)
	ReportPassedOver(result, passedOver)
	return result, nil
}

// askDetached gives tables that do not refer to the capture. Those to be combined hold plain rows already.
func askDetached(c *session.Capture, q Question, combine bool) (*table.Result, error) {
	result, err := Ask(c, q)
	if err != nil {
		return nil, err
	}
	for _, t := range result.Tables {
		if combine && t.CanCombine() {
			continue
		}
		t.Divide(result.Steps)
		if err := t.Detach(); err != nil {
			return nil, err
		}
	}
	return result, nil
}

// gathering makes one result of those of several exports.
type gathering struct {
	session   *session.Session
	withLeads bool
	result    table.Result
	sources   []string
	// stacks has, for each table of the answer, that of every export, or only one in which they are combined.
	stacks [][]*table.Table
	notes  noteSet
	// steps is the sum of the exports' divisors under --per-step.
	steps float64
}

func (g *gathering) add(name string, r *table.Result) {
	if len(g.sources) == 0 {
		g.result.Main = r.Main
		g.result.Hints = r.Hints
		g.result.UsageHints = r.UsageHints
		if r.BriefLead != nil {
			g.result.UsageHints = append(g.result.UsageHints, "Name one export alone to get advice on it.")
		}
		g.stacks = make([][]*table.Table, len(r.Tables))
	}
	g.sources = append(g.sources, name)
	for i, t := range r.Tables {
		if len(g.stacks[i]) > 0 && t.CanCombine() {
			g.stacks[i][0].Combine(t)
		} else {
			g.stacks[i] = append(g.stacks[i], t)
		}
	}
	if g.withLeads {
		g.addLeads(g.session.Title(name), r)
	}
	g.steps += r.Steps
	g.notes.add(g.session.Title(name), r.Notes)
	g.result.Warnings.Add(r.Warnings.From(name)...)
}

func (g *gathering) addLeads(title string, r *table.Result) {
	leads := r.Lead
	if r.BriefLead != nil {
		leads = r.BriefLead
	}
	for _, lead := range leads {
		g.result.Lead = append(g.result.Lead, title+": "+lead)
	}
}

func (g *gathering) finish(combine bool) *table.Result {
	result := &g.result
	result.Headline = human.Plural(len(g.sources), "export")
	result.Notes = g.notes.list()
	result.Steps = g.steps / float64(len(g.sources))
	combined := false
	for _, stack := range g.stacks {
		t := stack[0]
		if t.CanCombine() {
			combined = true
			t.Divide(result.Steps)
		} else {
			t = g.stack(stack)
		}
		// One export's answer is in its lead, which several do not get.
		t.Quiet = t.Quiet && !t.ReplacesLead
		result.Tables = append(result.Tables, t)
	}
	switch {
	case !combine:
	case combined:
		result.Headline += " combined"
		result.Notes.Addf(diag.Method, "Times are added over exports, as they are over GPUs and threads: "+
			"they are not the time that the job took.")
	default:
		result.Notes.Add(diag.NoEffectOf("--combine", "these rows are single events, which do not add up"))
	}
	return result
}

func (g *gathering) stack(tables []*table.Table) *table.Table {
	t := table.Stack(g.sources, tables)
	if column := t.Index(t.LongestBy); column >= 0 {
		t.Sort(column, false)
	}
	if column := t.Index(t.GroupedBy); column >= 0 {
		t.Sort(column, false)
	}
	return t
}

// ReportPassedOver makes a result name the bad exports that it lacks, and exit with a failure if there are any.
func ReportPassedOver(r *table.Result, passedOver diag.List) {
	if len(passedOver) == 0 {
		return
	}
	var names []string
	for _, w := range passedOver {
		names = append(names, w.Source)
		r.Notes.Addf(diag.LeftOut, "Left out %s", w.Text())
	}
	r.Warnings.Add(passedOver...)
	r.Exit = diag.ExitFailure
	r.Verdict = fmt.Sprintf("left out %s that could not be read: %s",
		human.Plural(len(names), "export"), human.List(names, 20))
}

// noteSet gathers the notes of several exports, each once.
type noteSet struct {
	exports int
	notes   diag.List
	sources map[diag.Remark][]string
}

func (n *noteSet) add(source string, notes diag.List) {
	if n.sources == nil {
		n.sources = map[diag.Remark][]string{}
	}
	n.exports++
	for _, note := range notes {
		if n.sources[note] == nil {
			n.notes.Add(note)
		}
		n.sources[note] = append(n.sources[note], source)
	}
}

// list names the exports of the notes that not all have.
func (n *noteSet) list() diag.List {
	var notes diag.List
	for _, note := range n.notes {
		if sources := n.sources[note]; len(sources) < n.exports {
			note.Source = human.List(sources, 3)
		}
		notes.Add(note)
	}
	return notes
}
