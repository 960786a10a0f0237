package human

import "testing"

func TestParseDuration(t *testing.T) {
	for _, text := range []string{
		"1ms", "1 ms", "1000us", "1000µs", "1000 μs", "0.001s", ".001 S", "1e6ns", " 1\u00a0ms ",
	} {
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

func TestParseBytes(t *testing.T) {
	for text, want := range map[string]int64{
		"0": 0, "12": 12, "1.5k": 1500, "64GB": 64_000_000_000, "512 MiB": 536_870_912, "2.6b": 3,
	} {
		if got, err := ParseBytes(text); got != want || err != nil {
			t.Errorf("%q gives %d, %v; want %d", text, got, err, want)
		}
	}
}

func TestParseErrorsNameTheCure(t *testing.T) {
	for text, want := range map[string]string{
		"soon":   "write a number and a unit, such as 1ms, 250us or 0.5s",
		"5":      "5 needs a unit, such as 5ms or 5us",
		"1 week": `unknown unit "week"; write such as 1ms, 250us or 0.5s`,
		"1e30s":  "too large; write such as 1ms, 250us or 0.5s",
	} {
		if _, err := ParseDuration(text); err == nil || err.Error() != want {
			t.Errorf("%q gives %v, want %s", text, err, want)
		}
	}
}
