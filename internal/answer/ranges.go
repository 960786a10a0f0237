package answer

import (
	"cmp"

	"github.com/nsysq/nsysq/internal/analysis/ranges"
	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/diag"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/session"
	"github.com/nsysq/nsysq/internal/table"
	"github.com/nsysq/nsysq/trace"
)

// RangesView says what a row of table ranges is.
type RangesView uint8

// The views.
const (
	ByName RangesView = iota
	ByInstance
	ByPath
	ByAnnotation
)

// Ranges asks what each range costs.
type Ranges struct {
	View         RangesView
	Filter       ranges.Filter
	LinkBackward bool
	// Split is for ByAnnotation.
	Split ranges.Split
}

// RangesTables are those that Ranges can answer with.
var RangesTables = []*table.Schema{
	&linkedRanges.named.Schema, &linkedRanges.each.Schema, &linkedRanges.tree.Schema,
	&linkedRanges.annotated.Schema, &totalsTable.Schema,
}

// Needs implements [Question].
func (q Ranges) Needs() session.Needs {
	needs := session.Needs{Parts: trace.MPICalls, LinkBackward: q.LinkBackward, Local: true}
	if q.View == ByInstance || q.View == ByAnnotation {
		needs.Parts |= trace.Annotations
	}
	return needs
}

func (q Ranges) answer(c *session.Capture) (*table.Result, error) {
	result := &table.Result{}
	rows, report := q.measure(c.Model)
	rows.Footnotes = rangeFootnotes(c.Model)
	totals := totalsTable.Of([]totalsRow{{report.Totals}})
	// They are worth showing only if some work lies in no range.
	totals.Quiet = report.Totals == nil || report.Totals.Attributed == report.Totals.OpTime
	result.Headline = rangesHeadline(c, report.Totals)
	result.Tables = []*table.Table{rows, totals}
	result.Warnings = report.Warnings

	switch {
	case rows.Len > 0 && c.HasOps():
		result.Hints = []string{
			"Wall and GPU time overlap, and a range includes those inside it: add neither columns nor rows.",
			"Idle caused leaves out the ranges inside; `nsysq idle --by range` gives its causes.",
		}
		result.UsageHints = []string{"`nsysq explain busy` defines a column; --columns all shows more."}
	case rows.Len == 0 && c.Ranges.Len() > 0:
		result.Notes.Addf(diag.NoMatch, "No range matches --name and --domain; without them, all are listed.")
	case rows.Len == 0 && c.Trace.RangeList().Len() > 0:
		result.Notes.Addf(diag.NoMatch, "No range lies in the selection.")
	}
	if q.View == ByAnnotation && c.Ranges.Len() > 0 && !q.Split.Applies(c.Trace) {
		result.Notes.Add(diag.NoEffectOf("--by", "no range has such a payload or category"))
	}
	if q.LinkBackward {
		result.Notes.Add(linkNote(c.Model))
	}
	return result, nil
}

func (q Ranges) measure(m *model.Model) (*table.Table, ranges.Report) {
	tables := plainRanges
	if q.LinkBackward {
		tables = linkedRanges
	}
	switch q.View {
	case ByInstance:
		all, report := ranges.Each(m, q.Filter)
		return tables.each.LazyInPlace(all.Len(), all.Read), report
	case ByAnnotation:
		rows, report := ranges.ByAnnotation(m, q.Filter, q.Split)
		return tables.annotated.Of(rows), report
	case ByPath:
		nodes, report := ranges.Tree(m, q.Filter)
		return tables.tree.Of(treeRows(nodes)), report
	}
	rows, report := ranges.ByName(m, q.Filter)
	return tables.named.Of(rows), report
}

func rangesHeadline(c *session.Capture, totals *ranges.Totals) string {
	if totals == nil {
		return headline(c, "no GPU work")
	}
	facts := []string{countGPUs(c.Model), human.Plural(totals.Ops, "op")}
	if totals.Ops > 0 {
		facts = append(facts, human.Share(totals.Attributed, totals.OpTime)+" of GPU work inside ranges")
	}
	return headline(c, facts...)
}

var (
	untracedFootnote = table.Footnote{
		Text: "Includes instances whose CUDA work was not traced, so GPU numbers are too low, " +
			"and CPU-only time too high.",
		Hint: "Column untraced counts them.",
	}
	unclosedFootnote = table.Footnote{
		Text: "Includes an instance that never closed, counted to the end of the capture.",
	}
)

// rangeFootnotes is for a table with all of rangeFields and lastFields.
func rangeFootnotes(m *model.Model) func(table.Row) []table.Footnote {
	autograd := diag.ThreadNames(m.Facts, m.Helpers)
	borrowed := table.Footnote{
		Text: "Includes work launched by " + cmp.Or(autograd, "autograd threads") + ".",
		Hint: "--scope thread shows what Nsight Systems does.",
	}
	missed := table.Footnote{
		Text: "Leaves out work that other threads launched meanwhile.",
		Hint: "Column other_threads has it, and --scope process counts it.",
	}
	if m.Scope == model.Thread && autograd != "" {
		missed.Text = "Leaves out work that other threads launched meanwhile, such as PyTorch's backward pass on " +
			autograd + "."
		missed.Hint = "--scope auto counts that."
	}
	return func(r table.Row) []table.Footnote {
		notes := lostFootnote(r)
		if r.Get("untraced").Int > 0 && r.Get("busy_ns") != table.Null {
			notes = append(notes, untracedFootnote)
		}
		if r.Get("unclosed").Int > 0 {
			notes = append(notes, unclosedFootnote)
		}
		if r.Get("autograd_ns").Int > 0 {
			notes = append(notes, borrowed)
		}
		// Other threads nearly always launch something meanwhile; it is worth a note once it is a tenth of the row.
		if r.Get("other_threads_ns").Int > r.Get("busy_ns").Int/10 {
			notes = append(notes, missed)
		}
		return notes
	}
}

func linkNote(m *model.Model) diag.Remark {
	ops, time := ranges.Linked(m)
	if ops == 0 {
		return diag.Newf(diag.NoMatch, "Nothing was linked: no backward operator shares a seq with a forward one. "+
			"Capture both passes under torch.autograd.profiler.emit_nvtx().")
	}
	return diag.Newf(diag.Method, "Moved %s (%s) from backward operators to the ranges around their forward "+
		"operators; the backward ranges keep only the rest.", human.Plural(ops, "op"), human.Duration(time))
}
