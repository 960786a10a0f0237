package nvtx_test

import (
	"testing"

	"github.com/nsysq/nsysq/internal/base/parallel"
	"github.com/nsysq/nsysq/internal/model/modeltest"
	"github.com/nsysq/nsysq/internal/testkit"
	"github.com/nsysq/nsysq/nvtx"
	"github.com/nsysq/nsysq/trace"
)

const us = modeltest.Micro

// The ops are numbered by start: 0 on GPU 1, then 1 and 2 on GPU 0, and 3 from the backward pass.
var script = `range layer1 0 20
	range "aten::mm, seq = 7, op_id = 1" 2 8
	range "MmBackward0, seq = 7, op_id = 2" 30 40 tid=2` +
	modeltest.Launch(3, "kernel 52 60") +
	modeltest.Launch(10, "kernel 70 75") +
	modeltest.Launch(12, "kernel 50 55 device=1") +
	modeltest.Launch(31, "kernel 80 90", "tid=2")

func load(t *testing.T, options nvtx.LoadOptions) *nvtx.Attribution {
	a, err := nvtx.Load(t.Context(), testkit.Export(t, script), options)
	testkit.Must(t, err)
	return a
}

func TestLoadFoldsNamesByDefault(t *testing.T) {
	for fold, want := range map[nvtx.Fold][]string{
		0:               {"layer1", "aten::mm"},
		nvtx.CutNumbers: {"layer#", "aten::mm"},
		nvtx.CutNothing: {"layer1", "aten::mm, seq = 7, op_id = 1"},
	} {
		a := load(t, nvtx.LoadOptions{Fold: fold})
		testkit.Equal(t, want, []string{a.Label(0).Name, a.Label(1).Name})
	}
}

func TestATraceWithPackedRangesCanBeAttributed(t *testing.T) {
	options := trace.Options{Fold: nvtx.FoldSuffixes, PackRanges: true}
	packed, err := trace.Read(t.Context(), testkit.Export(t, script), options)
	testkit.Must(t, err)
	a, err := nvtx.Attribute(packed, nvtx.Options{})
	testkit.Must(t, err)
	var starts []int64
	for _, r := range a.Ranges() {
		starts = append(starts, r.Start)
	}
	testkit.Equal(t, []int64{0, 2 * us, 30 * us}, starts)
	testkit.Equal(t, "aten::mm", a.Label(1).Name)
}

func TestAnInstancesOpsAndProjections(t *testing.T) {
	a := load(t, nvtx.LoadOptions{})
	parallel.Each(8, func(int) {
		testkit.Equal(t, []int{0, 1, 2}, a.Ops(0))
		testkit.Equal(t, []int{1}, a.Ops(1))
		want := []nvtx.Projection{{GPU: 0, Start: 52 * us, End: 75 * us}, {GPU: 1, Start: 50 * us, End: 55 * us}}
		testkit.Equal(t, want, a.Projections(0))
	})
}

func TestParent(t *testing.T) {
	a := load(t, nvtx.LoadOptions{})
	a.Parents()[1] = 2 // which is the caller's to change
	parent, nested := a.Parent(1)
	_, outermostHasOne := a.Parent(0)
	testkit.Equal(t, 0, parent)
	testkit.Equal(t, []bool{true, false}, []bool{nested, outermostHasOne})
}

func TestLinkingMovesBackwardWorkToItsForwardOperator(t *testing.T) {
	a := load(t, nvtx.LoadOptions{LinkBackward: true})
	testkit.Equal(t, "aten::mm", a.Label(1).Name)
	testkit.Equal(t, []int{1, 3}, a.Ops(1))
	testkit.Equal(t, nil, a.Ops(2))
	owner, _ := a.Owner(3)
	testkit.Equal(t, 1, owner)
}

func TestMistakesAreErrorsAndNoPanics(t *testing.T) {
	_, err := nvtx.Attribute(&trace.Trace{Ops: []trace.Op{{Start: 0, End: 1, Launch: -1}}}, nvtx.Options{})
	testkit.Fails(t, err, "Ops[0]")
	_, err = nvtx.Attribute(nil, nvtx.Options{})
	testkit.Fails(t, err, "nil")
	_, err = nvtx.Load(t.Context(), "absent.sqlite", nvtx.LoadOptions{})
	testkit.Fails(t, err, "absent.sqlite: ")

	loaded := load(t, nvtx.LoadOptions{}).Trace()
	for words, options := range map[string]nvtx.Options{
		"no scope 9":            {Scope: 9},
		"has no Pattern":        {Renames: []nvtx.Rename{{Name: "x"}}},
		`did you mean "layer1"`: {Selection: nvtx.Selection{Within: "layer"}},
	} {
		_, err = nvtx.Attribute(loaded, options)
		testkit.Fails(t, err, words)
	}
}
