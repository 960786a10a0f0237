package loop_test

import (
	"fmt"
	"regexp"
	"testing"

	"github.com/nsysq/nsysq/internal/loop"
	"github.com/nsysq/nsysq/internal/model/modeltest"
	"github.com/nsysq/nsysq/internal/testkit"
)

const us = modeltest.Micro

type program = modeltest.Program

func scriptOf(write func(p *program)) string {
	p := modeltest.NewProgram()
	write(p)
	return p.String()
}

func find(t *testing.T, script string, options loop.Options) *loop.Loop {
	t.Helper()
	l, err := loop.Find(modeltest.Of(t, script), options)
	testkit.Must(t, err)
	return l
}

// summary is a loop's mark, its steps in each track, and its median period in µs.
func summary(l *loop.Loop) string {
	var steps []int
	for _, track := range l.Tracks {
		steps = append(steps, len(track.Steps))
	}
	return fmt.Sprint(l.Mark, " ", steps, " ", l.Periods().Median()/us)
}

// model3 is a step of three layers, which takes 10 + 3 × 30 + 10 = 110 µs. Mark puts a range around a layer.
func model3(p *program, mark func(layer int, body func())) {
	p.Run("embed", 9)
	for layer := range 3 {
		mark(layer, func() {
			p.Run("gemm", 19)
			p.Run("norm", 9)
		})
	}
	p.Run("loss", 9)
}

func unmarked(_ int, body func()) { body() }

func times(n int, round func(p *program, i int)) func(*program) {
	return func(p *program) {
		for i := range n {
			round(p, i)
		}
	}
}

