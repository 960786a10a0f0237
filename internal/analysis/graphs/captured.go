package graphs

import (
	"slices"

	"github.com/nsysq/nsysq/internal/analysis/ranges"
	"github.com/nsysq/nsysq/internal/model"
)

// Captured is the time of the selected nodes, by where they were captured.
type Captured struct {
	// Ranges are those in which any was. Each includes those inside it. Only their Work is about the nodes.
	Ranges []ranges.Range
	// OutsideRanges is the sum of those captured in no range, and Unknown that of those whose capture was not recorded.
	OutsideRanges, Unknown int64
}

// ByCapture treats each replayed node as if it had been launched where it was captured, be that selected or not.
func ByCapture(m *model.Model) Captured {
	type nodeKey struct {
		process int32
		id      int64
	}
	t := m.Trace
	capturedAt := map[nodeKey]model.Point{}
	for _, node := range t.GraphNodes {
		capturedAt[nodeKey{m.ProcessOf(node.Thread), node.ID}] = model.Point{Time: node.Time, Thread: node.Thread}
	}
	var c Captured
	anyKnown := false
	points := model.Filled(len(t.Ops), model.Point{Thread: model.None})
	for i := range t.Ops {
		op := &t.Ops[i]
		if !m.OpSelected(i) || !isNode(m.Facts, op) {
			continue
		}
		if point, known := capturedAt[nodeKey{t.GPUs[op.GPU].Process, t.Shapes[op.Shape].GraphNode}]; known {
			points[i] = point
			anyKnown = true
		} else {
			c.Unknown += op.End - op.Start
		}
	}
	if !anyKnown {
		return c
	}
	rows, report := ranges.ByName(m.Relaunched(points), ranges.Filter{})
	c.Ranges = slices.DeleteFunc(rows, func(r ranges.Range) bool { return r.Work == nil || r.Work.Ops == 0 })
	c.OutsideRanges = report.Totals.OpTime - report.Totals.Attributed
	return c
}
