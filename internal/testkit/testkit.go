// Package testkit has what the tests of several packages share.
package testkit

import (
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
