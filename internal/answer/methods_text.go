package answer

import (
	"fmt"
	"slices"
	"strings"

	"github.com/nsysq/nsysq/internal/analysis/steps"
	"github.com/nsysq/nsysq/internal/base/abridge"
	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/diag"
	"github.com/nsysq/nsysq/internal/loop"
	"github.com/nsysq/nsysq/internal/model"
)

// methodsText writes what an author would: each thing once, for all captures, with no file's name and no flag.
type methodsText struct {
	Methods
	exports []described
	size    []runSize
}

const (
	// mostMethodWords bounds the text. Caveats and then definitions that would pass it are left out.
	mostMethodWords = 300
	// mostListed is how many models, loops or selections a sentence names, and longestQuoted the letters of each.
	mostListed, longestQuoted = 2, 30
)

func countWords(texts ...string) int { return len(strings.Fields(strings.Join(texts, " "))) }

// paragraphs also gives notes on what there was no room for.
func (m methodsText) paragraphs() ([]string, diag.List) {
	setting := m.setting()
	treatment := joinSentences(m.step(), m.warmUp(), m.selection(), m.statistics())
	ownership := m.ownership()
	caveats := m.caveats(mostMethodWords - countWords(setting, treatment, ownership))
	definitions, undefined := m.definitions(mostMethodWords - countWords(setting, treatment, ownership, caveats))
	all := []string{setting, treatment, joinSentences(ownership, definitions), caveats}

	var notes diag.List
	if len(undefined) > 0 {
		notes.Addf(diag.LeftOut, "The methods text has no room to define %s; `nsysq explain` has each.",
			human.List(undefined, len(undefined)))
	}
	return slices.DeleteFunc(all, func(paragraph string) bool { return paragraph == "" }), notes
}

// setting says what ran where, and what was traced.
func (m methodsText) setting() string {
	var models, traced []string
	for _, export := range m.exports {
		models = appendNew(models, export.machine.models...)
		traced = appendNew(traced, strings.Split(export.setup.traced, ", ")...)
	}
	setup := m.joinedSetup(func(values []string) string { return human.List(values, mostListed) })
	hardware := human.List(models, mostListed)
	hasOtherDriver := func(e described) bool { return e.setup.driver != m.exports[0].setup.driver }
	if hardware != "" && !slices.ContainsFunc(m.exports, hasOtherDriver) { // the table has them all
		hardware += ifRecorded(", driver %s", setup.driver)
	}

	profiled := "The program was profiled"
	subject := "It ran with"
	if len(m.size) > 1 {
		profiled = "The results rest on " + human.Plural(len(m.size), "run") + ", profiled"
		subject = "Each ran with"
	}
	tracing := ifRecorded(", tracing %s", human.List(traced, len(traced)))
	if slices.ContainsFunc(m.exports, func(e described) bool { return e.setup.traced != m.exports[0].setup.traced }) {
		tracing += " (not all in every run)"
	}
	sentences := []string{profiled + " with NVIDIA Nsight Systems" + tracing + "."}
	if size := describeSize(m.size); size != "" {
		sentences = append(sentences, subject+" "+size+ifRecorded(" (%s)", hardware)+".")
	}
	sentences = append(sentences, "The analysis used nsysq, and all times include the profiler's overhead.")
	return joinSentences(sentences...)
}

// appendNew appends the values that a list lacks, apart from "".
func appendNew(list []string, values ...string) []string {
	for _, value := range values {
		if value != "" && !slices.Contains(list, value) {
			list = append(list, value)
		}
	}
	return list
}

func (m methodsText) step() string {
	var marks []string
	for _, r := range m.Results {
		for _, use := range r.Loops {
			marks = appendNew(marks, markInWords(use.Mark))
		}
	}
	switch {
	case marks == nil:
		return ""
	case len(marks) > mostListed:
		marks = []string{"a recurring range or kernel"}
	}
	return "A step runs from one start of " + strings.Join(marks, " or ") + " to the next; its time is the period."
}

