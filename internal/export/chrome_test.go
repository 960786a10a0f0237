package export

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/testkit"
	"github.com/nsysq/nsysq/trace"
)

type chromeEvent struct {
	Ph, Cat, Name string
	TID           int
	TS, Dur       float64
	Args          struct {
		Early int64 `json:"starts_before_launch_ns"`
	}
}

func chromeEvents(t *testing.T, lines ...string) []chromeEvent {
	t.Helper()
	export, err := trace.Open(testkit.Export(t, strings.Join(lines, "\n")))
	testkit.Must(t, err)
	defer export.Close()
	loaded, err := export.Load(t.Context(), trace.Options{Parts: ChromeParts})
	testkit.Must(t, err)
	m, err := model.New(loaded, model.Options{}, model.Hints{})
	testkit.Must(t, err)
	var written bytes.Buffer
	testkit.Must(t, Chrome(&written, m))
	var file struct{ TraceEvents []chromeEvent }
	testkit.Must(t, json.Unmarshal(written.Bytes(), &file))
	return file.TraceEvents
}

func TestNoArrowRunsBackwards(t *testing.T) {
	var got []string
	for _, e := range chromeEvents(t,
		"call cudaLaunchKernel 0 2 id=1", "kernel 5 8 id=1",
		"call cudaLaunchKernel 20 22 id=2", "kernel 17 25 id=2",
		"call cudaMemcpyAsync 40 42 id=3", "memcpy 36 40 id=3 bytes=8",
	) {
		switch e.Cat {
		case "kernel", "memcpy":
			got = append(got, fmt.Sprintf("op %g+%g early %d", e.TS, e.Dur, e.Args.Early))
		case "launch":
			got = append(got, fmt.Sprint(e.Ph, " ", e.TS))
		}
	}
	want := []string{"op 5+3 early 0", "s 0", "f 5", "op 17+8 early 3000", "s 20", "f 20", "op 36+4 early 4000"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestDeepRangesContinueOnFurtherLanes(t *testing.T) {
	const depth = 1200
	lines := []string{"call cudaLaunchKernel 2000 2001 id=1", "kernel 2002 2003 id=1", "range after 5000 5001"}
	for i := range depth {
		lines = append(lines, fmt.Sprintf("range deep %d %d", i, 4000-i))
	}
	perLane := map[string]map[int]int{"range": {}, "projection": {}}
	var rangeTime float64
	for _, e := range chromeEvents(t, lines...) {
		if perLane[e.Cat] != nil {
			perLane[e.Cat][e.TID]++
		}
		if e.Cat == "range" {
			rangeTime += e.Dur
		}
	}
	// The range after the nest is back on the first lane.
	for category, want := range map[string][]int{"range": {200, 500, 501}, "projection": {200, 500, 500}} {
		if got := slices.Sorted(maps.Values(perLane[category])); !slices.Equal(got, want) {
			t.Errorf("the lanes of %ss hold %v slices, want %v", category, got, want)
		}
	}
	if want := float64(1 + depth*4000 - depth*(depth-1)); rangeTime != want {
		t.Errorf("the ranges last %g, want %g", rangeTime, want)
	}
}

func TestTheCriticalPathHasATrack(t *testing.T) {
	var got []string
	for _, e := range chromeEvents(t, "call cudaLaunchKernel 0 5 id=1", "kernel 7 20 id=1", "kernel 8 12 id=1 stream=8") {
		if strings.HasPrefix(e.Name, "path: ") {
			got = append(got, fmt.Sprint(e.Name, " from ", e.TS))
		}
	}
	testkit.Equal(t, []string{"path: launch from 0", "path: latency from 5", "path: kernel from 7"}, got)
}
