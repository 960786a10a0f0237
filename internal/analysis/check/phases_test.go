package check

import (
	"fmt"
	"testing"

	"github.com/nsysq/nsysq/internal/loop"
	"github.com/nsysq/nsysq/internal/model/modeltest"
	"github.com/nsysq/nsysq/internal/testkit"
)

// phased gives each finding as its code, its phase, and the µs at stake in all and in steady state.
func phased(t *testing.T, p *modeltest.Program) []string {
	t.Helper()
	m := modeltest.Of(t, p.String())
	l, err := loop.Find(m, loop.Options{})
	if !loop.IsNone(err) {
		testkit.Must(t, err)
	}
	var all []string
	for _, f := range inPhases(m, loop.FindPhases(m, l, loop.Options{}), Defaults) {
		words := fmt.Sprint(f.Code, " ", f.Phase, " ", f.AtStake/us)
		if f.Steady != nil {
			words += fmt.Sprint(" ", f.Steady.Time/us)
		}
		all = append(all, words)
	}
	return all
}

const pageable = "bytes=1000000 src=0"

func TestAnUploadIsStartUpAndHidesNothingInTheLoop(t *testing.T) {
	p := modeltest.NewProgram()
	p.Op("cudaMemcpy", "memcpy", 900_000, pageable)
	p.Sync()
	for i := range 5 {
		p.Range("step", func() {
			p.Range(fmt.Sprint("IO ", i), func() { p.Now += 400 })
			p.Run("k", 599)
		})
	}
	// The 2 ms under IO are 0.2% of the run, and 40% of its steps. No name has 1 ms by itself.
	testkit.Equal(t, []string{"empty-range steady 2000 2000", "pageable-copies start-up 900000"}, phased(t, p))
}

func TestCopiesInEveryStepAreSteady(t *testing.T) {
	p := modeltest.NewProgram()
	p.Op("cudaMemcpy", "memcpy", 50_000, "")
	p.Sync()
	for range 5 {
		p.Range("step", func() {
			p.Op("cudaMemcpyAsync", "memcpy", 3000, "")
			p.Run("k", 1000)
		})
	}
	testkit.Equal(t, []string{"transfer-bound steady 65000 15000"}, phased(t, p))
}

func TestWithoutALoopStartUpEndsAtTheFirstKernel(t *testing.T) {
	p := modeltest.NewProgram()
	p.Op("cudaMemcpy", "memcpy", 50_000, "")
	p.Run("k", 1000)
	testkit.Equal(t, []string{"transfer-bound start-up 50000"}, phased(t, p))
}

func TestAFindingThatWarmUpOnlyCompletesIsSteady(t *testing.T) {
	// The GPU runs dry ten times, which is just enough, and only nine times after two slow steps.
	p := modeltest.NewProgram()
	for i := range 11 {
		p.Range("step", func() {
			p.Run("k", 1000+500*max(2-i, 0))
			p.Now += 199
		})
	}
	testkit.Equal(t, []string{"sync-loop steady 2000"}, phased(t, p))
}

func TestALoopThatLoadsTheModelIsStartUp(t *testing.T) {
	p := modeltest.NewProgram()
	for range 4 {
		p.Range("load layer", func() {
			p.Op("cudaMemcpy", "memcpy", 9000, pageable)
			p.Run("cast", 500)
		})
	}
	for range 5 {
		p.RunIn("decode", "k", 1000)
	}
	testkit.Equal(t, []string{"pageable-copies start-up 36000"}, phased(t, p))
}
