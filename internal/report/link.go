package report

import (
	"cmp"

	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/table"
)

// link says what the rows of a table stand for in the timeline.
type link struct {
	// Holds is what the lanes to look in hold: ranges, ops, gaps or calls.
	Holds string `json:"holds,omitempty"`
	// ByName is set if a row stands for all events of its name, and not for one at its time.
	ByName bool `json:"byName,omitempty"`
	// Noun names a row that stands for one event.
	Noun string `json:"noun,omitempty"`
}

var (
	nowhere     = link{}
	rangeByName = link{Holds: "ranges", ByName: true}
	opByName    = link{Holds: "ops", ByName: true}
	callByName  = link{Holds: "calls", ByName: true}
	stepByTime  = link{Holds: "ranges", Noun: "Step, until its GPU work ends"}
	gapByTime   = link{Holds: "gaps", Noun: "Gap"}
	callByTime  = link{Holds: "calls", Noun: "Wait"}
)

// jump is the event that a row stands for.
type jump struct {
	Start int64 `json:"start"`
	End   int64 `json:"end"`
	// PID and ID are those of its lane. They are left out where the row has none.
	PID *int64 `json:"pid,omitempty"`
	ID  *int64 `json:"id,omitempty"`
}

// spanOf is the time that a row is about. A step lasts until its work has ended.
func spanOf(r table.Row) interval.Span {
	start := r.Get("start_ns").Int
	length := max(r.GetIfAny("duration_ns").Int, r.GetIfAny("wall_ns").Int, r.GetIfAny("elapsed_ns").Int)
	return interval.Span{Start: start, End: start + length}
}

func jumpOf(r table.Row, origin int64) *jump {
	span := spanOf(r)
	return &jump{
		Start: span.Start - origin,
		End:   span.End - origin,
		PID:   idOf(r.Get("pid")),
		ID:    cmp.Or(idOf(r.GetIfAny("tid")), idOf(r.GetIfAny("device"))),
	}
}

func idOf(cell table.Value) *int64 {
	if cell == table.Null {
		return nil
	}
	return &cell.Int
}
