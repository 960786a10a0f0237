package check

import (
	"slices"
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

// Judge holds a report against a gate that is not empty.
func (g Gate) Judge(r *Report) Outcome {
	var failed []string
	for _, f := range r.Findings {
		if g.covers(f.Code) {
			failed = appendOnce(failed, f.Code)
		}
	}
	if len(failed) > 0 {
		return Outcome{Failed: failed}
	}
	return g.judgeSilence(r)
}

// judgeSilence says how much it proves that nothing was found.
func (g Gate) judgeSilence(r *Report) Outcome {
	var outcome Outcome
	checked := 0
	for _, rule := range Rules {
		lack := r.lacks[rule.Code]
		// Most programs have one rank, and need not hear of that unless they asked.
		if !g.covers(rule.Code) || lack == noComm && !slices.Contains(g, rule.Code) {
			continue
		}
		if lack == "" {
			checked++
			continue
		}
		outcome.Unchecked = append(outcome.Unchecked, rule.Code)
		outcome.Lacking = appendOnce(outcome.Lacking, lack)
	}
	// The few rules that need no op are too little to pass for all.
	tooFewForAll := slices.Contains(g, Any) && r.lacksOps
	outcome.Untested = checked == 0 || tooFewForAll
	return outcome
}

func appendOnce(list []string, word string) []string {
	if slices.Contains(list, word) {
		return list
	}
	return append(list, word)
}
