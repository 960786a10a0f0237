package huge

import (
	"runtime/debug"
	"testing"
)

// BenchmarkFirstTouch fills 100 MB that the process does not yet have. Each run needs a process of its own, since
// the request for huge pages outlasts the slice: choose one with -bench FirstTouch/huge or FirstTouch/plain.
func BenchmarkFirstTouch(b *testing.B) {
	const size, page = 100 << 20, 4096
	plain := func(length, capacity int) []byte { return make([]byte, length, capacity) }
	for name, allocate := range map[string]func(length, capacity int) []byte{"plain": plain, "huge": Make[byte]} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				debug.FreeOSMemory()
				memory := allocate(size, size)
				for at := 0; at < size; at += page {
					memory[at] = 1
				}
			}
		})
	}
}
