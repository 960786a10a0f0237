package ranges

import (
	"math/rand/v2"
	"testing"

	"github.com/nsysq/nsysq/internal/base/huge"
	"github.com/nsysq/nsysq/internal/meter"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/testkit"
	"github.com/nsysq/nsysq/trace"
)

// inTurn has ranges whose names are 0, 1, 2, 0, 1, 2 and so on.
func inTurn(count int) *model.Model {
	ranges := huge.Make[trace.Range](count, count)
	for i := range ranges {
		ranges[i].Label = int32(i % 3)
	}
	return &model.Model{Facts: &model.Facts{}, Ranges: trace.NewRangeList(ranges)}
}

func TestTallyCountsFullBatchesAndTheRest(t *testing.T) {
	times := newTally(inTurn(600), meter.Rows{Count: 3})
	for owner := range int32(600) {
		times.add(owner, int64(owner))
	}
	// Name 0 has 3 × (0 + 1 + … + 199), and each further name 200 more.
	testkit.Equal(t, []int64{59_700, 59_900, 60_100}, times.totals())
	testkit.Equal(t, []int64{59_700, 59_900, 60_100}, times.totals())
}

// BenchmarkTally sets it beside adding each time at once. The owners jump to and fro, as those of several streams do.
func BenchmarkTally(b *testing.B) {
	const ranges, rangesPerOp, jump = 1 << 23, 4, 4096
	m := inTurn(ranges + jump)
	random := rand.New(rand.NewPCG(1, 2))
	var owners []int32
	for i := int32(0); i < ranges; i += rangesPerOp {
		owners = append(owners, i+random.Int32N(jump))
	}
	adding := func(add func(owner int32, ns int64)) func(*testing.B) {
		return func(b *testing.B) {
			for b.Loop() {
				for _, owner := range owners {
					add(owner, 1)
				}
			}
		}
	}
	rows := meter.Rows{Count: 3}
	sums := make([]int64, rows.Count)
	b.Run("at once", adding(func(owner int32, ns int64) { sums[rows.RowOf(m, int(owner))] += ns }))
	b.Run("in batches", adding(newTally(m, rows).add))
}
