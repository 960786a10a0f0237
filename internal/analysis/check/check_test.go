package check

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/model/modeltest"
	"github.com/nsysq/nsysq/internal/testkit"
)

const us = modeltest.Micro

// anyTime lets every finding through that meets its rule's own threshold.
var anyTime = Thresholds{Repeats: 10, Flatter: 1.5, SlowFirst: 10, Idle: 0.5}

// findings are those of one rule.
func findings(rule Rule, m *model.Model, thresholds Thresholds) []Finding {
	all := newChecker(m, Options{Thresholds: thresholds}).run(Rules)
	return slices.DeleteFunc(all, func(f Finding) bool { return f.Code != rule.Code })
}

// raises expects one finding, with that many µs at stake out of a whole.
func raises(t *testing.T, rule Rule, script string, atStake, of int64) Finding {
	t.Helper()
	found := findings(rule, modeltest.Of(t, script), anyTime)
	if len(found) != 1 {
		t.Fatalf("want one finding, got %+v", found)
	}
	if found[0].AtStake != atStake*us || found[0].Of != of*us {
		t.Errorf("%d of %d ns at stake, want %d of %d µs", found[0].AtStake, found[0].Of, atStake, of)
	}
	return found[0]
}

// raisesIfItMatters is raises for a finding that must pass MinTime and MinShare, and tries each at its edge.
func raisesIfItMatters(t *testing.T, rule Rule, script string, atStake, of int64) Finding {
	t.Helper()
	m := modeltest.Of(t, script)
	share := float64(atStake) / float64(of)
	for _, c := range []struct {
		minTime  int64
		minShare float64
		want     int
	}{
		{minTime: atStake * us, minShare: share * 0.9999, want: 1},
		{minTime: atStake*us + 1},
		{minShare: share * 1.0001},
	} {
		thresholds := anyTime
		thresholds.MinTime = c.minTime
		thresholds.MinShare = c.minShare
		if got := findings(rule, m, thresholds); len(got) != c.want {
			t.Errorf("with %+v: %+v", c, got)
		}
	}
	return raises(t, rule, script, atStake, of)
}

// spares expects no finding from any of some scripts.
func spares(t *testing.T, rule Rule, scripts map[string]string) {
	t.Helper()
	for name, script := range scripts {
		if found := findings(rule, modeltest.Of(t, script), anyTime); len(found) > 0 {
			t.Errorf("%s: %+v", name, found)
		}
	}
}

// steps is twenty steps of 1 ms, in each of which the GPU works for that many µs.
func steps(work int) string {
	return modeltest.Repeat(20, 1000, fmt.Sprintf("call cudaLaunchKernel @0 @1 id=#\nkernel @0 @%d id=#", work))
}

func codes(found []Finding) []string {
	var list []string
	for _, f := range found {
		list = append(list, f.Code)
	}
	return list
}

func TestFindingsGoByTimeAtStakeAndThenByRule(t *testing.T) {
	// The GPU idles for 7 ms. The 3 ms of copies are both exposed and pageable.
	m := modeltest.Of(t, "memcpy 0 3000 bytes=64000 src=0\nkernel 10000 11000")
	found := newChecker(m, Defaults).run(Rules)
	testkit.Equal(t, []string{"gpu-idle", "transfer-bound", "pageable-copies"}, codes(found))
}

func TestEveryRuleHasACodeOfItsOwnAndSaysWhatIsAtStake(t *testing.T) {
	seen := map[string]bool{Any: true}
	for _, rule := range Rules {
		if seen[rule.Code] || !strings.Contains(rule.Doc, "At stake: ") {
			t.Errorf("%s: %s", rule.Code, rule.Doc)
		}
		seen[rule.Code] = true
	}
}

func TestTheRunIsTheSelectedTimeAddedOverProcesses(t *testing.T) {
	const script = `
		call cudaMalloc 0 10
		kernel 200 600
		kernel 300 400 device=1
		range load 50 1000 pid=2`
	c := newChecker(modeltest.With(t, from(100), script), Defaults)
	testkit.Equal(t, (400+100)*us, c.observed)
	testkit.Equal(t, 500*us, c.gpuLife) // 100 to 600
	testkit.Equal(t, (500+900)*us, c.life)
}

// from selects the time from that many µs on.
func from(start int64) model.Options {
	return model.Options{Selection: model.Selection{From: new(start * us)}}
}