func TestTheLikeliestLoop(t *testing.T) {
	for name, c := range map[string]struct {
		write func(*program)
		want  string
	}{
		"of siblings, the first that comes once": {times(5, func(p *program, _ int) {
			p.RunIn("exchange", "pack", 9)
			p.RunIn("forward", "f", 9)
			p.RunIn("exchange", "pack", 9)
			p.RunIn("backward", "b", 59)
			p.Now += 10
		}), `range "forward" [5] 100`},
		"the range around the others, though the capture begins inside it": {func(p *program) {
			p.RunIn("backward", "b", 59)
			for range 5 {
				p.Range("round", func() {
					p.RunIn("forward", "f", 39)
					p.RunIn("backward", "b", 59)
				})
			}
		}, `range "round" [5] 100`},
		"a counter in the name": {times(4, func(p *program, i int) {
			p.Range(fmt.Sprint("frame ", i), func() { model3(p, unmarked) })
		}), `range "frame #" [4] 110`},
		"a counter of steps that begins again": {times(9, func(p *program, i int) {
			p.RunIn(fmt.Sprint("iter ", i%3), "k", 9)
		}), `range "iter #" [9] 10`},
		"numbers that are no counter": {times(4, func(p *program, _ int) {
			model3(p, func(layer int, body func()) { p.Range(fmt.Sprint("layer ", layer), body) })
		}), `range "layer 0" [4] 110`},
		"no range: the outer kernel": {times(4, func(p *program, _ int) { model3(p, unmarked) }),
			`kernel "embed" [4] 110`},
		"a kernel's loop beats the ranges inside it": {times(4, func(p *program, _ int) {
			model3(p, func(_ int, body func()) { p.Range("layer", body) })
		}), `kernel "embed" [4] 110`},
		"a library's range does not count": {times(4, func(p *program, _ int) { p.RunIn("aten::mm", "k", 9) }),
			`kernel "k" [4] 10`},
		"two marked steps beat their layers": {times(2, func(p *program, _ int) {
			p.Range("pass", func() { model3(p, unmarked) })
		}), `range "pass" [2] 110`},
		"two epochs lose to their steps": {times(2, func(p *program, _ int) {
			p.Range("epoch", func() { times(3, func(p *program, _ int) { p.RunIn("batch", "k", 9) })(p) })
		}), `range "batch" [6] 10`},
		"three epochs are the outermost loop": {times(3, func(p *program, _ int) {
			p.Range("epoch", func() { times(3, func(p *program, _ int) { p.RunIn("step", "k", 9) })(p) })
		}), `range "epoch" [3] 30`},
		"a checkpoint is not the step": {times(20, func(p *program, i int) {
			p.RunIn("train_step", "k", 99)
			if i%5 == 0 {
				p.RunIn("checkpoint", "pack", 9)
			}
		}), `range "train_step" [20] 100`},
		"a range of the start-up that comes once more at the end": {func(p *program) {
			times(3, func(p *program, _ int) { p.Range("allocate", func() { p.Now += 5 }) })(p)
			times(9, func(p *program, _ int) { p.Run("k", 9) })(p)
			p.Range("allocate", func() { p.Now += 5 })
		}, `kernel "k" [9] 10`},
		"kernels that take turns": {times(8, func(p *program, i int) {
			for k := range 10 {
				p.Run(fmt.Sprint("part", k), 9)
			}
			p.Run(fmt.Sprint("sweep", i%2), 9)
		}), `kernel "part0" [8] 110`},
		"one name with two grids": {times(4, func(p *program, _ int) {
			p.Run("gemm grid=1", 9)
			p.Run("gemm grid=2", 19)
		}), `kernel "gemm" [4] 30`},
		"a grid that follows the input": {times(5, func(p *program, i int) {
			p.Run(fmt.Sprint("embed grid=", 7+i), 9)
			times(6, func(p *program, _ int) { p.Run("layer", 9) })(p)
		}), `kernel "embed" [5] 70`},
		"a kernel that logs is not the step": {times(20, func(p *program, i int) {
			p.Run("solve", 999)
			if i%5 == 0 {
				p.Run("norm", 1)
			}
		}), `kernel "solve" [20] 1000`},
		"as small a kernel is the step of layers that do not wait": {times(4, func(p *program, _ int) {
			p.Kernel("embed", 1)
			times(5, func(p *program, _ int) { p.Kernel("layer", 1000) })(p)
			p.Sync()
		}), `kernel "embed" [4] 5002`},
		"two graphs": {times(4, func(p *program, _ int) {
			p.Op("cudaGraphLaunch", "graph", 9, "graph=1")
			p.Op("cudaGraphLaunch", "graph", 21, "graph=2")
		}), `a CUDA graph [4] 30`},
		"a long upload does not count": {func(p *program) {
			p.Op("cudaMemcpyAsync", "memcpy", 9000, "")
			p.Sync()
			times(4, func(p *program, _ int) { p.Run("k", 9) })(p)
		}, `kernel "k" [4] 10`},
		"a kernel's use in the start-up is no step": {func(p *program) {
			p.Run("embed", 9)
			times(5, func(p *program, _ int) { model3(p, unmarked) })(p)
		}, `kernel "embed" [5] 110`},
		"a thread beside the program sets no pace": {func(p *program) {
			monitor := p.Thread("tid=2")
			for range 4 {
				monitor.RunIn("heartbeat", "ping", 1)
				monitor.Now += 298
			}
			loader := p.Thread("tid=3")
			times(4, func(p *program, _ int) { p.Range("load", func() { p.Now += 300 }) })(loader)
			times(12, func(p *program, _ int) { p.RunIn("solve", "k", 99) })(p)
		}, `range "solve" [12] 100`},
		"the threads of a pool take turns": {times(6, func(p *program, i int) {
			worker := p.Thread(fmt.Sprint("tid=", 2+i%3))
			worker.RunIn("request", "k", 9)
			p.Now = worker.Now
		}), `range "request" [6] 10`},
		"a thread for each GPU": {times(2, func(p *program, gpu int) {
			worker := p.Thread(fmt.Sprintf("tid=%d device=%d", 2+gpu, gpu))
			times(4, func(p *program, _ int) { p.RunIn("solve", "k", 9) })(worker)
		}), `range "solve" [4 4] 10`},
		"one thread for two GPUs": {times(8, func(p *program, i int) {
			p.Where = fmt.Sprint("device=", i%2)
			p.RunIn("solve", "k", 9)
		}), `range "solve" [4 4] 20`},
		"ranks with different grids": {times(2, func(p *program, rank int) {
			process := p.Thread(fmt.Sprint("pid=", 1+rank))
			times(4, func(p *program, _ int) { p.Run(fmt.Sprint("stencil grid=", 10+rank), 9) })(process)
		}), `kernel "stencil" [4 4] 10`},
	} {
		t.Run(name, func(t *testing.T) {
			l := find(t, scriptOf(c.write), loop.Options{})
			testkit.Equal(t, c.want, summary(l))
			testkit.Equal(t, false, l.Minor)
		})
	}
}

