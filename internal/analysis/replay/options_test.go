package replay

import (
	"testing"

	"github.com/nsysq/nsysq/internal/loop"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/model/modeltest"
	"github.com/nsysq/nsysq/internal/testkit"
)

// training loads for 300 µs, and then waits for a kernel of 700.
func training(steps int) string {
	return modeltest.Repeat(steps, 1000, `range step @0 @1000
		range load @0 @300
		call cudaLaunchKernel @300 @300 id=#
		kernel @300 @1000 id=# name=solve
		call cudaStreamSynchronize @300 @1000`)
}

func TestOptionsAreRankedByGainAndListedOnce(t *testing.T) {
	g := graphOf(t, training(11))
	type listed struct {
		Words       string
		Gain, Limit int64
	}
	var got []listed
	for _, o := range g.Whole().Options(g.Replay().Path(), nil) {
		// Rounded up, since an edge that comes to bind has a usual latency of some microseconds.
		got = append(got, listed{o.Words(), (o.Gain/us + 49) / 50 * 50, (o.Limit/us + 49) / 50 * 50})
	}
	testkit.Equal(t, []listed{
		{"kernel solve twice as fast", 11 * 350, 11 * 700},
		{`no waits for the GPU in "step"`, 10 * 300, 10 * 300},
		{`host code in "load" twice as fast`, 10 * 150, 10 * 300},
	}, got)
}

func TestASampleStandsForTheWholeLoop(t *testing.T) {
	m := modeltest.Of(t, training(400))
	l, err := loop.Find(m, loop.Options{})
	testkit.Equal(t, true, err == nil)
	testkit.Equal(t, true, SampleOf(m, l, nil) == nil)

	s := sampleOf(m, l, nil, 50)
	gain, _ := s.Gain(faster("kernel", 7))
	testkit.Equal(t, 49, s.Steps)
	testkit.Equal(t, 400*600*us, gain)
}

func TestWhereThePathLies(t *testing.T) {
	m := modeltest.Of(t, training(3))
	path := PathOf(m)
	byRange := map[string]int64{}
	for _, r := range path.ByRange([]*model.Model{m}) {
		byRange[r.Range.Name] = r.Time / us
	}
	testkit.Equal(t, map[string]int64{"step": 2100, "load": 600}, byRange)
	var starts []int64
	for s := range path.In(0) {
		starts = append(starts, s.Start/us)
	}
	testkit.Equal(t, []int64{300, 1000, 1300, 2000, 2300}, starts)
}
