package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nsysq/nsysq/internal/testkit"
)

func TestPeopleGetDistinctNamesAndProgramsShortOnes(t *testing.T) {
	t.Parallel()
	script := repeated(10_000, launch, "kernel @10 @20 id=# name=map<Mul>", "kernel @5000 @5020 name=map<Add>")
	folder := withExport(t, script)
	for _, command := range []string{"kernels", "summary --table kernels", "idle", "compare t.sqlite --by kernel"} {
		for format, want := range map[string]bool{"table": true, "markdown": true, "csv": false} {
			got := nsysq(t, folder, strings.Fields(command+" t.sqlite --format "+format)...)
			testkit.Equal(t, 0, got.code)
			if strings.Contains(got.stdout, "Mul") != want && (want || !strings.Contains(got.stdout, "full_name")) {
				t.Errorf("%s as %s:\n%s", command, format, got.stdout)
			}
		}
	}
}

func TestAPapersNumberKeepsItsShortName(t *testing.T) {
	t.Parallel()
	folder := withExport(t, "kernel 0 10 name=map<Add>\nkernel 10 40 name=map<Mul>")
	manifest := `version = 1
		[captures]
		run = "t.sqlite"
		[[number]]
		name = "mapTime"
		command = "kernels"
		captures = ["run"]
		column = "total_ns"
		where = { name = "map" }`
	testkit.Must(t, os.WriteFile(filepath.Join(folder, "paper.toml"), []byte(manifest), 0o666))
	succeed(t, folder, "nsysq", "paper", "paper.toml")
	found, err := filepath.Glob(filepath.Join(folder, "*", "numbers.tex"))
	testkit.Must(t, err)
	testkit.Equal(t, true, strings.Contains(readFile(t, found[0]), `40.0\,`))
}
