package figure

import (
	"math"
	"strings"
	"testing"

	"gonum.org/v1/plot"
)

func labelsOf(ticks []plot.Tick) string {
	var labels []string
	for _, tick := range ticks {
		labels = append(labels, tick.Label)
	}
	return strings.Join(labels, " ")
}

func TestAnAxisHasThreeTicksAtLeast(t *testing.T) {
	for high := 0.7; high < 100; high *= 1.07 {
		if ticks := (roundTicks{count: panelTicks}).Ticks(0, high); len(ticks) < 3 {
			t.Errorf("0 to %g has only %s", high, labelsOf(ticks))
		}
	}
}

func TestLogarithmicTicks(t *testing.T) {
	between := func(low, high float64) string { return labelsOf(logTicks{}.Ticks(math.Log10(low), math.Log10(high))) }
	checkEqual(t, between(0.4, 12), "0.5 1 2 5 10")
	checkEqual(t, between(0.05, 2000), "0.1 1 10 100 1000")
	checkEqual(t, between(9, 32), "10 20 30")
}
