package answer

import (
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/nsysq/nsysq/fixtures"
	"github.com/nsysq/nsysq/internal/analysis/idle"
	"github.com/nsysq/nsysq/internal/model/modeltest"
	"github.com/nsysq/nsysq/internal/symbol"
	"github.com/nsysq/nsysq/internal/testkit"
)

func TestGapsNameTheOpsAroundThem(t *testing.T) {
	// The gap from 50 to 90 is the longer. It follows long, which ends last, and not short, which starts last.
	script := `kernel 0 10 name=first
		kernel 20 50 name=long
		kernel 25 30 name=short stream=8
		kernel 90 95 name=last`
	var got [][2]string
	for _, gap := range listGaps(modeltest.Of(t, script)).Rows {
		got = append(got, [2]string{gap.Get("previous_op").Str, gap.Get("next_op").Str})
	}
	testkit.Equal(t, [][2]string{{"long", "last"}, {"first", "long"}}, got)
}

// BenchmarkGapRows takes the gaps in no order of time, as a list by length has them.
func BenchmarkGapRows(b *testing.B) {
	m := modeltest.OfTraining(b, fixtures.Training{Steps: 20_000})
	report := idle.Analyse(m, idle.Options{MinWait: idle.Never})
	rand.New(rand.NewPCG(1, 2)).Shuffle(len(report.Gaps), reflect.Swapper(report.Gaps))
	rowAt := gapRows(m, report, symbol.Names(m.Trace, symbol.Short))
	for b.Loop() {
		for i := range report.Gaps {
			rowAt(i)
		}
	}
}
