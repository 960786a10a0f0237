package graphs

import (
	"fmt"
	"testing"

	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/model/modeltest"
	"github.com/nsysq/nsysq/internal/testkit"
)

const us = modeltest.Micro

// replayOf runs a kernel of 10 µs for each of some options, 12 µs apart.
func replayOf(at int, options ...string) string {
	script := fmt.Sprintf("call cudaGraphLaunch %d %d id=%d\n", at, at+1, at)
	for i, option := range options {
		script += fmt.Sprintf("kernel %d %d id=%d %s\n", at+12*i+2, at+12*i+12, at, option)
	}
	return script
}

func replaysOf(report *Report) (counts []int64) {
	for _, g := range report.Graphs {
		counts = append(counts, g.Durations.N)
	}
	return counts
}

func TestLaunchesWithTheSameNodesAreOneGraph(t *testing.T) {
	script := replayOf(100, "node=1", "node=2") + replayOf(200, "node=3", "node=4") + replayOf(300, "node=2", "node=1") +
		modeltest.Launch(400, "kernel 410 450")
	report := Analyse(modeltest.Of(t, script))
	testkit.Equal(t, []int64{2, 1}, replaysOf(report))
	testkit.Equal(t, &Inside{Nodes: 2, Idle: 4 * us}, report.Graphs[0].Inside)
	testkit.Equal(t, []int64{60 * us, 100 * us}, []int64{report.InGraphs, report.Busy})
}

func TestWithoutNodeIDsTheKernelsTellGraphsApart(t *testing.T) {
	script := replayOf(100, "name=a", "name=b") + replayOf(200, "name=a", "name=c") + replayOf(300, "name=a", "name=b")
	testkit.Equal(t, []int64{2, 1}, replaysOf(Analyse(modeltest.Of(t, script))))
}

func TestAReplayThatTheCaptureCutIsNoGraph(t *testing.T) {
	script := replayOf(100, "node=1", "node=2") + replayOf(200, "node=1", "node=2") + replayOf(300, "node=1")
	report := Analyse(modeltest.Of(t, script))
	testkit.Equal(t, []int64{2}, replaysOf(report))
	testkit.Equal(t, 1, report.Cut)
}

func TestNodesWithoutAKnownCapture(t *testing.T) {
	// Node 1 is a clone of a clone. 2 and 3 go round in a circle, 4 has no row, and 5 was captured in no range.
	// Another process has a node 4.
	const nodes = `range block 0 10
		node 20 5
		node 21 50 original=20
		node 1 60
		node 1 61 original=21
		node 2 5 original=3
		node 3 5 original=2
		node 4 5 pid=2
		node 5 30
		`
	c := ByCapture(modeltest.Of(t, nodes+replayOf(100, "node=1", "node=2", "node=3", "node=4", "node=5")))
	testkit.Equal(t, 1, len(c.Ranges))
	testkit.Equal(t, []int64{10 * us, 10 * us, 30 * us}, []int64{c.Ranges[0].Work.Kernel, c.OutsideRanges, c.Unknown})
}

func TestAGraphOnTwoGPUsIsSelectedByEither(t *testing.T) {
	onSecond := model.Options{Selection: model.Selection{Devices: []int64{1}}}
	m := modeltest.With(t, onSecond, replayOf(100, "node=1", "node=2 device=1"))
	testkit.Equal(t, []int64{1}, replaysOf(Analyse(m)))
}
