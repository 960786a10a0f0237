package compare

import (
	"math"
	"math/big"
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"
)

// repeated is a sorted sample with that many 0s, 1s, 2s and so on.
func repeated(counts ...int) (values []int64) {
	for value, count := range counts {
		values = append(values, slices.Repeat([]int64{int64(value)}, count)...)
	}
	return values
}

// rising is n different values.
func rising(n int, first, step int64) []int64 {
	values := make([]int64, n)
	for i := range values {
		values[i] = first + int64(i)*step
	}
	return values
}

// lumpy is a sorted sample in which that share is 0, and the rest is spread over some levels around it.
func lumpy(r *rand.Rand, n int, zeros float64, lowest, levels int) []int64 {
	values := make([]int64, n)
	for i := range values {
		if r.Float64() >= zeros {
			values[i] = int64(lowest + r.IntN(levels))
		}
	}
	slices.Sort(values)
	return values
}

func near(got, want, tolerance float64) bool { return math.Abs(got-want) <= tolerance*want }

// enumerated is the p by its definition: it tries every way to split the values, and compares pairs.
func enumerated(a, b []int64) float64 {
	values := slices.Concat(a, b)
	distance := func(chosen uint) int {
		balance := 0
		for i, x := range values {
			for j, y := range values {
				if chosen>>i&1 == 1 && chosen>>j&1 == 0 {
					balance += int(min(max(x-y, -1), 1))
				}
			}
		}
		return max(balance, -balance)
	}
	observed := distance(1<<len(a) - 1)
	var extreme, all float64
	for chosen := range uint(1) << len(values) {
		if bits.OnesCount(chosen) != len(a) {
			continue
		}
		all++
		if distance(chosen) >= observed {
			extreme++
		}
	}
	return extreme / all
}

func TestPIsThatOfEnumeration(t *testing.T) {
	r := rand.New(rand.NewPCG(4, 4))
	for range 300 {
		levels := []int{2, 5, 1000}[r.IntN(3)]
		zeros := []float64{0, 0.7}[r.IntN(2)]
		a := lumpy(r, 1+r.IntN(5), zeros, -1, levels)
		b := lumpy(r, 5+r.IntN(4), zeros, -1, levels)
		want := enumerated(a, b)
		if got, _ := UTest(a, b); !near(got, want, 1e-12) {
			t.Fatalf("%v against %v: %g, want %g", a, b, got, want)
		}
		// Samples so small never reach the bound by themselves.
		pool, sum := rank(a, b)
		distance := max(sum-pool.meanSum(), pool.meanSum()-sum)
		if got := pool.boundedChance(distance); !near(got, want, 1e-12) {
			t.Fatalf("%v against %v: the bound is %g, want %g", a, b, got, want)
		}
	}
}

func TestPWorkedOutByHand(t *testing.T) {
	const million = 1_000_000
	for _, c := range []struct {
		name string
		a, b []int64
		want float64
	}{
		{"any of 41 high values in 3 draws", repeated(1900, 40), repeated(2, 1),
			1 - 1902.0*1901*1900/(1943*1942*1941)},
		{"3 of 43 high values in 3 draws", repeated(1900, 40), repeated(0, 3), 43.0 * 42 * 41 / (1943 * 1942 * 1941)},
		{"2 above 1,700", rising(1700, 0, 1), rising(2, 5000, 1), 2 * 2.0 / (1702 * 1701)},
		{"2 tied above 1,700", rising(1700, 0, 1), rising(2, 5000, 0), 2 * 2.0 / (1702 * 1701)},
		{"2 above 1,700 tied", repeated(1700), repeated(0, 1, 1), 2.0 / (1702 * 1701)},
		{"2 others on one side of 500", repeated(500), repeated(498, 1, 1), 2 * 500.0 * 499 / (1000 * 999)},
		{"1 other among 10,000", repeated(9900), repeated(99, 1), 0.01},
		{"3 others on one side of a million", repeated(million), repeated(million-3, 2, 1),
			2 * 0.5 * (million - 1) / (2*million - 1) * (million - 2) / (2*million - 2)},
		{"1 at the 30th percentile of a million", rising(million-1, 0, 2), rising(1, 2*299_999-1, 0), 0.6},
		{"3 above a million in two groups", repeated(million/2, million/2), repeated(0, 0, 3),
			6.0 / (million + 3) / (million + 2) / (million + 1)},
	} {
		if got, _ := UTest(c.a, c.b); !near(got, c.want, 1e-6) {
			t.Errorf("%s: %g, want %g", c.name, got, c.want)
		}
	}
}

