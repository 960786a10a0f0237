package check

import (
	"strings"
	"testing"

	"github.com/nsysq/nsysq/internal/testkit"
)

func TestPageableCopies(t *testing.T) {
	// 200 kB in 2 ms is 100 MB/s.
	f := raisesIfItMatters(t, pageableCopies, `
		memcpy 0 500 bytes=64000 src=0
		memcpy 1000 2500 bytes=136000 kind=2 src=2 dst=0
		kernel 2500 5000`, 2000, 5000)
	testkit.Equal(t, "Pageable memory slows 2 copies and blocks the CPU: 200.0 kB in 2.0 ms (100.0 MB/s).", f.Evidence)
	// Copies side by side cannot cost more than the run.
	raises(t, pageableCopies, strings.Repeat("memcpy 0 500 bytes=64000 src=0\n", 2), 500, 500)
	spares(t, pageableCopies, map[string]string{
		"just under 64 kB": "memcpy 0 500 bytes=63999 src=0",
		"pinned":           "memcpy 0 500 bytes=64000 src=1",
		"within the host":  "memcpy 0 500 bytes=64000 kind=9 src=0 dst=0",
	})
}
