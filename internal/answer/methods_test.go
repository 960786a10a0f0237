package answer

import (
	"fmt"
	"strings"
	"testing"

	"github.com/nsysq/nsysq/internal/diag"
	"github.com/nsysq/nsysq/internal/loop"
	"github.com/nsysq/nsysq/internal/session"
	"github.com/nsysq/nsysq/internal/testkit"
)

func TestTheSizeOfRunsInWords(t *testing.T) {
	for want, runs := range map[string][]runSize{
		"":                             {{}},
		"one GPU":                      {{processes: 1, gpus: 1, gpusEach: []int{1}}},
		"2 MPI ranks":                  {{ranks: 2, captured: 2}},
		"2 processes, each on one GPU": {{processes: 2, gpusEach: []int{1, 1}}},
		"1 to 2 processes on 1 to 2 GPUs": {
			{processes: 1, gpus: 1, gpusEach: []int{1}},
			{ranks: 2, captured: 2, processes: 2, gpus: 2, gpusEach: []int{1, 1}},
		},
		"8 MPI ranks (not all of them profiled), of which each profiled one used one GPU": {
			{ranks: 8, captured: 1, processes: 1, gpus: 1, gpusEach: []int{1}},
		},
	} {
		testkit.Equal(t, want, describeSize(runs))
	}
}

// skipping is a result whose exports dropped those numbers of steps.
func skipping(skip loop.Skip, dropped ...int) Result {
	r := Result{Treatment: session.Treatment{Settings: session.Defaults}, Skip: skip}
	for _, n := range dropped {
		r.Loops = append(r.Loops, session.LoopUse{Dropped: n})
	}
	return r
}

func TestTheWarmUpIsToldOnceForAllResults(t *testing.T) {
	fixed := loop.Skip{Given: true, N: 1}
	for want, results := range map[string][]Result{
		"No warm-up was left out.":                                    {skipping(loop.Skip{}, 0)},
		"Start-up is left out, and so is the first step, as warm-up.": {skipping(fixed, 1, 1), skipping(fixed, 1)},
		"Start-up is left out, and so are the first 2 to 5 steps, as warm-up. Some results cover whole runs instead.": {
			skipping(fixed, 5), skipping(fixed, 2), skipping(loop.Skip{}),
		},
	} {
		testkit.Equal(t, want, methodsText{Methods: Methods{Results: results}}.warmUp())
	}
}

func TestTheMethodsStayShortForAnyManifest(t *testing.T) {
	m := methodsText{size: []runSize{{ranks: 4, captured: 4, processes: 4, gpus: 4, gpusEach: []int{1}}}}
	for _, one := range append([]term{rangeTerm, testTerm, intervalTerm}, glossary...) {
		m.Terms = append(m.Terms, one.titles...)
	}
	for i := range 50 {
		r := skipping(loop.Skip{Given: true, Auto: i%2 == 0}, i)
		r.Part = fmt.Sprint("within range", i)
		m.Results = append(m.Results, r)
		m.exports = append(m.exports, described{
			machine:  machineUse{models: []string{fmt.Sprint("GPU of model ", i)}},
			warnings: diag.List{diag.Newf(diag.Code(fmt.Sprint("code", i)), "Some launches left no record.")},
		})
	}
	paragraphs, notes := m.paragraphs()
	if words := countWords(paragraphs...); words > mostMethodWords || words < mostMethodWords-30 {
		t.Errorf("%d words: %s", words, paragraphs)
	}
	if !strings.Contains(notes[0].Message, "no room to define") {
		t.Error(notes)
	}
}
