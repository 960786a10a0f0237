package replay

import (
	"math"
	"testing"

	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/model/modeltest"
	"github.com/nsysq/nsysq/internal/testkit"
)

const us = modeltest.Micro

var inf = math.Inf(1)

func graphOf(t *testing.T, script string) *Graph {
	return Build([]*model.Model{modeltest.Of(t, script)}, Options{})
}

func faster(what string, factor float64) Change {
	target, err := ParseTarget(what)
	if err != nil {
		panic(err)
	}
	return target.Faster(factor, nil)
}

// predicts expects so many microseconds.
func predicts(t *testing.T, script string, want int64, changes ...Change) {
	t.Helper()
	got, matched := graphOf(t, script).Predict(changes...)
	if got != want*us || !matched {
		t.Errorf("got %d ns (matched: %v), want %d µs", got, matched, want)
	}
}

// kindsOf has microseconds.
func kindsOf(p *Path) map[string]int64 {
	kinds := map[string]int64{}
	for kind, time := range p.ByKind {
		if time > 0 {
			kinds[Kind(kind).String()] = time / us
		}
	}
	return kinds
}

func TestTheExampleOfThePackage(t *testing.T) {
	const script = `call cudaLaunchKernel 0 5 id=1
		kernel 7 100 id=1 name=first
		call cudaDeviceSynchronize 30 103
		call cudaLaunchKernel 103 108 id=2
		kernel 110 150 id=2`
	measured := graphOf(t, script).Replay().Path()
	testkit.Equal(t, map[string]int64{"kernel": 133, "launch": 10, "latency": 7}, kindsOf(measured))
	// The wait now ends 3 µs after it began at 30, and 47 follow.
	quicker := graphOf(t, script).Replay(faster("kernel:first", 10)).Path()
	testkit.Equal(t, map[string]int64{"kernel": 40, "launch": 10, "host": 25, "api": 3, "latency": 2}, kindsOf(quicker))
}

// twoStreams has a kernel that was launched at once, and starts when a copy on another stream ends.
func twoStreams(between string) string {
	return `call cudaMemcpyAsync 0 0 id=1
		memcpy 0 100 id=1 stream=8
		` + between + `
		call cudaLaunchKernel 3 3 id=4
		kernel 100 200 id=4
		`
}

func TestWhatAnOpOnAnotherStreamWaitsFor(t *testing.T) {
	const wait = "call cudaStreamWaitEvent 2 2 id=3\nsync 3 stream=7 event=5"
	for name, c := range map[string]struct {
		between  string
		inferred bool
	}{
		"an event":          {between: "call cudaEventRecord 1 1 id=2\nrecord 2 5 stream=8\n" + wait},
		"the null stream":   {between: "stream 7 null=1\nstream 8"},
		"an unknown record": {between: wait, inferred: true},
		"a resource":        {inferred: true},
	} {
		t.Run(name, func(t *testing.T) {
			predicts(t, twoStreams(c.between), 125, faster("copy", 4))
			predicts(t, twoStreams(c.between), 300, faster("copy", 0.5))
			testkit.Equal(t, c.inferred, graphOf(t, twoStreams(c.between)).Replay().Path().Doubts.Inferred > 90*us)
		})
	}
}

func TestADelayThatNothingExplainsKeepsItsLength(t *testing.T) {
	const script = `call cudaLaunchKernel 0 0 id=1
		call cudaLaunchKernel 1 1 id=2
		kernel 0 100 id=1
		kernel 400 500 id=2`
	testkit.Equal(t, map[string]int64{"kernel": 200, "delay": 300}, kindsOf(graphOf(t, script).Replay().Path()))
	predicts(t, script, 400, faster("kernel", 2))
}

func TestAKernelsTailMayOverlapTheNext(t *testing.T) {
	const script = `call cudaLaunchKernel 0 0 id=1
		call cudaLaunchKernel 1 1 id=2
		kernel 0 1000 id=1
		kernel 992 1992 id=2 stream=8`
	predicts(t, script, 992, faster("kernel", 2))
}

func TestCallsThatWaitWithoutSayingSo(t *testing.T) {
	for name, call := range map[string]string{
		"cudaFree":        "call cudaFree 1 1000",
		"a blocking copy": "call cudaMemcpy 1 1000 id=9\nmemcpy 1000 1000 id=9 kind=2",
		"a blocked call":  "call cuModuleLoad 1 1000",
		"polling":         modeltest.Repeat(10, 100, "call cudaEventQuery @1 @100"),
	} {
		t.Run(name, func(t *testing.T) {
			script := "call cudaLaunchKernel 0 0 id=1\nkernel 0 1000 id=1 name=long\n" + call +
				"\ncall cudaLaunchKernel 1200 1200 id=2\nkernel 1200 1300 id=2"
			predicts(t, script, 800, faster("kernel:long", 2))
		})
	}
}

