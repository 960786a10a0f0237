package stats_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/nsysq/nsysq/internal/testkit"
	"github.com/nsysq/nsysq/stats"
	"github.com/nsysq/nsysq/trace"
)

func TestOnlyThePlusFlagShowsARangesNumbers(t *testing.T) {
	r := stats.Range{Label: trace.Label{Domain: "d", Name: "step"}, Count: 2, Wall: 7}
	testkit.Equal(t, `d:step|d:step  |"d:step"`, fmt.Sprintf("%v|%-8s|%q", r, r, stats.Node{Range: r}))

	const fields = "{Domain:d Name:step Count:2 Unclosed:0 Wall:7 Work:<nil>"
	testkit.Equal(t, fields+"}", fmt.Sprintf("%+v", r))
	testkit.Equal(t, fields+" Parent:3 Depth:1}", fmt.Sprintf("%+v", stats.Node{Range: r, Parent: 3, Depth: 1}))
	testkit.Equal(
		t,
		fields+" PID:4 TID:5 Start:6}",
		fmt.Sprintf("%+v", &stats.Instance{Range: r, PID: 4, TID: 5, Start: 6}),
	)

	r.Work = &stats.Work{Busy: 9}
	if got := fmt.Sprintf("%+v", r); !strings.Contains(got, " Busy:9 ") {
		t.Errorf("got %s", got)
	}
}
