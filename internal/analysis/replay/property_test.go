package replay

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/model/modeltest"
)

// action is one thing that every rank of a random program does.
type action struct {
	what          string
	stream, other int
	// lengths has an entry per rank, in multiples of 400 µs.
	lengths [2]int
}

func randomProgram(r *rand.Rand) []action {
	choices := strings.Fields("host host load a a b b copy sync device event collective")
	program := []action{{what: "a", lengths: [2]int{1, 1}}}
	for range 10 + r.IntN(30) {
		lengths := [2]int{1 + r.IntN(9), 1 + r.IntN(9)}
		program = append(program, action{choices[r.IntN(len(choices))], r.IntN(3), r.IntN(3), lengths})
	}
	return program
}

// simulator runs a program on machines without latency. It knows nothing of graphs.
type simulator struct {
	script strings.Builder
	// factors makes the actions with some names faster. Without waits, "sync" and "device" do nothing.
	factors map[string]int
	noWaits bool
	now     [2]int
	freeAt  [2][3]int
	// busFree is when each rank's last copy ends.
	busFree [2]int
	id, end int
}

func (s *simulator) line(rank int, format string, args ...any) {
	fmt.Fprintf(&s.script, format+" pid=%d\n", append(args, rank+1)...)
}

func (s *simulator) call(rank int, name string, until int) {
	s.id++
	end := max(s.now[rank], until) + 1
	s.line(rank, "call %s %d %d id=%d", name, s.now[rank], end, s.id)
	s.now[rank] = end
}

func (s *simulator) op(rank, stream int, format string, end func(start int) int) {
	s.call(rank, "cudaLaunchKernel", 0)
	start := max(s.now[rank], s.freeAt[rank][stream])
	s.freeAt[rank][stream] = end(start)
	s.end = max(s.end, end(start))
	s.line(rank, format+" id=%d stream=%d device=%d", start, end(start), s.id, 7+stream, rank)
}

func (s *simulator) run(program []action, ranks int) *simulator {
	for _, a := range program {
		// Collectives have a stream in common, and end one transfer after the last rank has arrived.
		arrival := 0
		for rank := range ranks {
			arrival = max(arrival, s.now[rank]+1, s.freeAt[rank][0])
		}
		for rank := range ranks {
			s.do(rank, a, arrival)
		}
	}
	return s
}

func (s *simulator) do(rank int, a action, arrival int) {
	factor := max(s.factors[a.what], 1)
	length := 400 * a.lengths[rank] / factor
	after := func(start int) int { return start + length }
	freeAt := &s.freeAt[rank]
	switch a.what {
	case "load":
		s.line(rank, "range load %d %d", s.now[rank], s.now[rank]+length)
		s.now[rank] += length
	case "host":
		s.now[rank] += length
	case "a", "b":
		s.op(rank, a.stream, "kernel %d %d name="+a.what, after)
	case "copy":
		freeAt[a.stream] = max(freeAt[a.stream], s.busFree[rank])
		s.op(rank, a.stream, "memcpy %d %d", after)
		s.busFree[rank] = freeAt[a.stream]
	case "collective":
		s.op(rank, 0, "kernel %d %d nccl=1", func(int) int { return arrival + 400*a.lengths[0]/factor })
	case "event":
		s.call(rank, "cudaEventRecord", 0)
		s.line(rank, "record %d 1 stream=%d", s.id, 7+a.other)
		s.call(rank, "cudaStreamWaitEvent", 0)
		s.line(rank, "sync %d event=1 stream=%d", s.id, 7+a.stream)
		freeAt[a.stream] = max(freeAt[a.stream], freeAt[a.other])
	case "sync":
		if !s.noWaits {
			s.call(rank, "cudaStreamSynchronize", freeAt[a.stream])
			s.line(rank, "sync %d stream=%d", s.id, 7+a.stream)
		}
	case "device":
		if !s.noWaits {
			s.call(rank, "cudaDeviceSynchronize", max(freeAt[0], freeAt[1], freeAt[2]))
		}
	}
}

func TestAReplayPredictsWhatTheChangedProgramDoes(t *testing.T) {
	targets := map[string]string{"a": "kernel:^a$", "copy": "copy", "load": "host:load", "collective": "comm"}
	for seed := range uint64(150) {
		r := rand.New(rand.NewPCG(seed, 16))
		program := randomProgram(r)
		ranks := 1 + r.IntN(2)
		changed := &simulator{factors: map[string]int{}, noWaits: r.IntN(3) == 0}
		var changes []Change
		for _, what := range []string{"a", "copy", "load", "collective"}[:2+ranks] {
			changed.factors[what] = 1 << r.IntN(3)
			changes = append(changes, faster(targets[what], float64(changed.factors[what])))
		}
		if changed.noWaits {
			changes = append(changes, NoWait{})
		}
		script := new(simulator).run(program, ranks).script.String()
		got, _ := graphOf(t, script).Predict(changes...)
		// An edge that did not bind gets a usual latency of a few microseconds, where the simulator has none.
		if want := int64(changed.run(program, ranks).end); got < (want-40)*us || got > (want+40)*us {
			t.Fatalf("seed %d: got %d ns, want %d µs with %+v, for\n%s", seed, got, want, changed.factors, script)
		}
	}
}

