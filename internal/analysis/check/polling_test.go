package check

import (
	"testing"

	"github.com/nsysq/nsysq/internal/model/modeltest"
	"github.com/nsysq/nsysq/internal/testkit"
)

func TestPolling(t *testing.T) {
	const life = "range main 0 20000\n"
	polls := func(count, period int) string { return modeltest.Repeat(count, period, "call cudaEventQuery @0 @10") }
	// One loop runs from 0 to 910, and that of another thread from 0 to 2,210.
	other := modeltest.Repeat(12, 200, "call cudaStreamQuery @0 @10 tid=2")
	f := raisesIfItMatters(t, polling, life+polls(10, 100)+other, 910+2210, 20_000)
	testkit.Equal(t, "Polling in a loop (22 calls, such as cudaStreamQuery) took 3.1 ms of CPU time, "+
		"which other commands count as work.", f.Evidence)
	// Pauses of exactly 1 ms keep a loop together.
	raises(t, polling, life+polls(10, 1010), 9100, 20_000)
	spares(t, polling, map[string]string{
		"nine polls":          life + polls(9, 100),
		"longer pauses":       life + polls(10, 1011),
		"a call in the midst": life + polls(10, 100) + "call cudaMalloc 450 460",
	})
}
