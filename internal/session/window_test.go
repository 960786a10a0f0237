package session

import (
	"strings"
	"testing"

	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/model/modeltest"
	"github.com/nsysq/nsysq/internal/testkit"
)

// hundredSteps has 300 events, three in each 100 µs.
var hundredSteps = modeltest.Repeat(100, 100,
	"range step @0 @90\ncall cudaLaunchKernel @1 @2 id=1#\nkernel @3 @50 id=1#")

func sessionUntil(t *testing.T, microseconds int64) *Session {
	s := &Session{Context: t.Context(), Settings: Defaults}
	s.Settings.Selection.To = new(microseconds * modeltest.Micro)
	return s
}

func TestAnExportTooLargeForTheMachineIsAnnounced(t *testing.T) {
	path := testkit.Export(t, hundredSteps)
	local := Needs{Local: true}
	everywhere := Needs{Local: true, Reach: func(*model.Model) interval.Span { return interval.Always }}
	for name, c := range map[string]struct {
		machine uint64
		needs   Needs
		within  string
		want    string
	}{
		"it fits":                       {machine: 1e9},
		"the command takes no window":   {machine: 1000, want: "With --from and --to"},
		"even a wide window is kept to": {machine: 1000, needs: local},
		"a flag looks outside":          {machine: 1000, needs: local, within: "step", want: "since --within"},
		"the answer looks outside":      {machine: 1000, needs: everywhere, want: "all over the capture"},
	} {
		var said []string
		s := sessionUntil(t, 6000)
		s.Settings.Selection.Within = c.within
		s.machineMemory = c.machine
		s.Notice = func(text string) { said = append(said, text) }
		capture, err := s.Load(path, c.needs)
		testkit.Must(t, err)
		if c.want == "" && len(said) > 0 || c.want != "" && (len(said) != 1 || !strings.Contains(said[0], c.want)) {
			t.Errorf("%s: said %q, want %q", name, said, c.want)
		}
		testkit.Equal(t, c.machine == 1000 && c.want == "", capture.Trace.Windowed)
	}
}

func TestAWindowCountsOnlyItsOwnEventsTowardsTheLimit(t *testing.T) {
	path := testkit.Export(t, hundredSteps)
	load := func(microseconds int64, needs Needs) error {
		s := sessionUntil(t, microseconds)
		s.Settings.Limits.Events = 200
		_, err := s.Load(path, needs)
		return err
	}
	testkit.Must(t, load(5000, Needs{Local: true}))
	for _, err := range []error{load(8000, Needs{Local: true}), load(5000, Needs{})} {
		if err == nil || !strings.Contains(err.Error(), "more than 200 events") {
			t.Errorf("240 or 300 events gave %v", err)
		}
	}
}

func TestAWindowIsWidenedToWhatItsAnswerReaches(t *testing.T) {
	reach := func(*model.Model) interval.Span { return interval.Span{End: 1950 * modeltest.Micro} }
	capture, err := sessionUntil(t, 500).Load(testkit.Export(t, hundredSteps), Needs{Local: true, Reach: reach})
	testkit.Must(t, err)
	// Twenty ops lie before 1,950 µs. The next and the last are kept too.
	testkit.Equal(t, 22, len(capture.Trace.Ops))
}
