package trace

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"sync"
)

// pool numbers distinct keys for many goroutines. The numbers depend on their timing,
// so every pool is renumbered before a Trace is handed out; see numbering.
type pool[K comparable] struct {
	lock sync.Mutex
	ids  map[K]int32
	keys []K // by id
}

func (p *pool[K]) id(key K) int32 {
	p.lock.Lock()
	defer p.lock.Unlock()
	if id, known := p.ids[key]; known {
		return id
	}
	if p.ids == nil {
		p.ids = map[K]int32{}
	}
	if len(p.keys) == cap(p.keys) {
		p.keys = slices.Grow(p.keys, len(p.keys)) // append's small steps would copy millions of names many times
	}
	id := int32(len(p.keys))
	p.ids[key] = id
	p.keys = append(p.keys, key)
	return id
}

// sorted returns the keys in order, and each id's place among them.
func (p *pool[K]) sorted(compare func(a, b K) int) (keys []K, place []int32) {
	keys = slices.SortedFunc(slices.Values(p.keys), compare)
	place = make([]int32, len(keys))
	for i, key := range keys {
		place[p.ids[key]] = int32(i)
	}
	return keys, place
}

// bucket spreads hashes, however poor, over 1 << size places.
func bucket(hash uint64, size int) uint64 {
	const goldenRatio = 0x9e3779b97f4a7c15 // times 2^64: multiplying by it stirs all bits into the top ones
	return hash * goldenRatio >> (64 - size)
}

const cacheBits = 10

// cache spares one goroutine the pool's lock and map for keys that it met lately.
type cache[K comparable] struct {
	pool    *pool[K]
	entries [1 << cacheBits]cacheEntry[K]
}

type cacheEntry[K comparable] struct {
	key    K
	id     int32
	filled bool
}

func newCache[K comparable](p *pool[K]) *cache[K] { return &cache[K]{pool: p} }

// id is the pool's id for a key. The hash affects only the speed, and an integer key can be its own.
func (c *cache[K]) id(key K, hash int64) int32 {
	entry := &c.entries[bucket(uint64(hash), cacheBits)]
	if !entry.filled || entry.key != key {
		*entry = cacheEntry[K]{key: key, id: c.pool.id(key), filled: true}
	}
	return entry.id
}

const textCacheBits = 12

// textCache is a cache for the labels that are plain text, which most of an export's rows look up.
// It makes no string of a name that it knows, and keeps the two latest names per hash.
type textCache struct {
	pool    *pool[rawLabel]
	entries [1 << textCacheBits][2]cacheEntry[string]
}

func (c *textCache) id(text []byte) int32 {
	pair := &c.entries[bucket(hashText(text), textCacheBits)]
	for i := range pair {
		if pair[i].key == string(text) && pair[i].filled {
			return pair[i].id
		}
	}
	name := string(text)
	pair[1] = pair[0]
	pair[0] = cacheEntry[string]{key: name, id: c.pool.id(plainLabel(name)), filled: true}
	return pair[0].id
}

// hashText looks only at a name's ends and middle, so that a long name costs no more than a short one.
func hashText(text []byte) uint64 {
	const wordSize = 8
	hash := uint64(len(text))
	if len(text) < wordSize {
		for _, b := range text {
			hash = hash<<8 | uint64(b)
		}
		return hash
	}
	last := len(text) - wordSize
	hash += binary.LittleEndian.Uint64(text)
	hash += bits.RotateLeft64(binary.LittleEndian.Uint64(text[last/2:]), 19)
	hash += bits.RotateLeft64(binary.LittleEndian.Uint64(text[last:]), 37)
	return hash ^ hash>>31
}
