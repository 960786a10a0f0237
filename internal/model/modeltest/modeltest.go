// Package modeltest makes models of fixtures scripts, for the tests of the analyses.
package modeltest

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/nsysq/nsysq/fixtures"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/session/prepare"
	"github.com/nsysq/nsysq/internal/testkit"
	"github.com/nsysq/nsysq/trace"
)

// Micro is a microsecond, the unit of a script's times.
const Micro = 1000

const allParts = trace.OpDetails | trace.OSCalls | trace.MPICalls | trace.Stalls | trace.Allocations |
	trace.Backtraces | trace.Marks | trace.Annotations | trace.Samples | trace.Directives | trace.GraphNodes |
	trace.Dependencies

// Of is the model of a script with all its parts, after some SQL has edited its export.
func Of(t testing.TB, script string, edits ...string) *model.Model {
	t.Helper()
	return With(t, model.Options{}, script, edits...)
}

// With is Of under some options.
func With(t testing.TB, options model.Options, script string, edits ...string) *model.Model {
	t.Helper()
	path := testkit.Export(t, script)
	if len(edits) > 0 {
		testkit.Edit(t, path, edits...)
	}
	return read(t, path, allParts, options)
}

// OfTraining is the model of a generated training run, without the optional parts.
func OfTraining(t testing.TB, training fixtures.Training) *model.Model {
	t.Helper()
	path := filepath.Join(t.TempDir(), "training.sqlite")
	testkit.Must(t, training.Write(path))
	return read(t, path, 0, model.Options{})
}

func read(t testing.TB, path string, parts trace.Parts, options model.Options) *model.Model {
	t.Helper()
	loaded, err := trace.Read(t.Context(), path, trace.Options{Parts: parts})
	testkit.Must(t, err)
	m, err := prepare.Model(loaded, prepare.Options{Options: options})
	testkit.Must(t, err)
	return m
}

var relativeTime = regexp.MustCompile(`@\d+`)

// Repeat writes a body several times, a period apart. In it, @N is N µs into the round, and # its number from 1.
func Repeat(times, period int, body string) string {
	var script strings.Builder
	for round := range times {
		lines := relativeTime.ReplaceAllStringFunc(body, func(time string) string {
			offset, _ := strconv.Atoi(time[1:])
			return fmt.Sprint(period*round + offset)
		})
		fmt.Fprintln(&script, strings.ReplaceAll(lines, "#", fmt.Sprint(round+1)))
	}
	return script.String()
}

// Launch is the lines of a call that takes 1 µs from a time, and of its op. Their id comes from that time.
// The op is a kind with its times and options, such as "kernel 10 20 stream=2". Where is for both lines.
func Launch(at int, op string, where ...string) string {
	call := "cudaLaunchKernel"
	if strings.HasPrefix(op, "mem") {
		call = "cudaMemcpyAsync"
	}
	both := fmt.Sprintf("id=%d %s", at+1, strings.Join(where, " "))
	return fmt.Sprintf("\ncall %s %d %d %s\n%s %s\n", call, at, at+1, both, op, both)
}

// Named is the index of a range's name.
func Named(t testing.TB, m *model.Model, name string) int32 {
	t.Helper()
	index, err := m.Find(name)
	testkit.Must(t, err)
	return index
}