// exactTails is, for each distance, the chance of a sum at least that far from the mean.
func exactTails(p pool) []float64 {
	tails := make([]float64, p.meanSum()+1)
	for sum, ways := range subsetSums(p.ranks, p.draws) {
		if ways > 0 {
			tails[max(sum-p.meanSum(), p.meanSum()-sum)] += ways
		}
	}
	for distance := len(tails) - 2; distance >= 0; distance-- {
		tails[distance] += tails[distance+1]
	}
	all := tails[0]
	for distance := range tails {
		tails[distance] /= all
	}
	return tails
}

// Past the sizes at which every draw is counted, p may be too high by a factor of 2, and only the normal
// curve may leave it too low, by under 1%.
func TestPOfLargerSamplesIsSafeAndKeepsItsPower(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 5))
	for _, size := range [][2]int{{2, 2000}, {5, 900}, {12, 400}, {19, 250}, {25, 200}, {60, 70}} {
		for _, zeros := range []float64{0, 0.5, 0.9} {
			for _, levels := range []int{4, 1000} {
				lowest := -r.IntN(2) * levels / 3
				pool, _ := rank(lumpy(r, size[0], zeros, lowest, levels), lumpy(r, size[1], zeros, lowest, levels))
				tails := exactTails(pool)
				for _, level := range []float64{0.05, 1e-3, 1e-5} {
					// The last distance with a given chance is one that a draw can have.
					first := slices.IndexFunc(tails, func(p float64) bool { return p <= level })
					distance := first + leading(tails[first:], tails[first]) - 1
					got := pool.chanceOf(distance)
					if want := tails[distance]; want > 0 && (got < want*0.99 || got > max(2*want, 1e-4)) {
						t.Errorf("%v, %g zeros, %d levels: %g, want %g", size, zeros, levels, got, want)
					}
				}
			}
		}
	}
}

func TestEveryWalkIsAnUpperBound(t *testing.T) {
	r := rand.New(rand.NewPCG(6, 6))
	for range 200 {
		zeros := r.Float64()
		pool, _ := rank(lumpy(r, 1+r.IntN(12), zeros, -20, 60), lumpy(r, 12+r.IntN(60), zeros, -20, 60))
		limit := pool.meanSum() - r.IntN(pool.meanSum()/2)
		var within, all float64
		for sum, ways := range subsetSums(pool.ranks, pool.draws) {
			all += ways
			if sum <= limit {
				within += ways
			}
		}
		tail := newLowerTail(pool.ranks, pool.draws, limit)
		w := walk{lowerTail: tail, resolution: 1 + r.IntN(8), negligible: []float64{0, 1e-3}[r.IntN(2)]}
		w.run()
		if got := w.counted + w.unfollowed; got < within/all*(1-1e-12) {
			t.Fatalf("%d of %v up to %d: %g is below %g", pool.draws, pool.ranks, limit, got, within/all)
		}
	}
}

func TestBreakingTiesGivesAnUpperBound(t *testing.T) {
	r := rand.New(rand.NewPCG(8, 8))
	for range 60 {
		levels := 5 + r.IntN(200)
		pool, _ := rank(lumpy(r, 1+r.IntN(12), 0, 0, levels), lumpy(r, 12+r.IntN(60), 0, 0, levels))
		for distance, want := range exactTails(pool) {
			if want > 0 && pool.boundByUntied(distance) < want*(1-1e-12) {
				t.Fatalf("%d of %v at %d: below %g", pool.draws, pool.ranks, distance, want)
			}
		}
	}
}