func TestWhatIsNoLoop(t *testing.T) {
	for name, write := range map[string]func(*program){
		"two launches": times(2, func(p *program, _ int) { p.Run("k", 9) }),
		"numbered phases": times(3, func(p *program, i int) {
			p.RunIn(fmt.Sprint("phase", i), fmt.Sprint("k", i), 9)
		}),
		"39% of the work": func(p *program) {
			p.Run("solve", 61)
			times(3, func(p *program, _ int) { p.Run("k", 13) })(p)
		},
		"once in a process": times(2, func(p *program, i int) { p.Thread(fmt.Sprint("pid=", i+1)).RunIn("r", "k", 9) }),
		"the inner loop of two steps": times(2, func(p *program, i int) {
			times(5, func(p *program, _ int) { p.Run("check", 10) })(p)
			p.Run(fmt.Sprint("apply", i), 200*(1-i)+1)
		}),
		"rounds of any length": times(6, func(p *program, i int) {
			p.Run("search", 99)
			times(i, func(p *program, k int) { p.Run(fmt.Sprint("visit", i, "_", k), 1) })(p)
		}),
	} {
		l, err := loop.Find(modeltest.Of(t, scriptOf(write)), loop.Options{})
		if !loop.IsNone(err) {
			t.Errorf("%s: %v, %v", name, l, err)
		}
	}
	enough := scriptOf(func(p *program) {
		p.Run("solve", 58)
		times(3, func(p *program, _ int) { p.Run("k", 14) })(p)
	})
	testkit.Near(t, 0.42, find(t, enough, loop.Options{}).Share)
}

func TestARangeWithoutWorkIsOnlyAMinorLoop(t *testing.T) {
	l := find(t, scriptOf(func(p *program) {
		times(30, func(p *program, _ int) { p.Range("log", func() { p.Now += 5 }) })(p)
		p.RunIn("solve", "k", 1000)
	}), loop.Options{})
	testkit.Equal(t, `range "log" [30] 5`, summary(l))
	testkit.Equal(t, true, l.Minor)
	testkit.Equal(t, 0, l.Share)
}

func TestWithoutOpsTheOutermostRangeIsTheLoop(t *testing.T) {
	for want, body := range map[string]string{
		"outer":    "range outer @0 @90\nrange inner @1 @10\nrange inner @20 @30",
		"own":      "range aten::mm @0 @90\nrange own @1 @10",
		"aten::mm": "range aten::mm @0 @90",
		"longer":   "range short @0 @10\nrange longer @20 @90",
		"round#":   "range round# @0 @90\nrange inner @1 @10",
	} {
		l := find(t, "range all 0 1000\n"+modeltest.Repeat(3, 100, body), loop.Options{})
		testkit.Equal(t, want, l.Label.Name)
		testkit.Equal(t, []bool{false, want == "aten::mm"}, []bool{l.Minor, l.OfLibrary})
	}
}

