package figure

import (
	"bytes"
	"errors"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/recorder"

	"github.com/nsysq/nsysq/internal/table"
)

func TestEmptyTablesAreNothing(t *testing.T) {
	var empty []*table.Table
	for _, name := range strings.Fields("ranges causes steps windows slices compare sweep rank_steps") {
		empty = append(empty, makeTable(name, ""))
	}
	kinds := []func(*table.Result, Options) (*Figure, error){
		Ranges, Idle, Steps, Utilisation, Timeline, Comparison, Sweep, Ranks, Kernels, Path,
	}
	for i, kind := range kinds {
		for _, r := range []*table.Result{resultOf(), resultOf(empty...)} {
			if _, err := kind(r, testOptions); !errors.Is(err, ErrNothing) {
				t.Errorf("kind %d of %d tables: got %v", i, len(r.Tables), err)
			}
		}
	}
}

func TestEachFormatIsItsOwnAndRepeatable(t *testing.T) {
	signatures := map[string]string{"pdf": "%PDF-", "svg": "<?xml", "png": "\x89PNG"}
	for _, format := range Formats {
		var first, second bytes.Buffer
		for _, out := range []*bytes.Buffer{&first, &second} {
			f := must(Idle(resultOf(idleTables()), Options{Width: SingleColumn}))
			if err := f.Write(out, format); err != nil {
				t.Fatal(err)
			}
		}
		if !strings.HasPrefix(first.String(), signatures[format]) {
			t.Errorf("%s begins %.8q", format, first.String())
		}
		if first.String() != second.String() {
			t.Errorf("%s differs between two runs", format)
		}
	}
}

func TestPanelsAddUpAndDoNotOverlap(t *testing.T) {
	f := must(Sweep(batchSweep(), batchOptions))
	checkEqual(t, f.height, 3*(72+28)+4-2*10.5) // only the last has a title under it
	below := f.height
	for i, ch := range f.charts {
		ch.drawData = func(a area) {
			if a.Max.Y > below || a.Min.Y < 0 {
				t.Errorf("panel %d takes %v to %v, and has room up to %v", i, a.Min.Y, a.Max.Y, below)
			}
			below = a.Min.Y
		}
	}
	f.draw(draw.NewCanvas(new(recorder.Canvas), f.width, f.height))
}

func TestLegendWraps(t *testing.T) {
	// Without a label, an entry is 15 wide, and the next begins 7 later. Of a width of 50, 44 is room.
	l := legend{{}, {}, {}}
	checkEqual(t, l.places(50), []vg.Point{{X: 0, Y: 0}, {X: 22, Y: 0}, {X: 0, Y: 11}})
	checkEqual(t, l.height(50), 25)
	checkEqual(t, legend{}.height(50), 0)
}

func TestRoundTicks(t *testing.T) {
	tests := []struct {
		ticks     roundTicks
		low, high float64
		want      string
	}{
		{roundTicks{count: 5}, 0, 20.4, "0 5 10 15 20"},
		{roundTicks{count: 5}, -0.1, 0.7, "0.0 0.2 0.4 0.6"},
		{roundTicks{count: 4}, -23, 33, "-20 0 20"},
		{roundTicks{count: 6, whole: true}, 0.5, 2.5, "1 2"},
	}
	for _, test := range tests {
		var labels []string
		for _, tick := range test.ticks.Ticks(test.low, test.high) {
			labels = append(labels, tick.Label)
			checkEqual(t, number(tick.Value), number(must(strconv.ParseFloat(tick.Label, 64))))
		}
		checkEqual(t, strings.Join(labels, " "), test.want)
	}
}

func TestTimeScaleChangesAtTwoUnits(t *testing.T) {
	checkEqual(t, timeScale(Options{}, 1999), scale{"ns", 1})
	checkEqual(t, timeScale(Options{}, 2000), scale{"µs", 1000})
	checkEqual(t, timeScale(Options{Unit: "s"}, 2000), scale{"s", 1e9})
}

func TestHatches(t *testing.T) {
	// In a rectangle of 6 by 3, diagonals begin at -3, 0 and 3. The outline is one more stroke.
	for h, want := range map[hatch]int{solid: 1, rising: 4, falling: 4, crossed: 7} {
		page := &tracing{Canvas: new(recorder.Canvas)}
		fill{blue, h}.draw(draw.NewCanvas(page, 6, 3), box(0, 0, 6, 3))
		checkEqual(t, page.colours, append([]string{"blue"}, slices.Repeat([]string{"black"}, want)...))
	}
}

func TestLabelsAreMadeToFit(t *testing.T) {
	checkEqual(t, drawable("µ漢\n"), `µ[U+6F22]\n`)
	style := textStyle()
	checkEqual(t, fitted("0123456789", style, 100), "0123456789")
	checkEqual(t, fitted("0123456789", style, style.Width("012…9")), "012…9")
}
