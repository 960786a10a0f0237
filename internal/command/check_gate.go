package command

import (
	"fmt"
	"slices"

	"github.com/nsysq/nsysq/internal/analysis/check"
	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/table"
)

// anyFinding is the value of --fail-on that names every rule.
const anyFinding = "any"

// checkGate is the value of --fail-on: the codes of the findings that fail a run.
type checkGate []string

func (g checkGate) validate() error {
	codes := []string{anyFinding}
	for _, rule := range check.Rules {
		codes = append(codes, rule.Code)
	}
	for _, code := range g {
		if err := human.Choose("finding", code, codes); err != nil {
			return Usagef("--fail-on: %w", err)
		}
	}
	return nil
}

func (g checkGate) covers(code string) bool {
	return slices.Contains(g, anyFinding) || slices.Contains(g, code)
}

// judge sets the result's exit code. The gate opens only if something was checked, and nothing found.
func (g checkGate) judge(result *table.Result, m *model.Model, found []check.Finding) {
	if len(g) == 0 {
		return
	}
	var failed []string
	for _, f := range found {
		if g.covers(f.Code) && !slices.Contains(failed, f.Code) {
			failed = append(failed, f.Code)
		}
	}
	if len(failed) > 0 {
		result.Exit = ExitGate
		result.Verdict = "--fail-on: found " + human.List(failed, len(failed))
		return
	}
	unchecked, lacking, checked := g.unchecked(m)
	// The few rules that need no op are too little to pass for all.
	if checked == 0 || slices.Contains(g, anyFinding) && m.Survey().Ops == 0 {
		result.Exit = ExitUntested
		result.Verdict = fmt.Sprintf("nothing could be checked without %s, so --fail-on cannot pass; "+
			"capture or select more", human.List(lacking, len(lacking)))
	} else if len(unchecked) > 0 {
		result.Notes = append(result.Notes, fmt.Sprintf("Without %s, --fail-on could not check %s.",
			human.List(lacking, len(lacking)), human.List(unchecked, len(unchecked))))
	}
}

// unchecked lists the gate's rules that had nothing to look at and what they lack, and counts the others.
func (g checkGate) unchecked(m *model.Model) (codes, lacking []string, checked int) {
	for _, rule := range check.Rules {
		if !g.covers(rule.Code) {
			continue
		}
		lack := rule.Lacks(m)
		if lack == "" {
			checked++
			continue
		}
		codes = append(codes, rule.Code)
		if !slices.Contains(lacking, lack) {
			lacking = append(lacking, lack)
		}
	}
	return codes, lacking, checked
}
