package report

import (
	"github.com/nsysq/nsysq/internal/answer"
	"github.com/nsysq/nsysq/internal/render"
	"github.com/nsysq/nsysq/internal/session"
	"github.com/nsysq/nsysq/internal/table"
)

// methodsQuestion defines the terms that the page shows most. The overview leaves out warm-up unasked.
var methodsQuestion = answer.Methods{
	Terms:           []string{"Range", "Busy", "Wall", "Cause", "On the path", "Gain", "Class", "CPU only", "CI low"},
	LeavesOutWarmUp: true,
}

// comparisonMethods also tells of the test, and of the warm-up that the verdict left out.
func comparisonMethods(ofVerdict session.Treatment) answer.Methods {
	q := methodsQuestion
	q.Terms = append([]string{"Ratio"}, q.Terms...)
	q.Results = []answer.Result{{Treatment: ofVerdict, Skip: ofVerdict.Steps.Skip}}
	return q
}

// methodsSection leaves out the warnings, which the text tells in its own words.
func (b *builder) methodsSection(r *table.Result) *section {
	r.Entitle(b.session.Titles())
	s := &section{ID: "methods", Title: "Methods", Subject: b.page.Title, Text: r.Text, Notes: render.Notes(r.Notes)}
	s.addTables(r.Table("methods"))
	if len(b.names) > 1 {
		each := r.Table("captures")
		each.Brief = "source item value"
		s.addTables(each)
	}
	return s
}
