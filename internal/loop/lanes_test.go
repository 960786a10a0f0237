package loop

import (
	"testing"

	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/model/modeltest"
	"github.com/nsysq/nsysq/internal/testkit"
)

// Stream 1 has 10 + 25 µs, from the first thread. Stream 2 has 30 + 1, from the second.
var takingTurns = modeltest.Launch(0, "kernel 10 20 stream=1") +
	modeltest.Launch(2, "kernel 12 42 stream=2", "tid=2") +
	modeltest.Launch(4, "kernel 20 45 stream=1") +
	modeltest.Launch(6, "kernel 42 43 stream=2", "tid=2")

func TestThreadsThatTakeTurnsOnAGPUHaveALaneEach(t *testing.T) {
	var work []int64
	for _, l := range findLanes(modeltest.Of(t, takingTurns), 0) {
		work = append(work, l.work/modeltest.Micro)
	}
	testkit.Equal(t, []int64{35, 31}, work)
}

func TestTheBusiestQueueNeedNotBeTheLast(t *testing.T) {
	p := newPacer(modeltest.Of(t, takingTurns), &series{gpu: model.None})
	for to, want := range map[int][3]int64{2: {2, 30, 12}, 4: {1, 35, 10}} {
		load := p.busiestQueue(0, to)
		testkit.Equal(t, want, [3]int64{load.Stream, load.work / modeltest.Micro, load.first / modeltest.Micro})
	}
}
