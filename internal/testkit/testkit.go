// Package testkit has what the tests of several packages share.
package testkit

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/nsysq/nsysq/fixtures"
	"github.com/nsysq/nsysq/internal/base/sqlite"
)

// Must fails the test on an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Export writes a fixtures script into a new folder.
func Export(t testing.TB, script string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "t.sqlite")
	Must(t, fixtures.Write(path, script))
	return path
}

// Edit runs SQL on a database, as another tool would.
func Edit(t testing.TB, path string, statements ...string) {
	t.Helper()
	db, err := sqlite.Create(path)
	Must(t, err)
	db.SetMaxOpenConns(1)
	for _, statement := range statements {
		_, err := db.Exec(statement)
		Must(t, err)
	}
	Must(t, db.Close())
}

// Root is the repository's folder.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..")
}

// RealExports is the folder of real exports beside the repository. The test is skipped without it.
func RealExports(t testing.TB) string {
	t.Helper()
	folder := filepath.Join(Root(), "..", "shared", "traces")
	if _, err := os.Stat(folder); err != nil {
		t.Skip("no real exports in ../shared/traces")
	}
	return folder
}

// Tangled is the lines of a random trace within 1,000 µs, in which ranges cross, streams overlap,
// clocks disagree and records are missing. No two ranges have the same start and end.
func Tangled(seed uint64) (lines []string) {
	r := rand.New(rand.NewPCG(seed, 1))
	add := func(format string, args ...any) { lines = append(lines, fmt.Sprintf(format, args...)) }
	span := func(longest int) (int, int) {
		start := r.IntN(800)
		return start, start + r.IntN(min(longest, 1000-start))
	}
	where := func() string { return fmt.Sprintf("pid=%d tid=%d", 1+r.IntN(8)/7, max(r.IntN(6)-2, 1)) }
	add("thread 2 pt_autograd_0")
	seen := map[[2]int]bool{}
	for range r.IntN(40) {
		if start, end := span([]int{10, 100, 1000}[r.IntN(3)]); !seen[[2]int{start, end}] {
			seen[[2]int{start, end}] = true
			add("range %c %d %d %s type=%d", 'a'+r.IntN(5), start, end, where(), 59+r.IntN(2))
		}
	}
	names := []string{"cudaLaunchKernel", "cudaLaunchKernel", "cudaLaunchKernel", "cudaMemcpy", "cudaStreamSynchronize", "cudaMalloc"}
	longestOp, devices := []int{2, 4, 40}[r.IntN(3)], 1+r.IntN(2)
	for id := range 1 + r.IntN([]int{30, 600}[r.IntN(2)]) {
		start, end := span([]int{3, 3, 3, 150}[r.IntN(4)])
		place, name := where(), names[r.IntN(len(names))]
		if r.IntN(30) > 0 {
			add("call %s %d %d id=%d %s", name, start, end, id+1, place)
		}
		if begin := min(max(start+r.IntN(30)-3, 0), 950); r.IntN(20) > 0 && (name == "cudaLaunchKernel" || name == "cudaMemcpy") {
			kind := map[string]string{"cudaLaunchKernel": "kernel", "cudaMemcpy": "memcpy"}[name]
			add("%s %d %d id=%d %s device=%d", kind, begin, begin+1+r.IntN(longestOp), id+1, place, r.IntN(devices))
		}
	}
	for range r.IntN(10) {
		start, end := span(60)
		add("%s %d %d %s", []string{"os read", "overhead", "module"}[r.IntN(3)], start, end, where())
		add("sched %d %s %s", r.IntN(1000), []string{"in", "out"}[r.IntN(2)], where())
	}
	return lines
}

// Program finds a program that a test needs. The test is skipped without it, except where CI requires it.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil && os.Getenv("NSYSQ_REQUIRE_TOOLS") == "" {
		t.Skipf("%s is not installed", name)
	}
	Must(t, err)
	return path
}