// trainAndInfer has four steps of 90 µs of work, and then some of "forward" alone, with 30.
func trainAndInfer(inferences int) string {
	return scriptOf(func(p *program) {
		for i := range 4 {
			p.Range(fmt.Sprint("Step ", i), func() {
				p.RunIn("forward", "f", 30)
				p.RunIn("backward", "b", 60)
			})
		}
		times(inferences, func(p *program, _ int) { p.RunIn("forward", "f", 30) })(p)
	})
}

func TestTheMainLoopLacksItsInstancesInAnother(t *testing.T) {
	m := modeltest.Of(t, trainAndInfer(24))
	main, err := loop.Find(m, loop.Options{})
	testkit.Must(t, err)
	testkit.Equal(t, `range "forward" [24] 31`, summary(main))
	testkit.Equal(t, `range "Step #" [4] 92`, summary(loop.Second(m)))
}

func TestASecondLoop(t *testing.T) {
	m := modeltest.Of(t, trainAndInfer(5))
	main, err := loop.Find(m, loop.Options{})
	testkit.Must(t, err)
	testkit.Equal(t, `range "Step #" [4] 92`, summary(main))
	testkit.Near(t, 360.0/510, main.Share)
	second := loop.Second(m)
	testkit.Equal(t, `range "forward" [5] 31`, summary(second))
	testkit.Near(t, 150.0/510, second.Share)

	var names []string
	for _, candidate := range loop.Candidates(m) {
		names = append(names, candidate.Label.Name)
	}
	testkit.Equal(t, []string{"Step #", "backward", "forward"}, names)
}

func TestAStepInsideAnEpochIsNamed(t *testing.T) {
	m := modeltest.Of(t, scriptOf(times(3, func(p *program, _ int) {
		p.Range("epoch", func() { times(4, func(p *program, _ int) { p.RunIn("step", "k", 9) })(p) })
	})))
	testkit.Equal(t, `range "step" [12] 10`, summary(loop.InnerStep(m)))
}

func TestTheUserChooses(t *testing.T) {
	script := scriptOf(times(4, func(p *program, _ int) {
		model3(p, func(layer int, body func()) { p.Range(fmt.Sprint("layer ", layer), body) })
	}))
	for want, options := range map[string]loop.Options{
		`range "layer 2" [4] 110`: {Range: "layer 2"},
		`range "layer #" [12] 30`: {Range: "layer #"},
		`kernel "norm" [12] 30`:   {Anchor: regexp.MustCompile("^norm")},
		`kernel "loss" [4] 110`:   {Anchor: regexp.MustCompile(`norm|loss\(float`)},
	} {
		testkit.Equal(t, want, summary(find(t, script, options)))
	}
	_, err := loop.Find(modeltest.Of(t, script), loop.Options{Anchor: regexp.MustCompile("conv")})
	testkit.Fails(t, err, "matches no kernel")
	testkit.Equal(t, false, loop.IsNone(err))
}

func TestLikeness(t *testing.T) {
	like := func(kind loop.Kind, name string, steps int, kernels float64) loop.Likeness {
		l := loop.Likeness{Steps: steps, Kernels: kernels}
		l.Kind = kind
		l.Label.Name = name
		return l
	}
	step := like(loop.OfKernel, "embed", 10, 100)
	for name, c := range map[string]struct {
		other                 loop.Likeness
		otherLevel, resembles bool
	}{
		"its layers":             {like(loop.OfKernel, "norm", 24, 8), true, false},
		"fused":                  {like(loop.OfKernel, "fused", 10, 3), false, false},
		"longer, another anchor": {like(loop.OfKernel, "gather", 90, 90), false, true},
		"with more layers":       {like(loop.OfKernel, "embed", 10, 400), false, true},
		"a range":                {like(loop.OfRange, "embed", 10, 100), false, false},
	} {
		if step.IsOtherLevel(c.other) != c.otherLevel || c.other.Resembles(step) != c.resembles {
			t.Error(name)
		}
	}
	testkit.Equal(t, true, like(loop.OfRange, "bs8", 4, 1).Resembles(like(loop.OfRange, "bs64", 4, 9)))
}
