package interval

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// universe bounds the times of the random tests, so that a set can be kept one nanosecond at a time.
const universe = 200

// ticks is the slow and plain form of a set: whether each nanosecond is in it.
type ticks [universe]bool

func ticksOf(spans ...Span) (in ticks) {
	for _, s := range spans {
		for t := s.Start; t < s.End; t++ {
			in[t] = true
		}
	}
	return in
}

func (a ticks) and(b ticks) ticks {
	for t := range a {
		a[t] = a[t] && b[t]
	}
	return a
}

func (a ticks) not() ticks {
	for t := range a {
		a[t] = !a[t]
	}
	return a
}

func (a ticks) count() (n int64) {
	for _, in := range a {
		if in {
			n++
		}
	}
	return n
}

func (a ticks) set() (set Set) {
	for t := range int64(universe) {
		if !a[t] {
			continue
		}
		if t == 0 || !a[t-1] {
			set = append(set, Span{Start: t})
		}
		set[len(set)-1].End = t + 1
	}
	return set
}

// randomSpan may be empty.
func randomSpan(r *rand.Rand, longest int64) Span {
	start := r.Int64N(universe - longest)
	return Span{start, start + r.Int64N(longest+1)}
}

func randomSpans(r *rand.Rand) []Span {
	spans := make([]Span, r.IntN(40))
	for i := range spans {
		spans[i] = randomSpan(r, 12)
	}
	return spans
}

// forSeeds runs a property until it fails.
func forSeeds(t *testing.T, property func(r *rand.Rand)) {
	t.Helper()
	for seed := range uint64(300) {
		property(rand.New(rand.NewPCG(seed, 1)))
		if t.Failed() {
			t.Fatalf("with seed %d", seed)
		}
	}
}

func expectSet(t *testing.T, what string, got Set, want ticks) {
	t.Helper()
	if !slices.Equal(got, want.set()) {
		t.Errorf("%s is %v, want %v", what, got, want.set())
	}
}

func TestSpanArithmetic(t *testing.T) {
	s := Span{10, 20}
	for _, c := range []struct {
		what      string
		got, want Span
	}{
		{"Clip", s.Clip(Span{15, 30}), Span{15, 20}},
		{"Clip to Always", s.Clip(Always), s},
		{"Hull", s.Hull(Span{25, 30}), Span{10, 30}},
		{"Hull with Nothing", s.Hull(Nothing), s},
	} {
		if c.got != c.want {
			t.Errorf("%s is %v, want %v", c.what, c.got, c.want)
		}
	}
	if apart := s.Clip(Span{25, 30}); !apart.Empty() || apart.Len() != 0 {
		t.Errorf("spans that are apart share %v", apart)
	}
}

func TestUnionAgreesWithTicks(t *testing.T) {
	forSeeds(t, func(r *rand.Rand) {
		spans := randomSpans(r)
		want := ticksOf(spans...)
		set := Union(spans)
		expectSet(t, "the union", set, want)
		if set.Len() != want.count() {
			t.Errorf("%v has length %d, want %d", set, set.Len(), want.count())
		}
		for time, in := range want {
			if set.Contains(int64(time)) != in {
				t.Errorf("%v is wrong about containing %d", set, time)
			}
		}
	})
}

func TestSetOperationsAgreeWithTicks(t *testing.T) {
	forSeeds(t, func(r *rand.Rand) {
		a := ticksOf(randomSpans(r)...)
		b := ticksOf(randomSpans(r)...)
		left := a.set()
		right := b.set()
		expectSet(t, "Merge", Merge(left, right), a.not().and(b.not()).not())
		expectSet(t, "Intersect", left.Intersect(right), a.and(b))

		expectSet(t, "Minus", left.Minus(right), a.and(b.not()))

		cursor := r.IntN(len(right) + 1)
		rest, removed := left.Subtract(right, &cursor, nil)
		expectSet(t, "Subtract", rest, a.and(b.not()))
		if want := a.and(b).count(); removed != want {
			t.Errorf("Subtract removed %d, want %d", removed, want)
		}
		expectSet(t, "the left operand", left, a)
		expectSet(t, "the right operand", right, b)
	})
}

// comb is n spans of 6 ns, one every 10 ns.
func comb(n int, offset int64) (set Set) {
	for i := range int64(n) {
		set = append(set, Span{10*i + offset, 10*i + offset + 6})
	}
	return set
}

func BenchmarkSubtract(b *testing.B) {
	set := comb(10_000, 0)
	other := comb(10_000, 3)
	var rest Set
	for b.Loop() {
		rest, _ = set.Subtract(other, new(int), rest[:0])
	}
}