// randomCapture need not be one that any program could give: its events overlap, and may precede their causes.
func randomCapture(r *rand.Rand) string {
	var script strings.Builder
	pick := func(words string) string {
		all := strings.Split(words, ",")
		return all[r.IntN(len(all))]
	}
	script.WriteString("thread 3 pt_autograd_0\nstream 7 null=1\nstream 8\n")
	for id := 1; id < 60; id++ {
		process := pick("pid=1,pid=1,pid=2")
		line := func(what string, start int, options string) {
			length := r.IntN(1 << r.IntN(11))
			fmt.Fprintf(&script, "%s %d %d %s %s\n", what, start, start+length, options, process)
		}
		at := r.IntN(5000)
		thread := pick("tid=1,tid=1,tid=2,tid=3")
		call := fmt.Sprintf("id=%d %s", id, thread)
		switch what := pick("op,op,op,op,wait,other"); what {
		case "op":
			if r.IntN(8) > 0 {
				line("call "+pick("cudaLaunchKernel,cudaLaunchKernel,cudaMemcpy"), at, call)
			}
			if kind := pick("kernel,kernel,kernel,memcpy,graph,lost"); kind != "lost" {
				options := fmt.Sprintf("id=%d %s %s", id, pick("stream=7,stream=8,stream=9"), pick("device=0,device=0,device=1"))
				if kind == "kernel" {
					options += pick(" name=a, name=b, nccl=1")
				}
				line(kind, max(at+r.IntN(600)-50, 0), options)
			}
		case "wait":
			line("call "+pick("cudaDeviceSynchronize,cudaStreamSynchronize,cudaFree,cudaEventQuery,cudaMalloc"), at, call)
		default:
			line(pick("range load,range load,os pthread_cond_wait,mpi MPI_Allreduce"), at, thread)
		}
	}
	return script.String()
}

func checkPath(t *testing.T, r *Replay, models []*model.Model, isMeasured bool) {
	t.Helper()
	path := r.Path()
	var stretches, inRanges int64
	for _, s := range path.Stretches {
		stretches += s.Len()
	}
	if stretches != r.Length() || path.ByKind.Sum() != r.Length() || path.Doubts.Any > r.Length() {
		t.Errorf("a path of %d has stretches of %d, kinds %v and %+v", r.Length(), stretches, path.ByKind, path.Doubts)
	}
	if !isMeasured {
		return
	}
	for _, in := range path.ByRange(models) {
		inRanges += in.Time
	}
	if inRanges != r.Length() {
		t.Errorf("a path of %d has ranges of %d", r.Length(), inRanges)
	}
}

func TestOnAnyCaptureAReplayIsExactAddsUpAndNeverLosesByAGain(t *testing.T) {
	targets := strings.Fields("kernel:a kernel graph copy host host:load launch api comm")
	for seed := range uint64(300) {
		r := rand.New(rand.NewPCG(seed, 61))
		var options model.Options
		if r.IntN(2) == 0 {
			options.Selection = model.Selection{From: new(r.Int64N(2000) * us), To: new((3000 + r.Int64N(2000)) * us)}
		}
		script := randomCapture(r)
		if seed%4 == 0 {
			script = new(simulator).run(randomProgram(r), 2).script.String()
		}
		models := []*model.Model{modeltest.With(t, options, script)}
		g := Build(models, Options{})
		if g == nil {
			continue
		}
		before := g.Replay()
		for p := range g.points {
			if before.times[p] != g.points[p].time {
				t.Errorf("point %+v moves to %d", g.points[p], before.times[p])
			}
		}
		if before.Length() != g.Measured() {
			t.Errorf("%d is replayed as %d", g.Measured(), before.Length())
		}
		checkPath(t, before, models, true)
		var changes []Change
		for range 5 {
			change := faster(targets[r.IntN(len(targets))], []float64{1.01, 1.7, 3, inf}[r.IntN(4)])
			if r.IntN(5) == 0 {
				change = NoWait{}
			}
			changes = append(changes, change)
			after := g.Replay(changes...)
			if after.Length() > before.Length() {
				t.Errorf("%+v makes %d into %d", change, before.Length(), after.Length())
			}
			checkPath(t, after, models, false)
			before = after
		}
		if t.Failed() {
			t.Fatalf("seed %d:\n%s", seed, script)
		}
	}
}
