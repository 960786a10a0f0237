package trace

import (
	"encoding/binary"
	"hash/maphash"
	"math/bits"
	"slices"
	"sync"

	"github.com/nsysq/nsysq/internal/base/huge"
)

// pool numbers distinct keys for many goroutines. The numbers depend on their timing,
// so every pool is renumbered before a Trace is handed out; see numbering.
//
// It has a hash table of its own because unfolded names come in millions. A map would hold each key a second time,
// hash it under the lock and again whenever it grows, and be scanned by the garbage collector.
type pool[K comparable] struct {
	lock sync.Mutex
	keys []K // by id
	// slots is at most half full, and its length a power of two. A key lies in the first free one from its hash on.
	slots []slot
	// mostKeys is an upper bound, for a pool that may well reach it. It is 0 for any other.
	mostKeys int
}

// slot is free if its number is 0. Otherwise that is an id plus 1.
type slot struct {
	hash   uint32
	number int32
}

var poolSeed = maphash.MakeSeed()

func hashOf[K comparable](key K) uint32 { return uint32(maphash.Comparable(poolSeed, key)) }

func (p *pool[K]) id(key K) int32 {
	hash := hashOf(key)
	p.lock.Lock()
	defer p.lock.Unlock()
	return p.idWithLock(key, hash)
}

// poolBatch is the most keys that ids takes.
const poolBatch = 256

// ids is id for several keys. In a pool of millions, each key's slot takes a wait for memory, and so does a lock that
// another core held last. Here the lock is taken once, and a first loop fetches all the slots at the same time.
func (p *pool[K]) ids(keys []K, into *[poolBatch]int32) {
	var hashes [poolBatch]uint32
	for i, key := range keys {
		hashes[i] = hashOf(key)
	}
	p.lock.Lock()
	defer p.lock.Unlock()
	if len(p.slots) > 0 {
		mask := uint32(len(p.slots) - 1)
		for i := range keys {
			into[i] = p.slots[hashes[i]&mask].number // only to fetch it
		}
	}
	for i, key := range keys {
		into[i] = p.idWithLock(key, hashes[i])
	}
}

func (p *pool[K]) idWithLock(key K, hash uint32) int32 {
	if 2*len(p.keys) >= len(p.slots) {
		p.grow()
	}
	s := p.slotFor(key, hash)
	if s.number == 0 {
		p.keys = append(p.keys, key)
		*s = slot{hash: hash, number: int32(len(p.keys))}
	}
	return s.number - 1
}

// key is that with an id.
func (p *pool[K]) key(id int32) K { return p.snapshot()[id] }

// snapshot has the keys so far, by id. It may be read while goroutines use the pool.
func (p *pool[K]) snapshot() []K {
	p.lock.Lock()
	defer p.lock.Unlock()
	return p.keys
}

// find is for a pool that no goroutine is adding to.
func (p *pool[K]) find(key K) (id int32, known bool) {
	if len(p.slots) == 0 {
		return 0, false
	}
	s := p.slotFor(key, hashOf(key))
	return s.number - 1, s.number != 0
}

// slotFor is the key's own slot, or the free one that it would get.
func (p *pool[K]) slotFor(key K, hash uint32) *slot {
	mask := uint32(len(p.slots) - 1)
	for at := hash & mask; ; at = (at + 1) & mask {
		if s := &p.slots[at]; s.number == 0 || s.hash == hash && p.keys[s.number-1] == key {
			return s
		}
	}
}

// grow doubles the slots, and makes room for as many keys as they take.
func (p *pool[K]) grow() {
	const leastSlots = 16
	old := p.slots
	size := max(2*len(old), leastSlots)
	p.slots = huge.Make[slot](size, size)
	mask := uint32(len(p.slots) - 1)
	for _, s := range old {
		if s.number == 0 {
			continue
		}
		at := s.hash & mask
		for p.slots[at].number != 0 {
			at = (at + 1) & mask
		}
		p.slots[at] = s
	}
	p.growKeys(len(p.slots) / 2)
}

// manyKeys is more names than a program has, unless it numbers them.
const manyKeys = 1 << 16

// growKeys makes all the room at once if there are many keys. Each doubling would touch new memory, and leave the old.
func (p *pool[K]) growKeys(room int) {
	if room > manyKeys && p.mostKeys > len(p.keys) {
		room = p.mostKeys
	}
	if room > cap(p.keys) {
		p.keys = append(huge.Make[K](0, room), p.keys...)
	}
}

// sorted returns the keys in order, and each id's place among them.
func (p *pool[K]) sorted(compare func(a, b K) int) (keys []K, place []int32) {
	keys = slices.SortedFunc(slices.Values(p.keys), compare)
	place = make([]int32, len(keys))
	for i, key := range keys {
		id, _ := p.find(key)
		place[id] = int32(i)
	}
	return keys, place
}

// bucket spreads hashes, however poor, over 1 << size places.
func bucket(hash uint64, size int) uint64 {
	const goldenRatio = 0x9e3779b97f4a7c15 // times 2^64: multiplying by it stirs all bits into the top ones
	return hash * goldenRatio >> (64 - size)
}

// cacheBits leaves few clashes among the some hundred stems of ranges that are in use at a time.
const cacheBits = 12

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
