package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/nsysq/nsysq/internal/command"
	"github.com/nsysq/nsysq/internal/testkit"
)

func TestPrintCutsNamesAndNoOtherText(t *testing.T) {
	t.Parallel()
	long := strings.Repeat("abcdefghij", 6)
	folder := filepath.Dir(testkit.Export(t, strings.ReplaceAll(`thread 1 LONG
range LONG 0 9000
call cudaLaunchKernelLONG 1 2 id=1
kernel 3 4 id=1 name=LONG
os LONG 10 2000
call cudaLaunchKernelLONG 3000 3001 id=2
call cudaDeviceSynchronize 3002 6000
kernel 3002 6000 id=2 name=LONG`, "LONG", long)))
	questions := [][]string{
		{"ranges", "--tree"}, {"kernels", "--by", "range"}, {"kernels", "--each"}, {"calls"}, {"calls", "--os"},
		{"idle"}, {"idle", "--table", "cpu_waits"}, {"idle", "--table", "threads"}, {"timeline"},
		{"sql", "SELECT * FROM ops"}, {"sql", "SELECT * FROM gaps"},
	}
	for _, report := range command.Find("stats").Tables {
		if !strings.Contains(report.Name, "_mem_") {
			questions = append(questions, []string{"stats", "--report", report.Name})
		}
	}
	for _, question := range questions {
		for _, format := range []string{"csv", "latex", "typst"} {
			got := succeed(t, folder, "nsysq", append(question, "--columns", "all", "--format", format)...)
			if whole := strings.Contains(got, long); whole != (format == "csv") {
				t.Errorf("%q as %s: a whole name is there: %v", question, format, whole)
			}
		}
	}
	for _, question := range [][]string{{"methods", "--fact", "seed=" + long}, {"sql", "SELECT '" + long + "' AS remark"}} {
		got := succeed(t, folder, "nsysq", append(question, "--format", "typst")...)
		if !strings.Contains(got, `"`+long+`"`) {
			t.Errorf("%q cuts the user's text: %s", question, got)
		}
	}
}