// markInWords leaves a kernel's name to the record, since it says little to a reader and may fill a line.
func markInWords(mark loop.Mark) string {
	switch mark.Kind {
	case loop.OfRange:
		return "the range “" + abridge.One(mark.Telling(), longestQuoted) + "”"
	case loop.OfGraph:
		return "a CUDA graph"
	}
	return "a kernel that recurs once per iteration"
}

// warmUp speaks once of all results.
func (m methodsText) warmUp() string {
	var dropped []int
	looping := map[string]bool{}
	var byRule, byNumber, kept bool
	for _, r := range m.Results {
		if !r.Skip.Given || r.Loops == nil {
			kept = true
			continue
		}
		byRule = byRule || r.Skip.Auto
		byNumber = byNumber || !r.Skip.Auto
		for _, use := range r.Loops {
			dropped = append(dropped, use.Dropped)
			looping[use.Export] = true
		}
	}
	if dropped == nil && m.step() == "" {
		return ""
	}
	if dropped == nil {
		return "No warm-up was left out."
	}
	text := "Start-up is left out, but no step as warm-up."
	if slices.Max(dropped) > 0 {
		text = "Start-up is left out, and so " + firstSteps(dropped)
		switch {
		case len(m.size) > 1 && len(looping) < len(m.exports):
			text += " of each run that was divided into steps"
		case len(m.size) > 1:
			text += " of each run"
		}
		text += ", as warm-up."
	}
	const rule = "the leading steps that are over 5% and 3.5 scaled median absolute deviations " +
		"slower than the median of the later half."
	switch {
	case byRule && byNumber:
		text += " Where no number was fixed, that means " + rule
	case byRule:
		text += " That means " + rule
	}
	if kept {
		text += " Some results cover whole runs instead."
	}
	return text
}

func firstSteps(counts []int) string {
	switch most := slices.Max(counts); {
	case slices.Min(counts) == 0:
		return "are up to " + human.Plural(most, "first step")
	case most == 1:
		return "is the first step"
	}
	return "are the first " + fromTo(counts, human.Count[int]) + " steps"
}

// selection keeps the text from claiming whole captures for numbers that were made of a part.
func (m methodsText) selection() string {
	var parts []string
	all := true
	for _, r := range m.Results {
		parts = appendNew(parts, abridge.One(r.Part, 2*longestQuoted))
		all = all && r.Part == m.Results[0].Part
	}
	switch {
	case parts == nil:
		return ""
	case all:
		return "Only this part was analysed: " + parts[0] + "."
	case len(parts) > mostListed:
		return "Some results cover only a part of a capture."
	}
	return "Some results cover only a part (" + strings.Join(parts, "; ") + ")."
}

func (m methodsText) needs(t term) bool {
	return slices.ContainsFunc(t.titles, func(title string) bool { return slices.Contains(m.titles(), title) })
}

func (m methodsText) titles() []string {
	titles := slices.Clone(m.Terms)
	for _, column := range m.Metrics {
		titles = append(titles, column.Title)
	}
	return titles
}

func (m methodsText) statistics() string {
	var sentences []string
	for _, t := range []term{testTerm, intervalTerm} {
		if m.needs(t) {
			sentences = append(sentences, t.definition)
		}
	}
	if sentences == nil {
		return ""
	}
	sample := "The samples come from within single runs, and do not show how runs vary."
	if slices.ContainsFunc(m.Results, func(r Result) bool { return r.OfRuns }) {
		sample = "Where repeated runs are pooled, each run's median is one value of the sample."
	}
	return joinSentences(append(sentences, sample)...)
}

var scopeClauses = [...]string{
	model.Auto:    "work that PyTorch's autograd threads launch also counts for the main thread's ranges",
	model.Thread:  "a range sees only its own thread's launches",
	model.Process: "a range sees the launches of every thread of its process",
}

