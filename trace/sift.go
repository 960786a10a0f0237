package trace

import (
	"slices"
	"sync"
)

// This file has the means to go through events without room for them all.

// gather is sift if a window is being loaded, and else collect.
func gather[T any](l *loader, s *source, newDecoder func() decoder[T], newSieve func() func(*T) bool) ([]T, error) {
	if l.window != nil {
		return sift(l, s, newDecoder, newSieve)
	}
	return collect(l, s, newDecoder)
}

// sift is collect for the few events that a sieve keeps. Each goroutine has a sieve of its own, which meets its
// rows in their order.
func sift[T any](l *loader, s *source, newDecoder func() decoder[T], newSieve func() func(*T) bool) ([]T, error) {
	kept := make([][]T, len(s.parts))
	err := decodeEach(l, s, l.advance, newDecoder, func() func(int, *T) {
		keeps := newSieve()
		return func(part int, event *T) {
			if keeps(event) && l.admits(1) {
				kept[part] = append(kept[part], *event)
			}
		}
	})
	if err != nil {
		return nil, err
	}
	if !l.admits(0) {
		return nil, l.tooManyEvents()
	}
	return slices.Concat(kept...), nil
}

// scan shows every event to a visitor of its goroutine, and keeps none. The progress counts only the last pass.
func scan[T any](l *loader, s *source, newDecoder func() decoder[T], newVisitor func() func(*T)) error {
	return decodeEach(l, s, func(int64) {}, newDecoder, func() func(int, *T) {
		visit := newVisitor()
		return func(_ int, event *T) { visit(event) }
	})
}

// decodeEach gives each goroutine a decoder and a visitor. An event is valid only during its visit.
func decodeEach[T any](
	l *loader, s *source, advance func(bytes int64),
	newDecoder func() decoder[T], newVisitor func() func(part int, event *T),
) error {
	return s.shareParts(l.ctx, advance, func() partWorker {
		read := s.newReader()
		decoder := newDecoder()
		visit := newVisitor()
		event := new(T)
		return func(part int) error {
			return read(part, func(r row) {
				if decoder.decode(r, event) {
					visit(part, event)
				}
			})
		}
	})
}

// shares gives each goroutine a value of its own, to be merged when all have ended.
type shares[T any] struct {
	lock sync.Mutex
	all  []*T
}

func (s *shares[T]) add(initial T) *T {
	s.lock.Lock()
	defer s.lock.Unlock()
	// The padding keeps two goroutines' values off one cache line.
	own := &struct {
		value T
		_     [128]byte
	}{value: initial}
	s.all = append(s.all, &own.value)
	return &own.value
}

// firstOfEach returns a function that is true the first time that it gets a pair of provisional ids.
func firstOfEach() func(a, b int32) bool {
	seen := map[int64]bool{}
	return func(a, b int32) bool {
		pair := int64(a)<<32 | int64(b)
		if seen[pair] {
			return false
		}
		seen[pair] = true
		return true
	}
}

// idSet is a set of correlation ids. They come in long runs, so it has a bit for each, in pages of neighbours.
type idSet map[launchKey]*idPage

type idPage [1 << idPageBits / 64]uint64

const idPageBits = 10

func placeOf(key launchKey) (page launchKey, word int64, bit uint64) {
	inPage := key.correlation & (1<<idPageBits - 1)
	return launchKey{key.process, key.correlation >> idPageBits}, inPage / 64, 1 << (inPage % 64)
}

func (s idSet) add(key launchKey) {
	at, word, bit := placeOf(key)
	page := s[at]
	if page == nil {
		page = new(idPage)
		s[at] = page
	}
	page[word] |= bit
}

func (s idSet) has(key launchKey) bool {
	at, word, bit := placeOf(key)
	page := s[at]
	return page != nil && page[word]&bit != 0
}

// merge takes over the other's pages.
func (s idSet) merge(other idSet) {
	for at, theirs := range other {
		if ours := s[at]; ours != nil {
			for word := range theirs {
				theirs[word] |= ours[word]
			}
		}
		s[at] = theirs
	}
}
