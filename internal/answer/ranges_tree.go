package answer

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/nsysq/nsysq/internal/analysis/ranges"
)

// treeRow is a node with its place in the tree spelled out.
type treeRow struct {
	ranges.Node
	path string
	// key is the same for a path in every export, and sorts a node before its children.
	key string
}

// pathNames bounds a path's text, which would otherwise grow with the square of the depth.
const pathNames = 64

// treeRows takes nodes in depth-first order.
func treeRows(nodes []ranges.Node) []treeRow {
	var rows []treeRow
	var names, keys []string // of the nodes from the root to the current one
	for _, node := range nodes {
		names = append(names[:node.Depth], node.String())
		row := treeRow{
			Node: node,
			path: strings.Join(names[max(len(names)-pathNames, 0):], " > "),
			key:  labelKey(&node.Label),
		}
		if node.Depth > 0 {
			row.key = keys[node.Depth-1] + "\x00" + row.key
		}
		if len(names) > pathNames { // the key is bounded too, and keeps its order down to that depth
			row.path = "… > " + row.path
			row.key = fmt.Sprintf("%s\x00%09d%x", keys[pathNames-1], node.Depth, sha256.Sum256([]byte(row.key)))
		}
		keys = append(keys[:node.Depth], row.key)
		rows = append(rows, row)
	}
	return rows
}
