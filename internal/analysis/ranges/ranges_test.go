package ranges

import (
	"fmt"
	"reflect"
	"regexp"
	"testing"

	"github.com/nsysq/nsysq/internal/model/modeltest"
	"github.com/nsysq/nsysq/internal/testkit"
	"github.com/nsysq/nsysq/trace"
)

const us = modeltest.Micro

// In step, the GPU runs 20-50, 45-60 (a copy), another thread's 62-65, and 70-72. The thread waits from 55 to 80.
var script = `range step 0 100
	range forward 5 15
	range step 200 210
	range load 201 209
	call cudaStreamSynchronize 55 80
	kernel 300 301 id=999` +
	modeltest.Launch(10, "kernel 20 50") +
	modeltest.Launch(16, "memcpy 45 60 bytes=500") +
	modeltest.Launch(17, "kernel 62 65", "tid=2") +
	modeltest.Launch(18, "memset 70 72")

func TestByName(t *testing.T) {
	rows, report := ByName(modeltest.Of(t, script), Filter{})
	step := Range{Label: trace.Label{Name: "step"}, Count: 2, Wall: 110 * us, Work: &Work{
		Ops: 3, MemcpyBytes: 500,
		Kernel: 30 * us, Memcpy: 15 * us, Memset: 2 * us,
		Self: 17 * us, OtherThreads: 3 * us,
		// From 20 to 72: its own 20-60 and 70-72, the other's 3, and nothing for 2 + 5.
		Busy: 42 * us, Span: 52 * us, SpanOther: 3 * us, SpanIdle: 7 * us,
		// An op runs for 45, of which 5 + 3 + 2 lie in the wait of 25.
		Overlap: 35 * us, GPUOnly: 10 * us, Stalled: 15 * us, CPUOnly: 50 * us,
	}}
	// Its memset ends the gap from 65 to 70. The gap before that waits for the other thread.
	step.CausedIdle = 5 * us
	testkit.Equal(t, step, rows[0])
	testkit.Equal(t, "[step forward load]", fmt.Sprint(rows))
	testkit.Equal(t, 0.5, rows[0].Work.TransferRatio())
	totals := &Totals{Ops: 5, OpTime: 51 * us, Attributed: 47 * us, OutsideRanges: 3 * us, NoLaunch: 1 * us}
	testkit.Equal(t, totals, report.Totals)
}

func TestWithoutOpsWorkIsUnknown(t *testing.T) {
	rows, report := ByName(modeltest.Of(t, "range r 0 5"), Filter{})
	testkit.Equal(t, []Range{{Label: trace.Label{Name: "r"}, Count: 1, Wall: 5 * us}}, rows)
	testkit.Equal(t, nil, report.Totals)
}

func TestTreeKeepsMatchesAndWhatIsAboveThem(t *testing.T) {
	m := modeltest.Of(t, script+"range other 400 500")
	for pattern, want := range map[string][]string{
		"":     {"step -1 0", "forward 0 1", "load 0 1", "other -1 0"},
		"load": {"step -1 0", "load 0 1"},
	} {
		nodes, _ := Tree(m, Filter{Name: regexp.MustCompile(pattern)})
		var got []string
		for _, n := range nodes {
			got = append(got, fmt.Sprint(n.Name, " ", n.Parent, n.Depth))
		}
		testkit.Equal(t, want, got)
	}
}

func TestEachMeasuresTheInstancesThatMatch(t *testing.T) {
	m := modeltest.Of(t, script)
	all, _ := Each(m, Filter{Name: regexp.MustCompile("step|load")})
	testkit.Equal(t, 3, all.Len())
	first := all.At(0)
	second := all.At(1)
	got := []int64{first.Work.Self, second.Start, second.Wall, second.Work.Ops}
	testkit.Equal(t, []int64{17 * us, 200 * us, 10 * us, 0}, got)

	none, _ := Each(m, Filter{Domain: new("elsewhere")})
	testkit.Equal(t, 0, none.Len())
}

// numbered is a struct of integers that holds 1, 2, 3 and so on, times a factor.
func numbered[T any](factor int64) *T {
	filled := new(T)
	fields := reflect.ValueOf(filled).Elem()
	for i := range fields.NumField() {
		fields.Field(i).SetInt(factor * int64(i+1))
	}
	return filled
}

func TestAddingForgetsNoField(t *testing.T) {
	sum := Range{Count: 1, Unclosed: 2, Wall: 3, Work: numbered[Work](1)}
	sum.Add(&Range{Count: 10, Unclosed: 20, Wall: 30, Work: numbered[Work](10)})
	testkit.Equal(t, Range{Count: 11, Unclosed: 22, Wall: 33, Work: numbered[Work](11)}, sum)
	testkit.Equal(t, numbered[Totals](11), numbered[Totals](1).Plus(numbered[Totals](10)))

	sum.Add(&Range{})
	testkit.Equal(t, nil, sum.Work)
}
