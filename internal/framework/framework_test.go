package framework_test

import (
	"testing"

	"github.com/nsysq/nsysq/internal/framework"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/model/modeltest"
	"github.com/nsysq/nsysq/internal/testkit"
	"github.com/nsysq/nsysq/trace"
)

func TestFolds(t *testing.T) {
	for name, want := range map[string][3]string{
		"aten::mm, seq = 7, op_id = 11":          {"aten::mm", "aten::mm", "aten::mm, seq = 7"},
		"conv2d, op_id = 3, stashed seq = 12":    {"conv2d", "conv#d", "conv2d, stashed seq = 12"},
		"add, sizes = [[1, 2]]":                  {"add", "add", "add"},
		"block 10, layer 2, input_op_ids = [()]": {"block 10, layer 2", "block #, layer #", "block 10, layer 2"},
	} {
		got := [3]string{
			string(framework.CutSuffixes([]byte(name))),
			string(framework.MaskNumbers([]byte(name))),
			string(framework.KeepSeq([]byte(name))),
		}
		testkit.Equal(t, want, got)
	}
}

func TestAutogradThreadsAreKnownByNameOrRange(t *testing.T) {
	m := modeltest.Of(t, `thread 2 pt_autograd_0
		range step 0 9
		range x 0 1 tid=2
		range "autograd::engine::evaluate_function: MmBackward0" 0 1 tid=3`)
	testkit.Equal(t, []bool{false, true, true}, framework.AutogradThreads(m.Trace))
}

func TestABackwardLaunchMovesToTheLastForwardOperatorOfItsSeq(t *testing.T) {
	m := modeltest.Of(t, `range "aten::linear, seq = 7" 0 10
		range "aten::mm, seq = 7" 2 8
		range "MmBackward0, seq = 7" 20 30 tid=2
		range "aten::t, seq = 7" 22 24 tid=2
		range "AddBackward0, seq = 9" 40 50 tid=2`+
		modeltest.Launch(3, "kernel 60 61")+
		modeltest.Launch(23, "kernel 62 63", "tid=2")+
		modeltest.Launch(30, "kernel 64 65", "tid=2")+
		modeltest.Launch(41, "kernel 66 67", "tid=2"))
	stays := model.Point{Thread: model.None}
	want := []model.Point{stays, {Time: 2 * modeltest.Micro, Thread: 0}, stays, stays}
	testkit.Equal(t, want, framework.LinkBackward(m.Trace))
}

func TestAnOperatorInsideTheEngineIsBackwardWhateverItsName(t *testing.T) {
	m := modeltest.Of(t, `range "MyFunction, seq = 7" 0 10
		range "autograd::engine::evaluate_function: MyGradient" 20 40 tid=2
		range "MyGradient, seq = 7" 22 30 tid=2`+
		modeltest.Launch(23, "kernel 60 61", "tid=2"))
	testkit.Equal(t, []model.Point{{Time: 0, Thread: 0}}, framework.LinkBackward(m.Trace))
}

func TestLibrariesRanges(t *testing.T) {
	m := modeltest.Of(t, `domain 1 NCCL
		domain 2 mine
		range aten::mm 0 1
		range ReluBackward0 1 2
		range AllReduce 2 3 domain=1
		range Backward 3 4
		range step 4 5 domain=2`)
	library := framework.FromLibrary(m.Facts)
	var got []bool
	for i := range m.Ranges.Len() {
		got = append(got, library[m.NameID(m.Ranges.At(i))])
	}
	testkit.Equal(t, []bool{true, true, true, false, false}, got)
}

func BenchmarkCutSuffixes(b *testing.B) {
	name := []byte("aten::convolution, seq = 123456, op_id = 7890123")
	for b.Loop() {
		framework.CutSuffixes(name)
	}
}

func TestNamesStep(t *testing.T) {
	for name, want := range map[string]bool{
		"train_step": true, "TimeStep 3": true, "ProfilerStep#": true, "iter_#": true, "cgIter": true,
		"[Executor] iteration #": true, "steps": false, "stepper": false, "limiter": false, "iterator": false,
	} {
		if framework.NamesStep(trace.Label{Name: name}) != want {
			t.Error(name)
		}
	}
}
