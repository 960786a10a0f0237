package compare

import (
	"testing"

	"github.com/nsysq/nsysq/internal/model/modeltest"
	"github.com/nsysq/nsysq/internal/testkit"
)

// pairOfRanks is a job of 7 steps. One rank computes for 100 µs and the other for longer, and then both transfer
// for 50. With the two launches, a step takes 52 µs more than the longer work.
func pairOfRanks(t *testing.T, longer int) []Run {
	var exports []Run
	for _, work := range []int{100, longer} {
		exports = append(exports, measured(t, Defaults, func(p *modeltest.Program) {
			for range 7 {
				p.Range("step", func() {
					p.RunIn("work", "k", work)
					p.Run("ncclDevKernel_AllReduce", longer-work+50)
				})
			}
		}))
	}
	return exports
}

func TestAJobIsOneRun(t *testing.T) {
	c := Compare([]Run{Join(pairOfRanks(t, 300))}, [][]Run{{Join(pairOfRanks(t, 700))}})
	v := c.Verdicts[0]
	testkit.Equal(t, []int{1, 1, 6}, []int{v.BaseRuns, v.NewRuns, len(v.Base.Values)})
	testkit.Equal(t, []float64{352 * us, 752 * us}, []float64{v.Base.Median, v.New.Median})
	// Each part is a mean over the two ranks.
	testkit.Equal(t, []Part{
		{"kernels", 200 * us, 400 * us},
		{"communication: peer wait", 100 * us, 300 * us},
		{"communication: transfer", 50 * us, 50 * us},
		{"idle: launch", 2 * us, 2 * us},
	}, v.Changes)
	testkit.Equal(t, Part{Base: 100 * us, New: 300 * us}, v.Comm.Wait)

	work := c.Rows[1]
	testkit.Equal(t, "work", work.Name)
	testkit.Equal(t, []int64{7, 7 * 201 * us}, []int64{work.Base.Count, work.Base.Total})
	testkit.Equal(t, []int64{101 * us, 301 * us}, []int64{work.Base.Values[0], work.Base.Values[6]})
	testkit.Near(t, 1, v.BaseCompared)
}

func TestCommunicationIsSplitOnlyIfBothSidesCanBe(t *testing.T) {
	v := Compare([]Run{Join(pairOfRanks(t, 300))}, [][]Run{{Join(pairOfRanks(t, 700)[:1])}}).Verdicts[0]
	testkit.Equal(t, Part{"communication", 150 * us, 650 * us}, v.Changes[0])
	testkit.Equal(t, false, v.Comm.IsSplit)
}

func TestStepsAreLinedUpFromTheLast(t *testing.T) {
	rank := func(periods ...int64) *loopPace { return &loopPace{periods: periods, means: periods} }
	joined := joinLoops([]*loopPace{rank(900, 10, 20), rank(12, 22), rank(17, 90)})
	testkit.Equal(t, [][]int64{{12, 22}, {13, 44}}, [][]int64{joined.periods, joined.means})
}
