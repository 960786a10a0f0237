package session

import (
	"os"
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

var (
	local      = Needs{Local: true}
	everywhere = Needs{
		Local:         true,
		Reach:         func(*model.Model) interval.Span { return interval.Always },
		WhyEverywhere: "it looks everywhere",
	}
)

// The window holds 60 of the 100 calls, and the whole export is taken to need two fifths of its size.
func TestAnExportTooLargeForTheMachineIsAnnounced(t *testing.T) {
	path := testkit.Export(t, hundredSteps)
	stat, err := os.Stat(path)
	testkit.Must(t, err)
	needed := stat.Size() * 2 / 5
	for name, c := range map[string]struct {
		machine    int64
		needs      Needs
		within     string
		want       string
		isWindowed bool
	}{
		"it fits":                     {machine: needed, needs: local},
		"only the window fits":        {machine: needed - 1, needs: local, isWindowed: true},
		"not even that does":          {machine: needed / 2, needs: local, want: "holds 60% of the calls", isWindowed: true},
		"the command takes no window": {machine: needed - 1, want: "With --from and --to"},
		"a flag looks outside":        {machine: needed - 1, needs: local, within: "step", want: "since --within"},
		"the answer looks outside":    {machine: needed - 1, needs: everywhere, want: "since it looks everywhere"},
	} {
		var said []string
		s := sessionUntil(t, 6000)
		s.Settings.Selection.Within = c.within
		s.supply = supply{machine: c.machine}
		s.Notice = func(text string) { said = append(said, text) }
		capture, err := s.Load(path, c.needs)
		testkit.Must(t, err)
		if c.want == "" && len(said) > 0 || c.want != "" && (len(said) != 1 || !strings.Contains(said[0], c.want)) {
			t.Errorf("%s: said %q, want %q", name, said, c.want)
		}
		testkit.Equal(t, c.isWindowed, capture.Trace.Windowed)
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
	testkit.Must(t, load(5000, local))
	for cure, err := range map[string]error{
		"A shorter window":          load(8000, local),
		"With --from and --to":      load(5000, Needs{}),
		"since it looks everywhere": load(5000, everywhere),
	} {
		if err == nil || !strings.Contains(err.Error(), "more than 200 events") || !strings.Contains(err.Error(), cure) {
			t.Errorf("got %v, want the limit and %q", err, cure)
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
