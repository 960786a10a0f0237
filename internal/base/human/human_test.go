package human

import "testing"

func TestParseDuration(t *testing.T) {
	for _, text := range []string{"1ms", "1 ms", "1000us", "1000µs", "1000 μs", "0.001s", ".001 S", "1e6ns", " 1\u00a0ms "} {
		if ns, err := ParseDuration(text); ns != 1e6 || err != nil {
			t.Errorf("%q: %d, %v", text, ns, err)
		}
	}
	if ns, _ := ParseDuration("1800000000.000000001s"); ns != 1_800_000_000_000_000_001 {
		t.Errorf("an epoch time lost digits: %d", ns)
	}
	for _, text := range []string{"1", "0.5", "1,5ms", "ms", "1 week", "1e30s", ""} {
		if ns, err := ParseDuration(text); err == nil {
			t.Errorf("%q is taken for %d", text, ns)
		}
	}
}

func TestRoundingNeverMisleads(t *testing.T) {
	for got, want := range map[string]string{Duration(999_960): "1.0 ms", Duration(765_400_000): "765.4 ms", Duration(1): "1 ns", Percent(99.99): ">99.9%",
		Percent(0.001): "<0.1%", Count(-123456): "-123,456", Bytes(999_999): "1.0 MB", Setting(2500): "2.5 µs", Setting(10e9): "10 s"} {
		if got != want {
			t.Errorf("%s, want %s", got, want)
		}
	}
}
