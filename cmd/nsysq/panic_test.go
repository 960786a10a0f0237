package main

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nsysq/nsysq/internal/base/order"
	"github.com/nsysq/nsysq/internal/base/parallel"
	"github.com/nsysq/nsysq/internal/command"
	"github.com/nsysq/nsysq/internal/files/scratch"
	"github.com/nsysq/nsysq/internal/session"
	"github.com/nsysq/nsysq/internal/table"
	"github.com/nsysq/nsysq/trace"
)

// faults panic on each kind of goroutine that nsysq starts.
var faults = map[string]func(){
	"export":   func() { panic("boom") },
	"parallel": func() { parallel.Each(4, func(int) { panic("boom") }) },
	"sort":     func() { order.Stable(make([]byte, 1<<19), func(_, _ *byte) bool { panic("boom") }) },
	"scan": func() {
		options := trace.Options{Fold: func([]byte) []byte { panic("boom") }}
		_, _ = trace.Read(context.Background(), "demo.sqlite", options)
	},
}

// runWithFault is the program with a calls command that makes a temporary folder and then panics.
func runWithFault(fault func()) int {
	compute := func(*session.Capture) (bool, error) {
		_, err := scratch.Dir()
		if err == nil {
			fault()
		}
		return false, err
	}
	command.Find("calls").Declare = func(*command.Flags) command.Runner {
		return func(s *session.Session, names []string) (*table.Result, error) {
			batch := session.Batch{KeepGoing: true, Memory: 1000}
			_, err := session.ForEach(s, names, session.Work[bool]{Batch: batch, Compute: compute})
			return nil, err
		}
	}
	return run([]string{"calls", "a.sqlite", "b.sqlite", "c.sqlite"})
}

func TestPanicOnAnyGoroutineEndsWithOneLine(t *testing.T) {
	if name := os.Getenv("NSYSQ_TEST_FAULT"); name != "" {
		os.Exit(runWithFault(faults[name]))
	}
	t.Parallel()
	folder := withDemo(t)
	for _, name := range []string{"a.sqlite", "b.sqlite", "c.sqlite"} {
		writeFile(t, readFile(t, folder, "demo.sqlite"), folder, name)
	}
	for name := range faults {
		temporary := t.TempDir()
		cmd := in(folder, os.Args[0], "-test.run=^"+t.Name()+"$")
		cmd.Env = append(cmd.Env, "NSYSQ_TEST_FAULT="+name, "TMPDIR="+temporary)
		got := execute(t, cmd)
		left, _ := filepath.Glob(filepath.Join(temporary, "nsysq-*"))
		oneLine := strings.HasPrefix(got.stderr, "nsysq: internal error: boom;") && strings.Count(got.stderr, "\n") == 1
		if got.code != 1 || !oneLine || len(left) > 0 {
			t.Errorf("%s: %+v, leaving %v", name, got, left)
		}
	}
}
