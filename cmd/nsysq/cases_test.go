package main

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/nsysq/nsysq/internal/testkit"
)

var word = regexp.MustCompile(`"[^"]*"|\S+`)

func wordsOf(line string) (words []string) {
	for _, w := range word.FindAllString(line, -1) {
		words = append(words, strings.Trim(w, `"`))
	}
	return words
}

func holds(row map[string]any, pairs []string) bool {
	for _, pair := range pairs {
		column, want, _ := strings.Cut(pair, "=")
		value, ok := row[column]
		if ns, timed := row[column+"_ns"]; timed && (!ok || strings.Trim(want, "0123456789") == "") {
			if value, ok = ns, true; want != "null" && want != "0" {
				want += "000"
			}
		}
		if !ok || strings.Replace(fmt.Sprint(value), "<nil>", "null", 1) != want {
			return false
		}
	}
	return true
}

func TestCases(t *testing.T) {
	for _, text := range strings.Split(readFile(t, "testdata/cases.txt")+"\n"+readFile(t, "testdata/more_cases.txt"), "\ncase ")[1:] {
		title, body, _ := strings.Cut(text, "\n")
		name, _, _ := strings.Cut(title, ":")
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			script, checks, _ := strings.Cut(body, "\nrun ")
			runCase(t, testkit.Export(t, script), strings.Split("run "+checks, "\n"))
		})
	}
}

func runCase(t *testing.T, path string, checks []string) {
	var last outcome
	var got reply
	for i, line := range checks {
		words := append(wordsOf(line), "")
		warned := slices.ContainsFunc(got.Warnings, func(w struct{ Code string }) bool { return len(words) > 1 && w.Code == words[1] })
		var ok bool
		switch words = words[:max(len(words)-1, 1)]; words[0] {
		case "run":
			last, got = execute(t, in(filepath.Dir(path), "nsysq", slices.Concat(words[1:2], []string{path, "--format=json"}, words[2:])...)), reply{}
			if last.code == 0 {
				got = decode[reply](t, last.stdout)
			}
			ok = last.code == 0 || strings.HasPrefix(checks[i+1], "exits")
		case "expect":
			colon := slices.Index(words, ":")
			rows := slices.DeleteFunc(slices.Clone(got.Tables[words[1]]), func(row map[string]any) bool { return !holds(row, words[2:colon]) })
			ok = len(rows) == 1 && holds(rows[0], words[colon+1:])
		case "rows":
			ok = fmt.Sprint(len(got.Tables[words[1]])) == words[2]
		case "warns", "omits":
			ok = warned == (words[0] == "warns")
		case "quiet":
			ok = len(got.Warnings) == 0
		case "exits":
			ok = fmt.Sprint(last.code) == words[1]
		case "says":
			ok = strings.Contains(last.stderr, strings.TrimPrefix(line, "says "))
		default:
			ok = words[0] == "" || words[0] == "#"
		}
		if !ok {
			t.Errorf("%s\n%s%s", line, last.stderr, last.stdout)
		}
	}
}

func TestRealExports(t *testing.T) {
	folder := testkit.RealExports(t)
	for name, checks := range map[string]string{
		"torch-train": `run steps --range Forward --skip 5
expect summary metric=busy : n=10 median_ns=64532487 ci_low_ns=64443204 ci_high_ns=64577548
run sql "SELECT count(*) AS n FROM ops"
expect result : n=18814`,
		"memory-windows": "run memory\nexpect peaks kind=device : peak_bytes=20000000",
		"callchains":     "run lines\nexpect lines location=saxpy : kernel_ns=88573480\nexpect lines location=main : memcpy_ns=284699600",
		"fsdp-before":    "run ranks\nexpect ranks pid=145 : exposed_comm_ns=8229100\nexpect ranks pid=144 : exposed_comm_ns=17172652",
		"torch-no-nvtx":  "run check\nrows findings 0",
	} {
		runCase(t, filepath.Join(folder, name+".sqlite"), strings.Split(checks, "\n"))
	}
}
