package report

import (
	"fmt"
	"slices"

	"github.com/nsysq/nsysq/internal/answer"
	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/figure"
	"github.com/nsysq/nsysq/internal/render"
	"github.com/nsysq/nsysq/internal/table"
)

// mostGPUsDrawn is for how many GPUs the overview has room for a figure.
const mostGPUsDrawn = 2

// reply answers one of the questions that a reader comes with.
type reply struct {
	Question string   `json:"question"`
	Texts    []string `json:"texts"`
	// More is the id of the section with the details, or "".
	More string `json:"more,omitempty"`
}

// overview has cards of the physical GPUs, whatever the rows of its table are.
func (b *builder) overview(from sources) *section {
	judged := from.summary
	if from.job.isSure() {
		judged = from.job.checked
	}
	s := &section{
		ID:       "overview",
		Title:    "Overview",
		Replies:  from.replies(judged.Closing, b.summaryQuestion().Mix(from.capture.Model)),
		Cards:    timeCards(b.summaryQuestion().HardwareTimes(from.capture.Model)),
		CardNote: from.cardNote(),
		Findings: findingCards(judged.Table("findings")),
		Warnings: escaped(render.Remarks(judged.Warnings)),
		Notes:    escaped(slices.Concat(render.Notes(judged.Notes), answer.SetupLines(from.capture.Facts))),
	}
	gpus := from.summary.Table("gpus")
	if gpus.Len <= mostGPUsDrawn {
		s.addFigure(figure.Utilisation, from.util, "Utilisation over time"+from.ofExport())
	}
	gpus.Title += from.ofExport()
	s.addTables(gpus)
	return s
}

// ofExport marks what is about one export, in a section that is about its job.
func (from sources) ofExport() string {
	if !from.job.isSure() {
		return ""
	}
	return " (" + render.Escape(from.capture.Title) + ")"
}

// replies leaves out the questions that have no answer.
func (from sources) replies(advice, mix []string) []reply {
	all := []reply{{Question: "The step" + from.ofExport(), Texts: from.summary.Lead, More: "steps"}}
	all = append(all, reply{Question: "What binds it", Texts: from.path.OfSteps, More: "path"})
	all = append(all, reply{Question: "What to try", Texts: advice})
	all = append(all, reply{Question: "Idle time" + from.ofExport(), Texts: from.idleInWords(), More: "idle"})
	all = append(all, reply{Question: "What ran" + from.ofExport(), Texts: mix, More: "kernels"})
	if from.ranks != nil && (from.job == nil || from.job.isSure()) {
		all = append(all, reply{Question: "Communication", Texts: from.ranks.Lead, More: "ranks"})
	}
	for i := range all {
		all[i].Texts = escaped(all[i].Texts)
	}
	return slices.DeleteFunc(all, func(r reply) bool { return len(r.Texts) == 0 })
}

// idleInWords has a sentence for each of a few GPUs, and else one for all.
func (from sources) idleInWords() []string {
	const mostInWords = 4
	causes := from.idle.Table("causes")
	if from.idle.Table("gpus").Len <= mostInWords || causes.Len == 0 {
		return from.idle.BriefLead
	}
	main := causes.Row(0)
	return []string{fmt.Sprintf("Over all GPUs, the main cause of the time without recorded work is %s (%s).",
		main.Get("meaning").Str, human.Percent(main.Get("share_pct").Number()))}
}

// cardNote says what the cards' shares are of.
func (from sources) cardNote() string {
	c := from.capture
	if len(c.GPUs()) == 0 {
		return ""
	}
	note := "The shares are of the time from the GPU's first op to its last"
	if len(c.GPUs()) > 1 {
		note = "The shares are of the time from each GPU's first op to its last, added over the GPUs"
	}
	if c.Narrowed {
		note += ", as far as that is selected"
	}
	return note + from.ofExport() + "."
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
			Advice: render.Escape(answer.CureInWords(finding)),
		})
	}
	return cards
}