// ownership names a scope only where it makes a difference.
func (m methodsText) ownership() string {
	hasRanges := func(e described) bool { return len(e.warnings.Only(diag.NoRanges)) == 0 }
	if !m.needs(rangeTerm) || !slices.ContainsFunc(m.exports, hasRanges) {
		return ""
	}
	hasAutograd := slices.ContainsFunc(m.exports, func(e described) bool { return e.hasAutograd })
	var clauses []string
	for _, r := range m.Results {
		scope := r.Scope
		if scope == model.Auto && !hasAutograd {
			scope = model.Thread
		}
		clauses = appendNew(clauses, scopeClauses[scope])
	}
	switch {
	case len(clauses) > 1:
		return rangeTerm.definition + "; depending on the result, " + strings.Join(clauses, ", or ") + "."
	case clauses[0] == scopeClauses[model.Thread] && !hasAutograd:
		return rangeTerm.definition + "."
	}
	return rangeTerm.definition + "; " + clauses[0] + "."
}

// definitions takes no more than that many words, and also gives the titles that it leaves undefined.
func (m methodsText) definitions(words int) (text string, undefined []string) {
	terms := slices.DeleteFunc(slices.Clone(glossary), func(t term) bool { return !m.needs(t) })
	for _, column := range m.Metrics {
		covers := func(t term) bool { return slices.Contains(t.titles, column.Title) }
		isPeriod := column.Title == MetricColumn(steps.Period).Title && m.step() != ""
		if !isPeriod && !slices.ContainsFunc(append([]term{testTerm, intervalTerm}, terms...), covers) {
			meaning := strings.ToLower(column.Doc[:1]) + column.Doc[1:]
			terms = append(terms, define(column.Title+": "+meaning, column.Title))
		}
	}
	terms = append(terms, m.waitTerms()...)
	for _, t := range terms {
		if countWords(text, t.definition) > words {
			undefined = append(undefined, t.titles[0])
			continue
		}
		text = joinSentences(text, t.definition)
	}
	return text, undefined
}

// waitTerms is for results that were made with another threshold of waiting than the usual one.
func (m methodsText) waitTerms() []term {
	var thresholds []int64
	for _, r := range m.Results {
		thresholds = append(thresholds, r.BlockedAfter)
	}
	if !slices.ContainsFunc(thresholds, func(ns int64) bool { return ns != model.DefaultBlockedAfter }) {
		return nil
	}
	threshold := fromTo(thresholds, human.Setting)
	return []term{define("A slow CUDA call counts as blocked from "+threshold+" on.", "Blocked")}
}

// caveats has one warning of each kind, in a third of the words that are left, and counts the rest.
func (m methodsText) caveats(words int) string {
	var kinds []diag.Code
	var text string
	further := 0
	for _, export := range m.exports {
		for _, w := range export.warnings {
			qualifiesNothing := w.Code == diag.NoRanges && !slices.Contains(m.titles(), "Range")
			if qualifiesNothing || slices.Contains(kinds, w.Code) {
				continue
			}
			kinds = append(kinds, w.Code)
			if sentence := m.caveat(w); countWords(text, sentence) <= words/3 {
				text = joinSentences(text, sentence)
			} else {
				further++
			}
		}
	}
	if further > 0 {
		text = joinSentences(text, fmt.Sprintf("The analysis raised %s on the captures.",
			human.Plural(further, "further warning")))
	}
	return text
}

// caveat says how many captures have a warning of that kind, since its numbers are those of one.
func (m methodsText) caveat(w diag.Remark) string {
	if len(m.exports) == 1 {
		return w.Effect()
	}
	others := -1
	for _, export := range m.exports {
		others += min(len(export.warnings.Only(w.Code)), 1)
	}
	where := "In one capture"
	if others > 0 {
		where += " (and likewise in " + human.Plural(others, "other") + ")"
	}
	return where + ": " + w.Effect()
}
