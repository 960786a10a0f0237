package trace

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"sync"
)

// pool numbers distinct keys for many goroutines. The numbers depend on their timing,
// so every pool is renumbered before a Trace is handed out.
type pool[K comparable] struct {
	lock sync.Mutex
	ids  map[K]int32
	keys []K
}

func (p *pool[K]) id(key K) int32 {
	p.lock.Lock()
	defer p.lock.Unlock()
	id, ok := p.ids[key]
	if !ok {
		if p.ids == nil {
			p.ids = map[K]int32{}
		}
		if id = int32(len(p.keys)); len(p.keys) == cap(p.keys) {
			p.keys = slices.Grow(p.keys, len(p.keys)) // append's small steps would copy millions of names many times
		}
		p.ids[key], p.keys = id, append(p.keys, key)
	}
	return id
}

// sorted returns the keys in order, and each id's place among them.
func (p *pool[K]) sorted(compare func(a, b K) int) (keys []K, place []int32) {
	keys, place = slices.SortedFunc(slices.Values(p.keys), compare), make([]int32, len(p.keys))
	for i, key := range keys {
		place[p.ids[key]] = int32(i)
	}
	return keys, place
}

// cache spares one goroutine the pool's lock and map for keys that it met lately.
type cache[K comparable] struct {
	pool    *pool[K]
	entries [1 << cacheBits]struct {
		key    K
		id     int32
		filled bool
	}
}

const cacheBits = 10

func newCache[K comparable](p *pool[K]) *cache[K] { return &cache[K]{pool: p} }

func (c *cache[K]) id(key K, hash int64) int32 {
	e := &c.entries[uint64(hash)*0x9e3779b97f4a7c15>>(64-cacheBits)]
	if !e.filled || e.key != key {
		e.key, e.id, e.filled = key, c.pool.id(key), true
	}
	return e.id
}

// textCache is a cache for the labels that are plain text, which most of an export's rows look up.
// It hashes only a name's ends and middle, and keeps two names per hash.
type textCache struct {
	pool    *pool[rawLabel]
	entries [1 << textCacheBits][2]struct {
		text string
		id   int32 // 1 more than the pool's
	}
}

const textCacheBits = 12

func (c *textCache) id(text []byte) int32 {
	hash := uint64(len(text))
	if last := len(text) - 8; last >= 0 {
		word := binary.LittleEndian.Uint64
		hash += word(text) + bits.RotateLeft64(word(text[last/2:]), 19) + bits.RotateLeft64(word(text[last:]), 37)
		hash ^= hash >> 31
	} else {
		for _, b := range text {
			hash = hash<<8 | uint64(b)
		}
	}
	pair := &c.entries[hash*0x9e3779b97f4a7c15>>(64-textCacheBits)]
	for i := range pair {
		if pair[i].text == string(text) && pair[i].id != 0 {
			return pair[i].id - 1
		}
	}
	pair[1], pair[0].text = pair[0], string(text)
	pair[0].id = c.pool.id(rawLabel{textID: noString, text: pair[0].text}) + 1
	return pair[0].id - 1
}