// The formula subtracts, so its floats are checked against whole numbers at the largest sizes that use it.
func TestUntiedTailsLoseNoPrecision(t *testing.T) {
	for _, size := range [][2]int{{39, 40}, {19, 3000}, {19, 30_000}} {
		k := size[0]
		m := size[1]
		ways := make([]big.Int, k*m/2)
		ways[0].SetInt64(1)
		for i := 1; i <= k; i++ {
			for u := len(ways) - 1; u >= m+i; u-- {
				ways[u].Sub(&ways[u], &ways[u-m-i])
			}
			for u := i; u < len(ways); u++ {
				ways[u].Add(&ways[u], &ways[u-i])
			}
		}
		all, _ := new(big.Int).Binomial(int64(k+m), int64(k)).Float64()
		tail := untiedTail(k, m, len(ways))
		var atMost big.Int
		for u := range ways {
			count, _ := atMost.Add(&atMost, &ways[u]).Float64()
			tolerance := 1e-9
			if u > mostCounted {
				tolerance = 0.02
			}
			if got := tail(u); got < count/all*(1-1e-9) || !near(got, count/all, tolerance) {
				t.Fatalf("%v up to %d: %g, want %g", size, u, got, count/all)
			}
		}
	}
}

// withU is two samples without ties, in which the first has the larger value in that many pairs.
func withU(k, m, u int) (a, b []int64) {
	b = rising(m, 1000, 1000)
	for i := range k {
		passed := (u + i) / k
		a = append(a, int64(1000*passed+1+i))
	}
	return a, b
}

func TestLeastPAndIntervalAgreeWithP(t *testing.T) {
	for _, size := range [][2]int{{1, 50}, {4, 4}, {2, 1700}, {19, 500}, {20, 500}, {300, 300}, {8, 200_000}} {
		k := size[0]
		m := size[1]
		if p, _ := UTest(withU(k, m, 0)); p != leastP(k, m) {
			t.Errorf("%v: p is %g without overlap, and leastP %g", size, p, leastP(k, m))
		}
		critical := criticalU(k, m, Alpha)
		for _, u := range []int{critical, critical + 1} {
			a, b := withU(k, m, u)
			p, _ := UTest(a, b)
			_, low, _ := Shift(a, b)
			if significant := u == critical; (p <= Alpha) != significant || (low > 0) != significant {
				t.Errorf("%v with U = %d: p is %g, and the interval begins at %g", size, u, p, low)
			}
		}
	}
}

func compareValues(base, changed []int64) Row {
	return against(runOf(true, base...), runOf(true, changed...))
}

func TestSmallSamplesAgainstLargeOnes(t *testing.T) {
	if row := compareValues(repeated(1900, 40), repeated(2, 1)); row.Change != NoneShown {
		t.Errorf("3 tied values against 1,940 are %s", row.Change)
	}
	if row := compareValues(rising(1700, 0, 1), rising(2, 5000, 1)); row.Change != Slower || !(row.ShiftLow > 0) {
		t.Errorf("2 above 1,700 are %s, by at least %g", row.Change, row.ShiftLow)
	}
}

func TestIntervalHoldsZeroUnlessPIsSignificant(t *testing.T) {
	r := rand.New(rand.NewPCG(7, 7))
	for range 3000 {
		row := compareValues(lumpy(r, 2+r.IntN(30), 0, 0, 12), lumpy(r, 1+r.IntN(6), 0, 4, 12))
		if row.P > Alpha && (row.ShiftLow > 0 || row.ShiftHigh < 0) {
			t.Fatalf("%v against %v: p is %g, and the interval %g to %g",
				row.Base.Values, row.New.Values, row.P, row.ShiftLow, row.ShiftHigh)
		}
	}
}
