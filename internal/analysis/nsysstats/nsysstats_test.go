package nsysstats

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/nsysq/nsysq/internal/analysis/sample"
	"github.com/nsysq/nsysq/internal/base/order"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/model/modeltest"
	"github.com/nsysq/nsysq/internal/symbol"
	"github.com/nsysq/nsysq/trace"
)

const us = modeltest.Micro

func expect[T any](t *testing.T, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmp.Transformer("values", sample.Sample.Values)); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

func micros(values ...int64) sample.Sample {
	for i := range values {
		values[i] *= us
	}
	return sample.Of(values)
}

func TestCallsLoseOnlyAVersionOfFourDigits(t *testing.T) {
	m := modeltest.Of(t, `
		call cudaMalloc_v3020 0 10
		call cudaMalloc 20 50
		call cudaFree_v10000 25 30
		os read 0 99`)
	expect(t, []Sum{
		{Key: Key{Name: "cudaMalloc"}, Sample: micros(10, 30), All: 45 * us},
		{Key: Key{Name: "cudaFree_v10000"}, Sample: micros(5), All: 45 * us},
	}, Calls(m, m.Trace.Calls))
}

func TestOpsGoByFullNameAndOverlapCountsTwice(t *testing.T) {
	m := modeltest.Of(t, `
		kernel 0 10 name=add<int>
		kernel 0 20 name=add<int> grid=2
		kernel 5 35 name=add<float>
		memcpy 40 50 bytes=700
		memcpy 50 60 bytes=-1`)
	expect(t, []Sum{
		{Key: Key{Name: "add<float>(float *)", Category: Kernel}, Sample: micros(30), All: 60 * us},
		{Key: Key{Name: "add<int>(float *)", Category: Kernel}, Sample: micros(10, 20), All: 60 * us},
	}, Ops(m, OpOptions{Naming: symbol.Full, Kinds: []trace.OpKind{trace.Kernel}}))
	expect(t, []Sum{
		{Key: Key{Name: "[CUDA memcpy Host-to-Device]", Category: Memory}, Sample: sample.Of([]int64{700}), All: 700},
	}, Ops(m, OpOptions{Sizes: true, Naming: symbol.Full, Kinds: []trace.OpKind{trace.Memcpy, trace.Memset}}))
}

func TestRangesGoByDomainNameAndStyle(t *testing.T) {
	m := modeltest.Of(t, `
		domain 1 lib
		range a 0 100
		range a 10 30
		range a 0 50 type=60
		range a 0 7 domain=1`)
	expect(t, []Sum{
		{Key: Key{Name: ":a", Style: "PushPop"}, Sample: micros(100, 20), All: 177 * us},
		{Key: Key{Name: ":a", Style: "StartEnd"}, Sample: micros(50), All: 177 * us},
		{Key: Key{Name: "lib:a", Style: "PushPop"}, Sample: micros(7), All: 177 * us},
	}, Ranges(m, ""))
}

// The first step launches kernels of 10 and 20, the second inside "inner". The next step launches one of 5, at its
// very start, and the third none: that launch is another thread's, and the last comes as it ends.
const nested = `
	range step 0 50
	range inner 20 40
	range step 50 90
	range step 90 99
	range moved 0 99 type=60 endtid=2
	call cudaLaunchKernel 1 2 id=1
	kernel 100 110 id=1
	call cudaLaunchKernel 21 22 id=2
	kernel 120 140 id=2 grid=2
	call cudaLaunchKernel 50 51 id=3
	kernel 150 155 id=3
	call cudaLaunchKernel 91 92 id=4 tid=2
	kernel 160 161 id=4
	call cudaLaunchKernel 99 100 id=5
	kernel 170 171 id=5`

func TestRangeKernels(t *testing.T) {
	key := func(name string) Key { return Key{Name: name, Style: "PushPop", Kernel: "work(float *)"} }
	expect(t, []Sum{
		{Key: key(":step"), Sample: micros(10, 20, 5), All: 55 * us, Instances: 2},
		{Key: key(":inner"), Sample: micros(20), All: 55 * us, Instances: 1},
	}, RangeKernels(modeltest.Of(t, nested), symbol.Full))
}

func TestProjections(t *testing.T) {
	key := func(name string) Key { return Key{Name: name, Style: "PushPop"} }
	expect(t, []Sum{
		// The first step's kernels span 100 to 140.
		{Key: key(":step"), Sample: micros(40, 5), All: 65 * us, RangeTime: 90 * us, Ops: 3, Children: 1},
		{Key: key(":inner"), Sample: micros(20), All: 65 * us, RangeTime: 20 * us, Ops: 1, Levels: 1},
	}, Projections(modeltest.Of(t, nested)))
}

func TestNestingStaysInOneThreadAndDomain(t *testing.T) {
	m := modeltest.Of(t, `
		domain 1 lib
		range outer 0 100
		range middle 10 50
		range startEnd 15 45 type=60
		range otherDomain 16 44 domain=1
		range otherThread 17 43 tid=2
		range inner 20 50
		range crossing 30 60
		range instant 100 100`)
	none := Nesting{Parent: model.None}
	expect(t, []Nesting{
		{Parent: model.None, Children: 2},
		{Parent: 0, Level: 1, Children: 1},
		none, none, none,
		{Parent: 1, Level: 2},
		{Parent: 0, Level: 1},
		none,
	}, Nest(m))
}

func TestEqualTotalsGoByName(t *testing.T) {
	m := modeltest.Of(t, "range d 0 5\nrange b 10 11\nrange c 20 25\nrange a 30 31\nrange e 40 49")
	var names []string
	for _, row := range Ranges(m, "") {
		names = append(names, row.Name)
	}
	expect(t, []string{":e", ":c", ":d", ":a", ":b"}, names)
}

// BenchmarkLargestFirst has names as PyTorch makes them, and a few hundred of each total.
func BenchmarkLargestFirst(b *testing.B) {
	rows := make([]Sum, 1_000_000)
	for i := range rows {
		rows[i].Name = fmt.Sprint("aten::empty, op_id = ", i*7919%len(rows))
		rows[i].Sum = int64(i * 31 % 2500)
	}
	b.Run("in two steps", func(b *testing.B) {
		for b.Loop() {
			largestFirst(rows)
		}
	})
	b.Run("at once", func(b *testing.B) {
		for b.Loop() {
			ranked := make([]*Sum, len(rows))
			for i := range rows {
				ranked[i] = &rows[i]
			}
			order.Stable(ranked, func(a, b **Sum) bool {
				return (*a).Sum > (*b).Sum || (*a).Sum == (*b).Sum && (*a).Name < (*b).Name
			})
		}
	})
}
