package model_test

import (
	"testing"

	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/model/modeltest"
)

func TestClockUnderShiftAndNormalisation(t *testing.T) {
	const session = 1_800_000_000_000_000_000
	const shifted = "session 1800000000000000000\nexport EXPORT_PARAM_TIME_SHIFT 7000\n"
	for origin, want := range map[string][2]int64{
		"7000":                {7000, session - 7000},
		"1800000000000007000": {session + 7000, -7000},
	} {
		m := modeltest.Of(t, shifted+"origin "+origin+"\n"+"range r 0 10")
		offset, known := model.UnixOffset(m.Trace)
		if got := [2]int64{m.Origin, offset}; got != want || !known {
			t.Errorf("events from %s: origin and offset %d, want %d", origin, got, want)
		}
	}
}
