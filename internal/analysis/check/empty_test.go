package check

import (
	"strings"
	"testing"

	"github.com/nsysq/nsysq/internal/model/modeltest"
	"github.com/nsysq/nsysq/internal/testkit"
)

// oneGap leaves the GPU idle from 1,000 to 3,000 of its 4,000 µs.
const oneGap = `
	call cudaLaunchKernel 0 1 id=1
	kernel 0 1000 id=1
	call cudaLaunchKernel 3000 3001 id=2
	kernel 3000 4000 id=2
`

func TestEmptyRange(t *testing.T) {
	// The instances are open for 1,000 + 800, of which the first 500 have a kernel beside them.
	f := raisesIfItMatters(t, emptyRange, oneGap+"range load 500 1500\nrange load 2000 2800", 1300, 4000)
	testkit.Equal(t, `Range "load" launched nothing, and the GPU ran nothing for 1.3 ms of the 1.8 ms `+
		"in which it was open (2 calls).", f.Evidence)
	spares(t, emptyRange, map[string]string{
		"the GPU is busy":         oneGap + "range load 500 1000",
		"it launches":             oneGap + "range load 500 3000.001",
		"another thread launches": oneGap + "range load 500 3000.001 tid=2",
		"it waits":                oneGap + "range load 1000 2000\ncall cudaDeviceSynchronize 1000 2000",
		"it lost a launch":        oneGap + "range load 1000 2000\ncall cudaLaunchKernel 1500 1501 id=3",
		"it is a library's":       oneGap + "range aten::copy_ 1000 2000",
		"it never closes":         oneGap + "range load 3500 -\nduration 9000",
		"the export has no op":    "range load 0 9000",
		"it is capturing a graph": oneGap + `range load 1000 2000
			call cudaStreamBeginCapture 1100 1101
			call cudaLaunchKernel 1200 1201 id=3
			call cudaStreamEndCapture 1300 1301`,
	})
}

func TestOnlyTheThreeWorstOutermostRangesAreNamed(t *testing.T) {
	m := modeltest.Of(t, oneGap+`
		range d 1000 1100
		range c 1100 1400
		range b 1400 1700
		range a 1700 2700
		range inner 1800 2600`)
	var names []string
	for _, f := range findings(emptyRange, m, anyTime) {
		names = append(names, strings.Fields(f.Evidence)[1])
	}
	testkit.Equal(t, []string{`"a"`, `"b"`, `"c"`}, names)
}

func TestEmptyRangesAreHeldAgainstTheGPUOnce(t *testing.T) {
	loaders := func(where ...string) (script string) {
		for _, place := range where {
			script += modeltest.Repeat(20, 1000, "range getitem @100 @900 "+place)
		}
		return script
	}
	t.Run("loader processes", func(t *testing.T) {
		raises(t, emptyRange, steps(500)+loaders("pid=2", "pid=3", "pid=4"), 20*400, 19_500)
	})
	t.Run("three threads of another process", func(t *testing.T) {
		raises(t, emptyRange, steps(500)+loaders("pid=2", "pid=2 tid=2", "pid=2 tid=3"), 20*400, 19_500)
	})
	t.Run("three threads of the GPU's process", func(t *testing.T) {
		raises(t, emptyRange, steps(50)+loaders("tid=2", "tid=3", "tid=4"), 20*800, 19_900)
	})
	spares(t, emptyRange, map[string]string{
		"loader processes beside a busy GPU": steps(1000) + loaders("pid=2", "pid=3", "pid=4"),
		"another process on the same GPU":    steps(1000) + "kernel 0 1 pid=2\n" + loaders("pid=2"),
	})
}
