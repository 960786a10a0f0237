package flagtype

import (
	"testing"

	"github.com/spf13/pflag"

	"github.com/nsysq/nsysq/internal/testkit"
)

func TestDefaultsAreShownAsTheyWouldBeTyped(t *testing.T) {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	got := []string{
		Duration(flags, "a", 1_500_000, "").String(),
		Size(flags, "b", 200e9, "").String(),
		Count(flags, "c", 0, "", 0, 1).String(),
		Percent(flags, "d", 0.07, "").String(),
		Duration(flags, "e", NoDefault, "").String(),
	}
	testkit.Equal(t, []string{"1500us", "200GB", "0", "7%", ""}, got)
}

func TestValuesOutOfRangeAreRefused(t *testing.T) {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	count := Count(flags, "count", 2, "", 1, 9)
	testkit.Fails(t, count.Set("10"), "at most 9")
	testkit.Fails(t, count.Set("0"), "from 1 up")
	testkit.Equal(t, 7, count.Or(7))
	testkit.Must(t, count.Set(" 9 "))
	testkit.Equal(t, 9, count.Or(7))

	share := Percent(flags, "share", NoDefault, "")
	for _, text := range []string{"5", "-1%", "NaN%", "Inf%"} {
		testkit.Fails(t, share.Set(text), "with its sign")
	}
	testkit.Must(t, share.Set("12.5 %"))
	testkit.Equal(t, 0.125, share.Is)

	testkit.Fails(t, Duration(flags, "time", 1, "").Set("-1ms"), "negative")
	testkit.Fails(t, Positive(flags, "factor", 1, "").Set("0"), "above 0")
}
