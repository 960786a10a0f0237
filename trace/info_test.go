package trace

import "testing"

func TestDriverVersionReadsAsNVIDIAWritesIt(t *testing.T) {
	for recorded, want := range map[string]string{
		"52510517":  "525.105.17",
		"5303002":   "530.30.02",
		"440100":    "440.100",
		"42600":     "426.00",
		"0":         "",
		"":          "",
		"580.95.05": "580.95.05",
		"560.94":    "560.94",
	} {
		if got := driverVersion(recorded); got != want {
			t.Errorf("%q reads %q, want %q", recorded, got, want)
		}
	}
}
