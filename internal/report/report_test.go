package report

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/nsysq/nsysq/fixtures"
	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/model/modeltest"
	"github.com/nsysq/nsysq/internal/session"
	"github.com/nsysq/nsysq/internal/symbol"
	"github.com/nsysq/nsysq/internal/table"
	"github.com/nsysq/nsysq/internal/testkit"
)

const us = modeltest.Micro

func build(t *testing.T, paths ...string) *Page {
	s := &session.Session{Context: t.Context(), Settings: session.Defaults}
	page, err := Build(s, paths, Options{MinGap: 10 * us, Naming: symbol.Distinct})
	testkit.Must(t, err)
	return page
}

func sectionOf(c *run, id string) *section {
	return c.Sections[slices.IndexFunc(c.Sections, func(s *section) bool { return s.ID == id })]
}

// twoSteps begins at 1 ms. Each step of 100 µs has a copy of 10 and a kernel of 30, and ends with a gap.
var twoSteps = modeltest.Repeat(2, 100, `range step @1000 @1020
	call cudaMemcpyAsync @1001 @1002 id=1#
	memcpy @1010 @1020 id=1#
	call cudaLaunchKernel @1003 @1004 id=2#
	kernel @1020 @1050 id=2#`)

func TestTheOverviewAddsTheGPUsTimeUp(t *testing.T) {
	page := build(t, testkit.Export(t, twoSteps))
	testkit.Equal(t, []card{
		{Title: "GPU busy", Value: "80.0 µs", Detail: "57.1% of 140.0 µs"},
		{Title: "GPU idle", Value: "60.0 µs", Detail: "42.9% of 140.0 µs"},
		{Title: "Kernels", Value: "60.0 µs", Detail: "42.9% of 140.0 µs"},
		{Title: "Copies", Value: "20.0 µs", Detail: "14.3% of 140.0 µs"},
	}, sectionOf(page.Runs[0], "overview").Cards)
}

func TestRowsJumpToTheirTime(t *testing.T) {
	c := build(t, testkit.Export(t, twoSteps)).Runs[0]
	gaps := sectionOf(c, "idle").Tables[1]
	testkit.Equal(t, &jump{Start: 1050 * us, End: 1110 * us, PID: new(int64(1)), ID: new(int64(0))}, gaps.Rows[0].Jump)
	// A step lasts until its work has ended.
	steps := sectionOf(c, "steps").Tables[1]
	testkit.Equal(t, &jump{Start: 1100 * us, End: 1150 * us, PID: new(int64(1)), ID: new(int64(1))}, steps.Rows[1].Jump)
}

func TestTheTimelineHasEveryEventOfASmallCapture(t *testing.T) {
	p := build(t, testkit.Export(t, twoSteps)).Runs[0].Timeline
	finest := p.Layers[len(p.Layers)-1]
	kernels := slices.IndexFunc(p.Lanes, func(l lane) bool { return l.Class == "kernel" })
	text := func(words string) int64 { return int64(slices.Index(p.Texts, words)) }
	// Starts count from the one before, and the kernels are launches 1 and 3.
	name := text("work")
	testkit.Equal(t, []int64{20 * us, 30 * us, name, 1, 100 * us, 30 * us, name, 3}, finest.Tracks[kernels].Slices)
	// The first step is open for 20 µs. Its ops 0 and 1 start after 10, and run for 40.
	testkit.Equal(t, details{1000 * us, 20 * us, absent, absent, 40 * us, 10 * us, 40 * us, 0, 2}, finest.Ranges[0])
	testkit.Equal(t, details{text("step"), text("cudaLaunchKernel"), 17 * us, us}, finest.Tracks[kernels].Details[0][2:])
}

func TestARangeHasNoGPUTimeWhereNoOpWasRecorded(t *testing.T) {
	p := build(t, testkit.Export(t, "range step 0 10")).Runs[0].Timeline
	const gpuTime = 4
	testkit.Equal(t, absent, p.Layers[0].Ranges[0][gpuTime])
}

func TestTheFirstAndLongestOfANameArePicked(t *testing.T) {
	byName := make(namesakes, 3)
	for i, length := range []int64{5, 1, 9, 9} {
		byName[0].add(i, length)
	}
	byName[2].add(4, 1)
	testkit.Equal(t, []bool{true, false, true, false, true}, byName.picked(5))
}

func TestATableOfLongNamesHoldsFewerRows(t *testing.T) {
	name := table.TextCol("name", "Kernel", "", func(name *string) string { return *name })
	names := slices.Repeat([]string{strings.Repeat("x", 3000)}, 400)
	kernels := newGrid(table.Define(table.Schema{}, table.Fields(name)).Of(names), nowhere)
	testkit.Equal(t, 400, kernels.Total)
	testkit.Equal(t, kernels.CSVRows, len(kernels.Rows))
	if kernels.CSVRows < 180 || len(kernels.CSV) > mostCSVBytes {
		t.Errorf("%d rows take %d bytes", kernels.CSVRows, len(kernels.CSV))
	}
}

func TestDensityShowsAnythingAtAll(t *testing.T) {
	testkit.Equal(t, "01599", densityDigits([]int64{0, 1, 500, 860, 900}, 900))
}

func TestReach(t *testing.T) {
	start := func(i int) int64 { return 10 * int64(i) }
	testkit.Equal(t, interval.Span{Start: 30, End: 70}, reach(45, 2, 100, start))
	testkit.Equal(t, interval.Always, reach(45, 6, 10, start))
}

// Under the race detector, this also runs all the analyses of a page at the same time.
func TestAJobShowsItsStragglerInDetail(t *testing.T) {
	folder := t.TempDir()
	for rank, name := range []string{"a.sqlite", "b.sqlite", "c.sqlite"} {
		run := fixtures.Training{Steps: 8, Operators: true, Ranks: 3, Rank: rank, ExtraLoad: map[int]int64{1: 6e6}}
		testkit.Must(t, run.Write(filepath.Join(folder, name)))
	}
	page := build(t, folder)
	testkit.Equal(t, filepath.Base(folder)+" (3 exports)", page.Title)
	testkit.Equal(t, "b, one of 3 exports", sectionOf(page.Runs[0], "timeline").Subject)
}

func TestEveryScriptIsInThePage(t *testing.T) {
	testkit.Must(t, fs.WalkDir(assets, "assets", func(path string, _ fs.DirEntry, err error) error {
		name := strings.TrimPrefix(path, "assets/")
		onlyComments := name == "types.js"
		isCode := filepath.Ext(name) == ".js" || filepath.Ext(name) == ".css"
		if isCode && !onlyComments && !slices.Contains(slices.Concat(scripts, styles), name) {
			t.Errorf("%s is not in the list of scripts or styles", name)
		}
		return err
	}))
}
