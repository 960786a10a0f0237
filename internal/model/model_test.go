package model_test

import (
	"errors"
	"regexp"
	"sync/atomic"
	"testing"

	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/base/parallel"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/model/modeltest"
	"github.com/nsysq/nsysq/internal/testkit"
	"github.com/nsysq/nsysq/trace"
)

const us = modeltest.Micro

var launch = modeltest.Launch

// ownerNames gives each op's innermost owner: "-" for none, and "out" if the op is not selected.
func ownerNames(m *model.Model) []string {
	var names []string
	for op := range m.Trace.Ops {
		switch label := m.Label(m.Owners()(op)); {
		case !m.OpSelected(op):
			names = append(names, "out")
		case label == nil:
			names = append(names, "-")
		default:
			names = append(names, label.Name)
		}
	}
	return names
}

// micros is a set from pairs of times.
func micros(bounds ...int64) interval.Set {
	var set interval.Set
	for i := 0; i < len(bounds); i += 2 {
		set = append(set, interval.Span{Start: bounds[i] * us, End: bounds[i+1] * us})
	}
	return set
}

func TestTheScopeSaysWhoseLaunchesARangeOwns(t *testing.T) {
	script := "range outer 0 50\nrange inner 10 20\nthread 2 pt_autograd_0" +
		launch(10, "kernel 100 101") + launch(20, "kernel 102 103") + launch(50, "kernel 104 105") +
		launch(15, "kernel 106 107", "tid=2") + launch(16, "kernel 108 109", "tid=3")
	for scope, want := range map[model.Scope][]string{
		model.Thread:  {"inner", "outer", "-", "-", "-"},
		model.Auto:    {"inner", "outer", "-", "inner", "-"},
		model.Process: {"inner", "outer", "-", "inner", "inner"},
	} {
		testkit.Equal(t, want, ownerNames(modeltest.With(t, model.Options{Scope: scope}, script)))
	}
}

func TestTheHostLaunchesMostAndIsNoHelper(t *testing.T) {
	helper := "thread 3 pt_autograd_0" + launch(1, "kernel 9 10", "tid=3") + launch(2, "kernel 10 11", "tid=3")
	two := launch(3, "kernel 11 12") + launch(4, "kernel 12 13", "tid=2") + launch(5, "kernel 13 14", "tid=2")
	for script, want := range map[string]int64{helper + two: 2, helper + "range r 0 9 tid=7": 7} {
		m := modeltest.Of(t, script)
		_, tid := m.IDs(m.Host(0))
		testkit.Equal(t, want, tid)
	}
}

func TestParentsHoldARangeWhole(t *testing.T) {
	m := modeltest.Of(
		t,
		"range a 0 100\nrange b 10 50\nrange crossing 40 60\nrange c 42 45\nrange b 70 80\nrange d 99 101",
	)
	testkit.Equal(t, []int32{-1, 0, 0, 2, 0, -1}, m.Parents())
	paths, pathOf := m.Paths()
	testkit.Equal(t, []int32{0, 1, 2, 3, 1, 4}, pathOf)
	testkit.Equal(t, model.Path{Parent: 2, Name: modeltest.Named(t, m, "c")}, paths[3])
	testkit.Equal(t, []bool{true, false}, []bool{model.DeeperThan(m.Trace, 2), model.DeeperThan(m.Trace, 3)})
}

func TestASweepDividesTimeAmongInnermostRanges(t *testing.T) {
	m := modeltest.Of(t, "range a 10 100\nrange b 20 30\nrange elsewhere 40 50 tid=2")
	var parts interval.Set
	var owners []int32
	model.NewSweep(m).Divide(0, micros(0, 60)[0], func(part interval.Span, owner int32) {
		parts = append(parts, part)
		owners = append(owners, owner)
	})
	testkit.Equal(t, micros(0, 10, 10, 20, 20, 30, 30, 60), parts)
	testkit.Equal(t, []int32{-1, 0, 1, 0}, owners)
}

var twoSteps = "range all 0 200\nrange step 10 20\nrange part 12 14\nrange step 110 120" +
	launch(12, "kernel 30 60") + launch(50, "kernel 60 70") + launch(115, "kernel 116 118")

func TestWithinLastsOnTheGPUUntilTheWorkEnds(t *testing.T) {
	m := modeltest.With(t, model.Options{Selection: model.Selection{Within: "step"}}, twoSteps)
	testkit.Equal(t, []string{"part", "out", "step"}, ownerNames(m))
	testkit.Equal(t, micros(10, 20, 110, 120), m.Launching(0))
	testkit.Equal(t, micros(10, 60, 110, 120), m.Watching(0))
	testkit.Equal(t, micros(30, 60, 110, 118), m.Observed(0))
	testkit.Equal(t, 3, m.Ranges.Len())
}

