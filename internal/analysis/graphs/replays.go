package graphs

import (
	"cmp"
	"encoding/binary"
	"slices"
	"strings"

	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/trace"
)

// replay is one launch of a graph.
type replay struct {
	process int32
	// ops are by start. A graph that was traced whole has one.
	ops []int32
	// nodes are sorted. They are the ops' node ids or, where an op has none, a number below 0 for its name.
	nodes []int64
}

// isNode reports whether an op is a part of a replay.
func isNode(f *model.Facts, op *trace.Op) bool {
	t := f.Trace
	if op.Kind == trace.Graph {
		return false
	}
	return t.Shapes[op.Shape].GraphNode != 0 ||
		op.Launch != model.None && strings.Contains(t.CallNames[t.Calls[op.Launch].Name], "GraphLaunch")
}

// findReplays lists them by start. The nodes of one share the correlation id of its launch.
func findReplays(f *model.Facts) []*replay {
	type launchKey struct {
		process     int32
		correlation int64
	}
	t := f.Trace
	var replays []*replay
	byLaunch := map[launchKey]*replay{}
	nodeOf := nodesOfShapes(t)
	for i := range t.Ops {
		op := &t.Ops[i]
		key := launchKey{t.GPUs[op.GPU].Process, op.Correlation}
		switch {
		case op.Kind == trace.Graph:
			replays = append(replays, &replay{process: key.process, ops: []int32{int32(i)}})
		case isNode(f, op) && op.Correlation > 0:
			if byLaunch[key] == nil {
				byLaunch[key] = &replay{process: key.process}
				replays = append(replays, byLaunch[key])
			}
			r := byLaunch[key]
			r.ops = append(r.ops, int32(i))
			r.nodes = append(r.nodes, nodeOf[op.Shape])
		}
	}
	for _, r := range replays {
		slices.Sort(r.nodes)
		r.nodes = slices.Compact(r.nodes) // a loop inside a graph runs a node any number of times
	}
	return replays
}

func nodesOfShapes(t *trace.Trace) []int64 {
	type code struct {
		name string
		grid [3]int64
	}
	standIns := map[code]int64{}
	nodes := make([]int64, len(t.Shapes))
	for i, shape := range t.Shapes {
		key := code{shape.FullName, shape.Grid}
		if standIns[key] == 0 {
			standIns[key] = -int64(len(standIns) + 1)
		}
		nodes[i] = cmp.Or(shape.GraphNode, standIns[key])
	}
	return nodes
}

// identity is the same for all replays of a graph.
type identity struct {
	process int32
	id      int64
	nodes   string
}

func (r *replay) identity(t *trace.Trace) identity {
	if first := &t.Ops[r.ops[0]]; first.Kind == trace.Graph {
		return identity{process: r.process, id: t.Shapes[first.Shape].GraphID}
	}
	var nodes []byte
	for _, node := range r.nodes {
		nodes = binary.AppendVarint(nodes, node)
	}
	return identity{process: r.process, nodes: string(nodes)}
}

// findGraphs gives the replays of each graph, in the order of the first. A capture that begins or ends in the middle of
// a replay holds only some of its nodes, which would look like a graph of their own. Those replays are cut.
func findGraphs(f *model.Facts) (graphs [][]*replay, cut []*replay) {
	indexOf := map[identity]int{}
	first := map[int32]*replay{}
	last := map[int32]*replay{}
	for _, r := range findReplays(f) {
		key := r.identity(f.Trace)
		if _, known := indexOf[key]; !known {
			indexOf[key] = len(graphs)
			graphs = append(graphs, nil)
		}
		graphs[indexOf[key]] = append(graphs[indexOf[key]], r)
		first[r.process] = cmp.Or(first[r.process], r)
		last[r.process] = r
	}
	var whole [][]*replay
	for _, replays := range graphs {
		r := replays[0]
		atEdge := len(replays) == 1 && (r == first[r.process] || r == last[r.process])
		if atEdge && slices.ContainsFunc(graphs, func(other []*replay) bool { return r.isPartOf(other[0]) }) {
			cut = append(cut, r)
		} else {
			whole = append(whole, replays)
		}
	}
	return whole, cut
}

func (r *replay) isPartOf(other *replay) bool {
	lacks := func(node int64) bool {
		_, found := slices.BinarySearch(other.nodes, node)
		return !found
	}
	hasFewer := len(r.nodes) > 0 && len(r.nodes) < len(other.nodes)
	return r.process == other.process && hasFewer && !slices.ContainsFunc(r.nodes, lacks)
}