func TestNoWaitLeavesCudaFree(t *testing.T) {
	script := func(call string) string {
		return `call cudaLaunchKernel 0 0 id=1
			kernel 0 1000 id=1
			call cudaStreamSynchronize 0 0
			call ` + call + ` 0 1000
			call cudaLaunchKernel 1200 1200 id=2
			kernel 1200 1300 id=2`
	}
	shorter, _ := graphOf(t, script("cudaDeviceSynchronize")).Predict(NoWait{})
	testkit.Equal(t, true, shorter >= 1100*us && shorter <= 1101*us)
	predicts(t, script("cudaFree"), 1300, NoWait{})
}

func TestTheHostFollowsItsAutogradThread(t *testing.T) {
	const script = `thread 2 pt_autograd_0
		range backward 100 700 tid=2
		call cudaLaunchKernel 0 0 id=1
		call cudaLaunchKernel 100 100 id=2 tid=2
		call cudaLaunchKernel 700 700 id=3 tid=2
		call cudaLaunchKernel 800 800 id=4
		kernel 0 10 id=1
		kernel 100 110 id=2
		kernel 700 710 id=3
		kernel 800 810 id=4`
	predicts(t, script, 410, faster("host:backward", 3))
}

func TestTheHostFollowsALoaderThatItSleepsFor(t *testing.T) {
	const script = `range decode 0 1000 tid=2
		call cudaLaunchKernel 0 0 id=1
		kernel 0 10 id=1
		os pthread_cond_wait 100 1000
		call cudaLaunchKernel 1000 1000 id=2
		kernel 1000 1010 id=2`
	predicts(t, script, 510, faster("host:decode", 2))
	predicts(t, script, 110, faster("host:decode", inf))
}

func TestProcessesTakeTurnsOnOneGPU(t *testing.T) {
	const script = `call cudaLaunchKernel 0 0 id=1
		kernel 0 100 id=1 name=mine
		call cudaLaunchKernel 100 100 id=1 pid=2
		kernel 100 200 id=1 pid=2
		physical 0
		`
	predicts(t, script+"physical 0 pid=2", 300, faster("kernel:mine", 0.5))
	predicts(t, script+"physical 1 pid=2", 200, faster("kernel:mine", 0.5))
}

func TestChangesStayInsideTheSelection(t *testing.T) {
	// The second kernel waits for the first, which was launched before the window.
	const script = `call cudaLaunchKernel 0 0 id=1
		call cudaLaunchKernel 100 100 id=2
		kernel 0 500 id=1
		kernel 500 700 id=2`
	m := modeltest.With(t, model.Options{Selection: model.Selection{From: new(int64(50 * us))}}, script)
	g := Build([]*model.Model{m}, Options{})
	got, _ := g.Predict(faster("kernel", 2))
	testkit.Equal(t, []int64{600 * us, 500 * us}, []int64{g.Measured(), got})
}

func TestWhereChangesMeetTheyMultiply(t *testing.T) {
	const script = `range load 0 600
		call cudaLaunchKernel 0 0 id=1
		kernel 0 1 id=1
		call cudaLaunchKernel 1000 1000 id=2
		kernel 1000 1060 id=2`
	predicts(t, script, 100+200+10, faster("host", 2), faster("host:load", 3), faster("kernel", 2), faster("kernel", 3))
}

func TestEachKindOfCPUTimeChangesAlone(t *testing.T) {
	const script = `call cudaLaunchKernel 0 40 id=1
		kernel 40 41 id=1
		call cudaMalloc 100 500
		call cudaLaunchKernel 600 640 id=2
		kernel 640 700 id=2`
	predicts(t, script, 700-80, faster("host", 2))
	predicts(t, script, 700-40, faster("launch", 2))
	predicts(t, script, 700-200, faster("api", 2))
}

func TestAChangeThatMatchesNothing(t *testing.T) {
	g := graphOf(t, "call cudaLaunchKernel 0 1 id=1\nkernel 1 2 id=1")
	for _, what := range []string{"kernel:other", "class:gemm", "graph", "copy", "host:load", "comm"} {
		testkit.Equal(t, []bool{false}, g.Replay(faster(what, 2)).Matched)
	}
	testkit.Equal(t, []bool{false, true}, g.Replay(NoWait{}, faster("launch", 2)).Matched)
}

func TestParseTarget(t *testing.T) {
	for text, want := range map[string]string{
		"copy:HtoD": "copy:h2d", "copy:Device-to-Host": "copy:d2h", "Host:a:b": "host:a:b",
	} {
		target, err := ParseTarget(text)
		testkit.Equal(t, true, err == nil)
		testkit.Equal(t, want, target.String())
	}
	for _, text := range []string{"", "kernels:x", "kernel:(", "class", "host:", "copy:up", "comm:x"} {
		if _, err := ParseTarget(text); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}
