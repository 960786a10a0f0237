package idle

import (
	"cmp"
	"maps"
	"slices"
	"sort"
	"strings"

	"github.com/nsysq/nsysq/internal/analysis/sample"
	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/symbol"
	"github.com/nsysq/nsysq/trace"
)

// The names that stand for no function.
const (
	// NotSampled takes the host time that has far too few samples: the thread was mostly not running, or not watched.
	NotSampled = "[not sampled]"
	noFrame    = "[operating system]"
)

// Code is what a thread ran. Its Callers go outwards, with " < " between them.
type Code struct{ Name, Module, Callers string }

// Function is the samples that found launching threads in some code while a GPU was idle because of Host.
type Function struct {
	Code
	Samples int64
	// Idle is an estimate, in nanoseconds.
	Idle float64
}

// threadSamples are those of one thread, in order.
type threadSamples struct {
	samples []trace.Sample
	// spacing is the usual time between two while the thread runs.
	spacing float64
}

var samplesByThread = model.PerTrace(func(f *model.Facts) []threadSamples {
	threads := make([]threadSamples, len(f.Trace.Threads))
	for _, s := range f.Trace.Samples {
		threads[s.Thread].samples = append(threads[s.Thread].samples, s)
	}
	for i := range threads {
		threads[i].spacing = usualSpacing(threads[i].samples)
	}
	return threads
})

// usualSpacing is a mean, since the spacing follows the CPU's clock speed. It leaves out the pauses in which the thread
// did not run, and is 0 for fewer than two samples.
func usualSpacing(samples []trace.Sample) float64 {
	const pause = 10 // times the median
	var spacings []int64
	for i := 1; i < len(samples); i++ {
		spacings = append(spacings, samples[i].Time-samples[i-1].Time)
	}
	if len(spacings) == 0 {
		return 0
	}
	longest := pause * sample.Of(spacings).Median()
	return sample.Of(slices.DeleteFunc(spacings, func(s int64) bool { return float64(s) > longest })).Mean()
}

// sampler counts the samples in one GPU's host time.
type sampler struct {
	trace   *trace.Trace
	threads []threadSamples
	seen    map[int32]*hostTime // by thread
}

// hostTime is that of one thread, and the samples in it.
type hostTime struct {
	length  int64
	byStack map[int32]int64
}

func newSampler(f *model.Facts) *sampler {
	return &sampler{f.Trace, samplesByThread(f), map[int32]*hostTime{}}
}

func (s *sampler) add(thread int32, host interval.Set) {
	own := s.seen[thread]
	if own == nil {
		own = &hostTime{byStack: map[int32]int64{}}
		s.seen[thread] = own
	}
	samples := s.threads[thread].samples
	for _, span := range host {
		own.length += span.Len()
		i := sort.Search(len(samples), func(i int) bool { return samples[i].Time >= span.Start })
		for ; i < len(samples) && samples[i].Time < span.End; i++ {
			own.byStack[samples[i].Stack]++
		}
	}
}

// functions divides each thread's host time equally among its samples. But if 5 samples that come every 2 ms lie in
// 100 ms, they stand for 10 ms, and the other 90 are NotSampled.
func (s *sampler) functions(callers int) []Function {
	var all []Function
	for _, thread := range slices.Sorted(maps.Keys(s.seen)) {
		host := float64(s.seen[thread].length)
		var count int64
		byCode := map[Code]int64{}
		for stack, samples := range s.seen[thread].byStack {
			byCode[codeOf(s.trace.Stacks[stack], callers)] += samples
			count += samples
		}
		sampled := host
		if covered := float64(count) * s.threads[thread].spacing; covered < host/2 {
			sampled = covered
			all = append(all, Function{Code: Code{Name: NotSampled}, Idle: host - sampled})
		}
		for code, samples := range byCode {
			all = append(all, Function{code, samples, sampled * float64(samples) / float64(count)})
		}
	}
	return MergeFunctions(all)
}

// codeOf names a stack by its innermost frame. Callers with one name in a row count once, as in a recursion.
func codeOf(stack []trace.Frame, callers int) Code {
	if len(stack) == 0 {
		return Code{Name: noFrame}
	}
	names := []string{symbol.Function(stack[0])}
	for i := 1; i < len(stack) && len(names) <= callers; i++ {
		if name := symbol.Function(stack[i]); name != names[len(names)-1] {
			names = append(names, name)
		}
	}
	return Code{Name: names[0], Module: symbol.Module(stack[0]), Callers: strings.Join(names[1:], " < ")}
}

// MergeFunctions adds up those with the same code, and puts the most samples first.
func MergeFunctions(functions []Function) []Function {
	var merged []Function
	indexOf := map[Code]int{}
	for _, f := range functions {
		if _, known := indexOf[f.Code]; !known {
			indexOf[f.Code] = len(merged)
			merged = append(merged, Function{Code: f.Code})
		}
		merged[indexOf[f.Code]].Samples += f.Samples
		merged[indexOf[f.Code]].Idle += f.Idle
	}
	slices.SortFunc(merged, func(a, b Function) int {
		return cmp.Or(
			cmp.Compare(b.Samples, a.Samples),
			cmp.Compare(a.Name, b.Name),
			cmp.Compare(a.Module, b.Module),
			cmp.Compare(a.Callers, b.Callers),
		)
	})
	return merged
}
