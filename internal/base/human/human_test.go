package human

import (
	"strings"
	"testing"
)

type wording struct{ got, want string }

func expect(t *testing.T, cases []wording) {
	t.Helper()
	for _, c := range cases {
		if c.got != c.want {
			t.Errorf("got %q, want %q", c.got, c.want)
		}
	}
}

func TestTimes(t *testing.T) {
	expect(t, []wording{
		{Duration(0), "0"},
		{Duration(1), "1 ns"},
		{Duration(-1500), "-1.5 µs"},
		{Duration(765_400_000), "765.4 ms"},
		{Duration(1_165_000_000), "1.165 s"},
		{Signed(2000), "+2.0 µs"},
		{Signed(-2000), "-2.0 µs"},
		{Setting(999), "999 ns"},
		{Setting(2500), "2.5 µs"},
		{Setting(-1e6), "-1 ms"},
		{Setting(10e9), "10 s"},
		{Setting(1e9 + 1), "1.000000001 s"},
		{Instant(1_234_567_890), "1.234568 s"},
	})
}

func TestAmounts(t *testing.T) {
	expect(t, []wording{
		{Bytes(0), "0"},
		{Bytes(999), "999 B"},
		{Bytes(-2_500_000), "-2.5 MB"},
		{Count(999), "999"},
		{Count(1234567), "1,234,567"},
		{Count(-123456), "-123,456"},
		{Share(1, 8), "12.5%"},
		{Share(8, 8), "100%"},
		{Share(1, 0), "n/a"},
	})
}

func TestRoundingNeverMisleads(t *testing.T) {
	expect(t, []wording{
		{Duration(999_949), "999.9 µs"},
		{Duration(999_960), "1.0 ms"},
		{Duration(99_999_600_000), "100.0 s"},
		{Bytes(999_999), "1.0 MB"},
		{Percent(99.99), ">99.9%"},
		{Percent(0.001), "<0.1%"},
	})
}

func TestWords(t *testing.T) {
	sixty := strings.Repeat("é", 60)
	expect(t, []wording{
		{Plural(1, "gap"), "1 gap"},
		{Plural(0, "gap"), "0 gaps"},
		{Plural(2, "launch"), "2 launches"},
		{Plural(2, "process"), "2 processes"},
		{Plural(1000, "copy"), "1,000 copies"},
		{List(nil, 3), ""},
		{List([]string{"a"}, 3), "a"},
		{List([]string{"a", "b", "c"}, 3), "a, b and c"},
		{List([]string{"a", "b", "c", "d"}, 2), "a, b and 2 more"},
		{Clip(sixty), sixty},
		{Clip("<" + sixty + ">"), "<" + strings.Repeat("é", 35) + "…" + strings.Repeat("é", 22) + ">"},
	})
}

func TestNearest(t *testing.T) {
	expect(t, []wording{
		{Nearest("x", nil), ""},
		{Nearest("IDEL", []string{"ranges", "idle"}), "idle"},
		{Nearest("form", []string{"fill", "foam_", "from"}), "from"},             // swapped letters
		{Nearest("kernel", []string{"colonel", "CUPTI_KERNEL"}), "CUPTI_KERNEL"}, // a part of the name
		{Nearest("bat", []string{"hat", "cat"}), "cat"},                          // a tie
	})
}

func TestChoose(t *testing.T) {
	formats := []string{"csv", "json"}
	if err := Choose("format", "csv", formats); err != nil {
		t.Error(err)
	}
	const want = `no format "jsno"; did you mean "json"? There are: csv, json`
	if err := Choose("format", "jsno", formats); err == nil || err.Error() != want {
		t.Errorf("got %v, want %s", err, want)
	}
}

func TestPrecise(t *testing.T) {
	for ns, want := range map[int64]string{999: "999 ns", 4680: "4.68 µs", 9_994_000: "9.99 ms", 9_996_000: "10.0 ms"} {
		if got := Precise(ns); got != want {
			t.Errorf("%d ns is %q, want %q", ns, got, want)
		}
	}
}
