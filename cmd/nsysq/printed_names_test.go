package main

import (
	"strings"
	"testing"

	"github.com/nsysq/nsysq/internal/command"
)

var longText = strings.Repeat("abcdefghij", 6)

// withLongNames is a new folder with an export in which everything has longText in its name.
func withLongNames(t *testing.T) string {
	return withExport(t, strings.ReplaceAll(`thread 1 LONG
range LONG 0 9000
range LONG 0 9000 type=60
call cudaLaunchKernelLONG 1 2 id=1
kernel 3 4 id=1 name=LONG
os LONG 10 2000
call cudaLaunchKernelLONG 3000 3001 id=2
call cudaDeviceSynchronize 3002 6000
kernel 3002 6000 id=2 name=LONG`, "LONG", longText))
}

func TestPrintCutsNames(t *testing.T) {
	t.Parallel()
	folder := withLongNames(t)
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
			if whole := strings.Contains(got, longText); whole != (format == "csv") {
				t.Errorf("%q as %s: a whole name is there: %v", question, format, whole)
			}
		}
	}
}

func TestPrintCutsNoOtherText(t *testing.T) {
	t.Parallel()
	folder := withLongNames(t)
	for _, question := range [][]string{
		{"methods", "--fact", "seed=" + longText},
		{"sql", "SELECT '" + longText + "' AS remark"},
	} {
		got := succeed(t, folder, "nsysq", append(question, "--format", "typst")...)
		if !strings.Contains(got, `"`+longText+`"`) {
			t.Errorf("%q cuts the user's text: %s", question, got)
		}
	}
}
