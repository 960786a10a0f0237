package paper

import (
	"testing"

	"github.com/nsysq/nsysq/internal/render"
	"github.com/nsysq/nsysq/internal/table"
	"github.com/nsysq/nsysq/internal/testkit"
)

func TestTheKeyDigitsReplacesTheFlag(t *testing.T) {
	const notGiven = -1
	wall := &table.Column{Name: "wall_ns", Unit: table.Nanos}
	for flag, wantNotes := range map[int]int{notGiven: 0, 0: 1, 2: 0, 3: 1} {
		number := Number{Digits: new(2)}
		options, notes := number.cellOptions(render.Options{Digits: flag}, wall, table.Int(1_234_567))
		testkit.Equal(t, 2, options.Digits)
		if len(notes) != wantNotes {
			t.Errorf("--digits %d: got the notes %v, want %d", flag, notes, wantNotes)
		}
	}
}
