package nsysstats

import (
	"fmt"
	"slices"
	"strings"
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

func inOrder(sums *Sums) (rows []Sum) {
	for place := range sums.Len() {
		rows = append(rows, sums.At(place))
	}
	return rows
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
	}, inOrder(Calls(m, m.Trace.Calls)))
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
	}, inOrder(Ops(m, OpOptions{Naming: symbol.Full, Kinds: []trace.OpKind{trace.Kernel}})))
	expect(t, []Sum{
		{Key: Key{Name: "[CUDA memcpy Host-to-Device]", Category: Memory}, Sample: sample.Of([]int64{700}), All: 700},
	}, inOrder(Ops(m, OpOptions{Sizes: true, Naming: symbol.Full, Kinds: []trace.OpKind{trace.Memcpy, trace.Memset}})))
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
	}, inOrder(Ranges(m, "")))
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
	}, inOrder(RangeKernels(modeltest.Of(t, nested), symbol.Full)))
}

func TestProjections(t *testing.T) {
	key := func(name string) Key { return Key{Name: name, Style: "PushPop"} }
	expect(t, []Sum{
		// The first step's kernels span 100 to 140.
		{
			Key: key(":step"), Sample: micros(40, 5), All: 65 * us,
			ProjectionTotals: ProjectionTotals{RangeTime: 90 * us, Ops: 3, Children: 1},
		},
		{
			Key: key(":inner"), Sample: micros(20), All: 65 * us,
			ProjectionTotals: ProjectionTotals{RangeTime: 20 * us, Ops: 1, Levels: 1},
		},
	}, inOrder(Projections(modeltest.Of(t, nested))))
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
	for _, row := range inOrder(Ranges(m, "")) {
		names = append(names, row.Name)
	}
	expect(t, []string{":e", ":c", ":d", ":a", ":b"}, names)
}

// distinctNames has one range for each name. The names are as PyTorch makes them, and many ranges are equally long.
func distinctNames(t testing.TB, count, lengths int) *model.Model {
	m := modeltest.Of(t, "range r 0 1")
	m.Names = make([]trace.Label, count)
	ranges := slices.Repeat(m.Ranges.Slice(), count)
	for i := range ranges {
		m.Names[i].Name = fmt.Sprint("aten::empty, op_id = ", i*7919%count)
		ranges[i].Label = int32(i)
		ranges[i].End = int64(i * 31 % lengths)
	}
	m.Ranges = trace.NewRangeList(ranges)
	return m
}

// plainSums is Ranges for those, done in the obvious way.
func plainSums(m *model.Model) []Sum {
	sums := make([]Sum, m.Ranges.Len())
	var all int64
	for i, r := range m.Ranges.Slice() {
		sums[i] = Sum{Key: Key{Name: RangeName(m.Names[r.Label]), Style: PushPop}, Sample: sample.Of([]int64{r.End})}
		all += r.End
	}
	for i := range sums {
		sums[i].All = all
	}
	order.ByKey(sums, func(s *Sum) *Sum { return s }, func(a, b **Sum) bool {
		return (*a).Sum > (*b).Sum || (*a).Sum == (*b).Sum && (*a).Name < (*b).Name
	})
	return sums
}

func TestSeveralBatchesAgreeWithAPlainSort(t *testing.T) {
	m := distinctNames(t, 2*batchRows+5, 7)
	m.Names[batchRows].Domain = "NCCL"
	want := plainSums(m)
	sums := Ranges(m, "")
	expect(t, want, inOrder(sums))
	for _, place := range []int{batchRows + 1, 3, 4, 5, 0, 2 * batchRows, 1} {
		expect(t, want[place], sums.At(place))
	}
}

func TestRangeNamesCompareAsTheyAreWritten(t *testing.T) {
	var labels []trace.Label
	for _, domain := range []string{"", "a", "a!", "a:", "a:c", "ab"} {
		for _, name := range []string{"", "b", "c:a", "d"} {
			labels = append(labels, trace.Label{Domain: domain, Name: name})
		}
	}
	for _, a := range labels {
		for _, b := range labels {
			expect(t, strings.Compare(RangeName(a), RangeName(b)), compareRangeNames(a, b))
		}
	}
}

func BenchmarkDistinctNames(b *testing.B) {
	m := distinctNames(b, 2_000_000, 2500)
	b.Run("in batches", func(b *testing.B) {
		for b.Loop() {
			sums := Ranges(m, "")
			for place := range sums.Len() {
				sums.At(place)
			}
		}
	})
	b.Run("plainly", func(b *testing.B) {
		for b.Loop() {
			plainSums(m)
		}
	})
}
