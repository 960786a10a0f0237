package check

import (
	"slices"

	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/model/quality"
)

// Any stands in a Gate for every rule.
const Any = "any"

// Gate lists the codes of the findings that fail a run.
type Gate []string

// Outcome is what a gate makes of a run. It opens only if something was checked, and nothing found.
type Outcome struct {
	// Failed has the codes that were found. If there are any, the other fields are not set.
	Failed []string
	// Unchecked has the codes of the rules that had nothing to look at, and Lacking what they lacked.
	Unchecked, Lacking []string
	// Untested is set if too little could be checked for the gate to open.
	Untested bool
}

func (g Gate) covers(code string) bool { return slices.Contains(g, Any) || slices.Contains(g, code) }

// Judge holds a model's findings against a gate that is not empty.
func (g Gate) Judge(m *model.Model, found []Finding) Outcome {
	var failed []string
	for _, f := range found {
		if g.covers(f.Code) {
			failed = appendOnce(failed, f.Code)
		}
	}
	if len(failed) > 0 {
		return Outcome{Failed: failed}
	}
	return g.judgeSilence(m)
}

// judgeSilence says how much it proves that nothing was found.
func (g Gate) judgeSilence(m *model.Model) Outcome {
	var outcome Outcome
	checked := 0
	for _, rule := range Rules {
		if !g.covers(rule.Code) {
			continue
		}
		lack := rule.Lacks(m)
		if lack == "" {
			checked++
			continue
		}
		outcome.Unchecked = append(outcome.Unchecked, rule.Code)
		outcome.Lacking = appendOnce(outcome.Lacking, lack)
	}
	// The few rules that need no op are too little to pass for all.
	tooFewForAll := slices.Contains(g, Any) && quality.SurveyOf(m).Ops == 0
	outcome.Untested = checked == 0 || tooFewForAll
	return outcome
}

func appendOnce(list []string, word string) []string {
	if slices.Contains(list, word) {
		return list
	}
	return append(list, word)
}
