package trace

import (
	"cmp"
	"maps"
	"slices"
)

// GraphNode says when and on which thread a node of a CUDA graph was captured. For a clone, such as instantiating a
// graph makes, that is when its original was.
type GraphNode struct {
	// ID is the Shape.GraphNode of its ops, within the thread's process.
	ID     int64
	Time   int64
	Thread int32
}

const (
	nodeTime = iota
	nodeThread
	nodeID
	nodeOriginal
)

var nodeColumns = []column{
	nodeTime:     {name: "start"},
	nodeThread:   {name: "globalTid"},
	nodeID:       {name: "graphNodeId"},
	nodeOriginal: {name: "originalGraphNodeId", optional: true},
}

type nodeKey struct{ process, id int64 }

// nodeEvent is the creation or the cloning of a node. Its original is 0 if it has none.
type nodeEvent struct {
	nodeKey
	time, original int64
	thread         int32
}

// nodeFamily is the making of graphs' nodes.
type nodeFamily struct {
	source *source
	events []nodeEvent
}

func (*nodeFamily) part() Parts { return GraphNodes }

func (f *nodeFamily) plan(l *loader) (err error) {
	f.source, err = l.plan("CUDA_GRAPH_NODE_EVENTS", nodeColumns)
	return err
}

func (f *nodeFamily) read(l *loader) (err error) {
	f.events, err = collect(l, f.source, stateless(func(r row, event *nodeEvent) bool {
		*event = nodeEvent{
			nodeKey:  nodeKey{processKey(r[nodeThread].Int), r[nodeID].Int},
			time:     r[nodeTime].Int,
			original: r[nodeOriginal].Int,
			thread:   l.threads.id(r[nodeThread].Int),
		}
		return l.timed(&r[nodeTime], &r[nodeTime], mayBeEmpty)
	}))
	return err
}

func (f *nodeFamily) finish(l *loader, ids *numbering) {
	// A clone has a row of its creation too, which does not say where it came from.
	telling := map[nodeKey]*nodeEvent{}
	for i := range f.events {
		event := &f.events[i]
		other := telling[event.nodeKey]
		if other == nil || other.original == 0 && (event.original != 0 || event.time < other.time) {
			telling[event.nodeKey] = event
		}
	}
	keys := slices.SortedFunc(maps.Keys(telling), func(a, b nodeKey) int {
		return cmp.Or(cmp.Compare(a.process, b.process), cmp.Compare(a.id, b.id))
	})
	origins := map[nodeKey]*nodeEvent{}
	for _, key := range keys {
		if origin := originOf(key, telling, origins); origin != nil {
			node := GraphNode{ID: key.id, Time: origin.time, Thread: ids.threads[origin.thread]}
			l.trace.GraphNodes = append(l.trace.GraphNodes, node)
		}
	}
}

// originOf follows a node's originals to the first, and remembers that in origins for all on the way.
// It is nil if they lead to a node without a row, or round in a circle.
func originOf(key nodeKey, telling, origins map[nodeKey]*nodeEvent) *nodeEvent {
	var way []nodeKey
	origin, known := origins[key]
	for !known {
		origins[key] = nil // so that a circle ends here
		way = append(way, key)
		origin = telling[key]
		if origin == nil || origin.original == 0 {
			break
		}
		key.id = origin.original
		origin, known = origins[key]
	}
	for _, passed := range way {
		origins[passed] = origin
	}
	return origin
}

func (*nodeFamily) check(t *Trace) error {
	return checkEach("GraphNodes", len(t.GraphNodes), func(i int) error {
		node := &t.GraphNodes[i]
		return cmp.Or(t.checkOnThread(node.Thread), checkSpan(node.Time, node.Time))
	})
}
