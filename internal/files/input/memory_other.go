//go:build !linux

package input

import "math"

// MemoryLeft is how many more bytes the process may use. Only Linux enforces such a limit.
func MemoryLeft() int64 { return math.MaxInt64 }