func TestDuringHasAWindowForEachThreadAndGPU(t *testing.T) {
	windows := model.Windows{Threads: []interval.Set{micros(15, 100)}, GPUs: []interval.Set{micros(60, 100)}}
	whole := modeltest.Of(t, twoSteps)
	m := whole.During(windows)
	testkit.Equal(t, []string{"out", "all", "out"}, ownerNames(m))
	testkit.Equal(t, micros(60, 100), m.Observed(0))
	testkit.Equal(t, micros(15, 100, 15, 20), interval.Set{model.RangeSpan(m.Ranges.At(0)), model.RangeSpan(m.Ranges.At(1))})
	rest := whole.During(windows.Outside())
	testkit.Equal(t, []string{"part", "out", "step"}, ownerNames(rest))
	testkit.Equal(t, micros(30, 60, 100, 118), rest.Observed(0))
}

func TestLaunchesAreInTheOrderOfTheirCalls(t *testing.T) {
	m := modeltest.Of(t, launch(1, "kernel 30 90")+launch(2, "kernel 10 20 stream=2")+"kernel 5 6")
	launches := m.Launches(0)
	testkit.Equal(t, []int32{2, 1}, launches.Ops)
	testkit.Equal(t, 1, launches.Seek(0, 2*us))
	testkit.Equal(t, 90*us, launches.Drained(2))
}

func TestAWindowClipsRangesAndTakesOpsByTheirLaunch(t *testing.T) {
	window := model.Selection{From: new(int64(13 * us)), To: new(int64(115 * us))}
	m := modeltest.With(t, model.Options{Selection: window}, twoSteps)
	testkit.Equal(t, []string{"out", "all", "out"}, ownerNames(m))
	testkit.Equal(t, micros(110, 115)[0], model.RangeSpan(m.Ranges.At(3)))
	testkit.Equal(t, true, m.Cut(3))
}

func TestSelectingADeviceKeepsOnlyItsProcessesAndOps(t *testing.T) {
	script := launch(1, "kernel 10 11") + launch(2, "kernel 12 13 device=1") + launch(3, "kernel 14 15", "pid=2")
	m := modeltest.With(t, model.Options{Selection: model.Selection{Devices: []int64{1}}}, script)
	testkit.Equal(t, []string{"out", "-", "out"}, ownerNames(m))
	testkit.Equal(t, []bool{true, false}, []bool{m.ProcessSelected(0), m.ProcessSelected(1)})

	absent := model.Selection{PIDs: []int64{2}, Devices: []int64{1}}
	_, err := model.New(m.Trace, model.Options{Selection: absent}, model.Hints{})
	got, _ := errors.AsType[*model.IDError](err)
	testkit.Equal(t, &model.IDError{Device: true, ID: 1, Known: []int64{0}}, got)
}

func TestSelectedOpsAreOfTheKindsAndInTheSelection(t *testing.T) {
	script := launch(1, "kernel 10 11") + launch(2, "kernel 12 13 device=1") + launch(3, "memcpy 14 15 device=1")
	options := model.Options{Selection: model.Selection{Devices: []int64{1}}}
	testkit.Equal(t, []int32{1}, modeltest.With(t, options, script).SelectedOps(trace.Kernel))
}

func TestFindPrefersTheDefaultDomain(t *testing.T) {
	m := modeltest.Of(t, `domain 1 x
		domain 2 y
		range a 0 1
		range a 1 2 domain=1
		range b 2 3 domain=1
		range c 3 4 domain=1
		range c 4 5 domain=2`)
	for text, want := range map[string]string{"a": "a", "x:a": "x:a", "b": "x:b"} {
		testkit.Equal(t, want, m.Names[modeltest.Named(t, m, text)].String())
	}
	_, err := m.Find("c")
	got, _ := errors.AsType[*model.RangeError](err)
	testkit.Equal(t, []trace.Label{{Domain: "x", Name: "c"}, {Domain: "y", Name: "c"}}, got.Ambiguous)
}

func TestTheFirstRenameThatMatchesApplies(t *testing.T) {
	renames := []model.Rename{
		{Pattern: regexp.MustCompile(`^(layer)\d`), Name: "${1}s"},
		{Pattern: regexp.MustCompile(`a`), Name: "other"},
	}
	m := modeltest.With(t, model.Options{Renames: renames}, "range layer1 0 1\nrange layer2 1 2\nrange load 2 3")
	testkit.Equal(t, []trace.Label{{Name: "layers"}, {Name: "other"}}, m.Names)
	testkit.Equal(t, []int{2, 1}, m.Counts())
}

func TestWhatIsDerivedIsComputedOnce(t *testing.T) {
	var perTrace, perSelection atomic.Int64
	ofTrace := model.PerTrace(func(*model.Facts) int64 { return perTrace.Add(1) })
	ofSelection := model.PerSelection(func(*model.Model) int64 { return perSelection.Add(1) })
	m := modeltest.Of(t, twoSteps)
	watched := m.Watch(func(int32) interval.Set { return nil })
	models := []*model.Model{m, watched, m.Within([]int32{1})}
	parallel.Each(30, func(i int) {
		ofTrace(models[i%3].Facts)
		ofSelection(models[i%3])
	})
	testkit.Equal(t, []int64{1, 2}, []int64{perTrace.Load(), perSelection.Load()})
}

func BenchmarkCoverOf(b *testing.B) {
	m := modeltest.Of(b, modeltest.Repeat(30_000, 10, "kernel @2 @5"))
	b.ReportAllocs()
	for b.Loop() {
		m.CoverOf(0, model.Computes)
	}
}
