package input

import (
	"fmt"
	"math"
	"os"
	"syscall"
)

// MemoryLeft is how many more bytes `ulimit -v` allows. Go cannot recover from running out, so callers refuse first.
func MemoryLeft() int64 {
	var limit syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_AS, &limit) != nil || limit.Cur > math.MaxInt64 {
		return math.MaxInt64
	}
	var pages int64
	if status, err := os.ReadFile("/proc/self/statm"); err == nil {
		_, _ = fmt.Sscan(string(status), &pages) // 0 only makes the estimate generous
	}
	return int64(limit.Cur) - pages*int64(os.Getpagesize())
}
