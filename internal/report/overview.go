package report

import (
	"fmt"

	"github.com/nsysq/nsysq/internal/answer"
	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/figure"
	"github.com/nsysq/nsysq/internal/render"
	"github.com/nsysq/nsysq/internal/table"
)

// mostGPUsDrawn is for how many GPUs the overview has room for a figure.
const mostGPUsDrawn = 2

// overview has cards of the physical GPUs, whatever the rows of its table are.
func overview(summary, util *table.Result, hardware *table.Table) *section {
	gpus := summary.Table("gpus")
	s := &section{
		ID:       "overview",
		Title:    "Overview",
		Cards:    timeCards(hardware),
		Lead:     summary.Lead,
		Findings: findingCards(summary.Table("findings")),
		Warnings: render.Remarks(summary.Warnings),
	}
	if gpus.Len <= mostGPUsDrawn {
		s.addFigure(figure.Utilisation, util, "Utilisation over time")
	}
	s.addTables(gpus)
	return s
}

// headlineTimes get a card each. An optional one does only if it is above 0.
var headlineTimes = []struct {
	title, column string
	optional      bool
}{
	{"GPU busy", "busy_ns", false},
	{"GPU idle", "idle_ns", false},
	{"Kernels", "kernel_busy_ns", false},
	{"Copies", "copy_busy_ns", false},
	{"Whole graphs", "graph_busy_ns", true},
	{"Exposed communication", "exposed_comm_ns", true},
}

// timeCards add the GPUs up.
func timeCards(gpus *table.Table) []card {
	all := gpus.Combined()
	var cards []card
	for _, time := range headlineTimes {
		if all.Len == 0 {
			if !time.optional {
				cards = append(cards, card{Title: time.title, Value: "unavailable", Detail: "no GPU work was recorded"})
			}
			continue
		}
		ns := all.Row(0).Get(time.column).Int
		if time.optional && ns == 0 {
			continue
		}
		observed := all.Row(0).Get("observed_ns").Int
		detail := human.Share(ns, observed) + " of " + human.Duration(observed)
		if gpus.Len > 1 {
			detail += fmt.Sprintf(" (%d GPUs)", gpus.Len)
		}
		cards = append(cards, card{Title: time.title, Value: human.Duration(ns), Detail: detail})
	}
	return cards
}

func findingCards(findings *table.Table) []card {
	if findings.Len == 0 {
		return []card{{Detail: findings.IfEmpty}}
	}
	var cards []card
	for _, finding := range findings.Rows {
		cards = append(cards, card{
			Title:  finding.Get("code").Str,
			Value:  answer.StakeInWords(finding),
			Detail: render.Escape(finding.Get("evidence").Str),
			Advice: answer.CureInWords(finding),
		})
	}
	return cards
}
