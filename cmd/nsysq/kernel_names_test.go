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

func TestTheAnswerOfIdleNamesAFunctionWithEnoughSamples(t *testing.T) {
	t.Parallel()
	const gap = "call cudaLaunchKernel -9 -8 id=1\nkernel -8 0 id=1\n" +
		"call cudaLaunchKernel 2000 2001 id=2\nkernel 2001 2002 id=2\n"
	for period, want := range map[int]bool{100: true, 250: false} { // 20 samples in the gap, or 8
		folder := withExport(t, gap+repeated(period, "sample # @5", "sampled # tokenise app"))
		got := strings.Join(strings.Fields(nsysq(t, folder, "idle").stdout), " ")
		testkit.Equal(t, want, strings.Contains(got, "most often in tokenise"))
	}
}

func TestMarksAreDrawn(t *testing.T) {
	t.Parallel()
	folder := withExport(t, "range step 0 1000\nmark saved 500 payload=3\nmark first -100")
	testkit.Equal(t, true, strings.Contains(nsysq(t, folder, "timeline").stdout, "◆saved"))
	succeed(t, folder, "nsysq", "export", "-o", "t.json")
	for _, want := range []string{`{"ph":"i","cat":"mark","name":"saved"`, `"ts":600.000,"s":"t","args":{"payload":3}`} {
		testkit.Equal(t, true, strings.Contains(readFile(t, folder, "t.json"), want))
	}
	succeed(t, folder, "nsysq", "report", "-o", "t.html")
	testkit.Equal(t, true, strings.Contains(readFile(t, folder, "t.html"), `"saved"`))
}
