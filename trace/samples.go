package trace

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/nsysq/nsysq/internal/base/order"
)

// Sample is an instant at which the profiler looked at what a running thread did.
type Sample struct {
	Time   int64
	Thread int32
	// Stack is an index in Stacks. Those lack the frames in the operating system's kernel, and so may be empty.
	// An unresolved frame has no Function.
	Stack int32
}

const (
	sampleID = iota
	sampleTime
	sampleThread
	sampleCycles
)

var sampleColumns = []column{
	sampleID:     {name: "id"},
	sampleTime:   {name: "start"},
	sampleThread: {name: "globalTid"},
	sampleCycles: {name: "cpuCycles", optional: true},
}

const (
	frameInKernel = frameUnresolved + 1 + iota
	frameSpecial
)

var sampledFrameColumns = append(slices.Clone(frameColumns),
	column{name: "kernelMode", optional: true},
	column{name: "specialEntry", optional: true},
)

type rawSample struct {
	id, time int64
	thread   int32
	// ofCycles is not set in a row that the scheduler caused, and not the passing of time.
	ofCycles bool
}

// sampleFamily is the samples of the CPU. It is read after the families that bring threads.
type sampleFamily struct {
	sampleSource, frameSource *source

	samples []rawSample
	frames  []rawFrame
}

func (*sampleFamily) part() Parts { return Samples }

func (f *sampleFamily) plan(l *loader) (err error) {
	f.sampleSource, err = l.plan("COMPOSITE_EVENTS", sampleColumns)
	if err != nil {
		return err
	}
	f.frameSource, err = l.plan("SAMPLING_CALLCHAINS", sampledFrameColumns)
	return err
}

func (f *sampleFamily) read(l *loader) (err error) {
	if f.frameSource.maxRows() == 0 { // a sample without a stack says nothing
		return nil
	}
	f.samples, err = collect(l, f.sampleSource, stateless(func(r row, s *rawSample) bool {
		thread, known := l.threads.find(r[sampleThread].Int)
		*s = rawSample{id: r[sampleID].Int, time: r[sampleTime].Int, thread: thread, ofCycles: r[sampleCycles].Int != 0}
		return known && sane(s.time)
	}))
	if err != nil {
		return err
	}
	if slices.ContainsFunc(f.samples, func(s rawSample) bool { return s.ofCycles }) {
		f.samples = slices.DeleteFunc(f.samples, func(s rawSample) bool { return !s.ofCycles })
	}
	return f.readFrames(l)
}

func (f *sampleFamily) readFrames(l *loader) (err error) {
	wanted := idSet{}
	for _, s := range f.samples {
		if l.window == nil || l.window.touches(s.time, s.time) {
			wanted.add(chainKey(s.id))
		}
	}
	var seen shares[idSet]
	newDecoder := func() decoder[rawFrame] {
		chains := *seen.add(idSet{})
		return decoderFunc[rawFrame](func(r row, frame *rawFrame) bool {
			decodeFrame(r, frame)
			if frame.unresolved { // its symbol is an address, and there are as many of those as samples
				frame.symbol = noString
			}
			chains.add(chainKey(frame.chain))
			isHidden := r[frameInKernel].Int != 0 || r[frameSpecial].Int != 0
			return !isHidden && wanted.has(chainKey(frame.chain))
		})
	}
	keepAll := func(*rawFrame) bool { return true }
	f.frames, err = gather(l, f.frameSource, newDecoder, func() func(*rawFrame) bool { return keepAll })

	// A sample whose frames are all hidden was in the operating system. One that has none says nothing.
	hasStack := idSet{}
	for _, chains := range seen.all {
		hasStack.merge(*chains)
	}
	f.samples = slices.DeleteFunc(f.samples, func(s rawSample) bool { return !hasStack.has(chainKey(s.id)) })
	for _, frame := range f.frames {
		l.strings.want(frame.symbol)
		l.strings.want(frame.module)
	}
	return err
}

// chainKey lets an idSet hold the ids of call chains, which belong to no process.
func chainKey(id int64) launchKey { return launchKey{correlation: id} }

func (f *sampleFamily) finish(l *loader, ids *numbering) {
	t := l.trace
	order.Stable(f.frames, innermostFirst)
	order.Stable(f.samples, func(a, b *rawSample) bool { return a.time < b.time })
	stackOf := map[string]int32{}
	var key []byte
	for _, s := range f.samples {
		frames := f.framesOf(s.id)
		key = key[:0]
		for _, frame := range frames {
			key = binary.AppendVarint(binary.AppendVarint(key, frame.symbol), frame.module)
		}
		stack, known := stackOf[string(key)]
		if !known {
			stack = int32(len(t.Stacks))
			stackOf[string(key)] = stack
			t.Stacks = append(t.Stacks, resolveSampled(frames, &l.strings))
		}
		t.Samples = append(t.Samples, Sample{Time: s.time, Thread: ids.threads[s.thread], Stack: stack})
	}
}

func (f *sampleFamily) framesOf(id int64) []rawFrame {
	first, _ := slices.BinarySearchFunc(f.frames, id, func(frame rawFrame, id int64) int {
		return cmp.Compare(frame.chain, id)
	})
	end := first
	for end < len(f.frames) && f.frames[end].chain == id {
		end++
	}
	return f.frames[first:end]
}

func resolveSampled(frames []rawFrame, strings *stringTable) []Frame {
	stack := make([]Frame, len(frames))
	for i, raw := range frames {
		function := strings.textOr(raw.symbol, "")
		stack[i] = Frame{Function: function, Module: strings.textOr(raw.module, ""), Unresolved: function == ""}
	}
	return stack
}

func (*sampleFamily) check(t *Trace) error {
	return checkEach("Samples", len(t.Samples), func(i int) error {
		sample := &t.Samples[i]
		switch {
		case outside(sample.Stack, len(t.Stacks)):
			return badIndex("Stack", sample.Stack, "Stacks", len(t.Stacks))
		case i > 0 && sample.Time < t.Samples[i-1].Time:
			return errOutOfOrder
		}
		return cmp.Or(t.checkOnThread(sample.Thread), checkSpan(sample.Time, sample.Time))
	})
}
