package meter

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/model/modeltest"
	"github.com/nsysq/nsysq/internal/model/quality"
	"github.com/nsysq/nsysq/internal/testkit"
	"github.com/nsysq/nsysq/trace"
)

func TestAnOutlookEndsAtTheNextLaunchAndAtThatOfAnotherList(t *testing.T) {
	own := &lane{launches: launches{times: []int64{20, 30, 40, 60}}}
	helpers := &lane{launches: launches{times: []int64{5, 50}}}
	for _, lanes := range [][]*lane{{own, helpers}, {helpers, own}} {
		find := newFinder(interval.Span{Start: 10, End: 15})
		for _, l := range lanes {
			find.anyIn(l.times, new(0), l)
		}
		testkit.Equal(t, interval.Span{Start: 10, End: 20}, find.outlook.quiet)
		testkit.Equal(t, interval.Span{Start: 10, End: 50}, find.outlook.solo)
		testkit.Equal(t, true, find.outlook.lane == own)

		lost := []int64{18}
		find.anyIn(lost, new(0), nil)
		testkit.Equal(t, interval.Span{Start: 10, End: 18}, find.outlook.quiet)
		testkit.Equal(t, true, find.outlook.solo.Empty())
	}
}

// inBursts is a program whose threads and GPUs take turns at launching, under ranges that nest and cross.
func inBursts(random *rand.Rand) string {
	const length = 600
	var script strings.Builder
	script.WriteString("thread 2 pt_autograd_0\n")
	thread := 1
	device := 0
	for at := 0; at < length; at += 1 + random.IntN(6) {
		if random.IntN(12) == 0 {
			thread = []int{1, 1, 2, 3}[random.IntN(4)]
			device = random.IntN(4) / 3
		}
		fmt.Fprintf(&script, "call cudaLaunchKernel %d %[1]d id=%d tid=%d\n", at, at+1, thread)
		if lost := random.IntN(40) == 0; !lost {
			start := at + random.IntN(3)
			fmt.Fprintf(&script, "kernel %d %d id=%d device=%d\n", start, start+1+random.IntN(3), at+1, device)
		}
	}
	for range 250 {
		start := random.IntN(length)
		end := start + random.IntN(2+random.IntN(20))
		fmt.Fprintf(&script, "range r%d %d %d tid=%d\n", random.IntN(3), start, end, 1+random.IntN(3))
	}
	return script.String()
}

// visited is the part of a usage that depends on launches.
type visited struct{ Ops, Sum, Lent, Reach, Lost, Busy, Span int64 }

func visitedOf(u *Usage) visited {
	return visited{u.Ops, u.Sum(), u.Lent, u.Reach, u.Lost, u.Busy, u.Span}
}

// visitEachLaunch measures some instances the plain way. It leaves out Lent, which in a row depends on which
// instance came first.
func visitEachLaunch(m *model.Model, instances []trace.Range) (v visited) {
	openAt := func(r trace.Range, time int64) bool { return r.Start <= time && time < r.End }
	owns := func(r trace.Range, at model.Point) bool {
		lent := m.Scope == model.Auto && m.Lender(at.Thread) == r.Thread()
		return openAt(r, at.Time) && (m.Scope == model.Process || r.Thread() == at.Thread || lent)
	}
	for _, call := range quality.SelectedLosses(m).Lost {
		at := model.Point{Time: m.Trace.Calls[call].Start, Thread: m.Trace.Calls[call].Thread}
		if slices.ContainsFunc(instances, func(r trace.Range) bool { return owns(r, at) }) {
			v.Lost++
		}
	}
	for gpu := range int32(len(m.Trace.GPUs)) {
		var owned []interval.Span
		projections := model.Filled(len(instances), interval.Nothing)
		for _, op := range m.OpsOn(gpu) {
			at := m.Launch(int(op))
			ran := model.OpSpan(&m.Trace.Ops[op])
			if slices.ContainsFunc(instances, func(r trace.Range) bool { return openAt(r, at.Time) }) {
				v.Reach += ran.Len()
			}
			if slices.ContainsFunc(instances, func(r trace.Range) bool { return owns(r, at) }) {
				v.Ops++
				v.Sum += ran.Len()
				owned = append(owned, ran)
			}
			for i, r := range instances {
				if owns(r, at) {
					projections[i] = projections[i].Hull(ran)
				}
			}
		}
		v.Busy += interval.Union(owned).Len()
		v.Span += interval.Union(slices.DeleteFunc(projections, interval.Span.Empty)).Len()
	}
	return v
}

func TestNoShortCutChangesAnInstanceOrARow(t *testing.T) {
	random := rand.New(rand.NewPCG(19, 1))
	for round := range 12 {
		m := modeltest.With(t, model.Options{Scope: model.Scopes[round%len(model.Scopes)]}, inBursts(random))
		w := New(m)
		byName := make([][]trace.Range, len(m.Names))
		for i, r := range m.Ranges.Slice() {
			want := visitEachLaunch(m, []trace.Range{r})
			for _, op := range w.Ops(i) {
				if m.Scope == model.Auto && m.Launch(int(op)).Thread != r.Thread() {
					want.Lent += model.OpSpan(&m.Trace.Ops[op]).Len()
				}
			}
			in := w.Instance(i)
			testkit.Equal(t, want, visitedOf(&in.Usage))
			if len(in.Projections) == 1 {
				testkit.Equal(t, want.Busy, in.MostBusy)
			}
			byName[m.NameID(r)] = append(byName[m.NameID(r)], r)
		}
		for name, row := range ByName(m) {
			row.Lent = 0
			testkit.Equal(t, visitEachLaunch(m, byName[name]), visitedOf(&row))
		}
	}
}
