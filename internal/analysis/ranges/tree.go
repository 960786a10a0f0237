package ranges

import (
	"slices"

	"github.com/nsysq/nsysq/internal/meter"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/trace"
)

// Node is the cost of a range under one chain of callers.
type Node struct {
	Range
	// Parent is the index of the node above, or model.None.
	Parent, Depth int
}

// Tree gives a node per call path, each followed by its children, the costliest first.
// It has the nodes that the filter keeps, and those above them.
func Tree(m *model.Model, filter Filter) ([]Node, Report) {
	paths, pathOf := m.Paths()
	byPath := meter.Rows{Count: len(paths), Of: pathOf}
	costs, report := measure(m, byPath, func(row int) trace.Label { return m.Names[paths[row].Name] })

	// A parent comes before its children, so going backwards meets it after them.
	kept := make([]bool, len(paths))
	children := make([][]int32, len(paths))
	var roots []int32
	for i, p := range slices.Backward(paths) {
		switch {
		case !kept[i] && !filter.Keeps(costs[i].Label):
		case p.Parent == model.None:
			roots = append(roots, int32(i))
		default:
			kept[p.Parent] = true
			children[p.Parent] = append(children[p.Parent], int32(i))
		}
	}
	return depthFirst(costs, roots, children), report
}

// depthFirst uses a stack of its own, since ranges may nest a million deep.
func depthFirst(costs []Range, roots []int32, children [][]int32) []Node {
	type pending struct {
		path          int32
		parent, depth int
	}
	var stack []pending
	push := func(paths []int32, parent, depth int) {
		// The costliest goes on top.
		slices.SortFunc(paths, func(a, b int32) int { return compareCost(costOf(&costs[b]), costOf(&costs[a])) })
		for _, path := range paths {
			stack = append(stack, pending{path, parent, depth})
		}
	}
	nodes := make([]Node, 0, len(costs))
	push(roots, model.None, 0)
	for len(stack) > 0 {
		next := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		nodes = append(nodes, Node{Range: costs[next.path], Parent: next.parent, Depth: next.depth})
		push(children[next.path], len(nodes)-1, next.depth+1)
	}
	return nodes
}
