package trace

import (
	"fmt"
	"sync"

	"github.com/nsysq/nsysq/internal/base/huge"
)

// defaultDomain is the id of the domain that has no name.
const defaultDomain = 0

// domainKey identifies an NVTX domain: each process numbers its own.
type domainKey struct{ process, id int64 }

// rawLabel is a Label before domains and string ids are resolved. Its text is already folded.
type rawLabel struct {
	domain domainKey // zero for the default domain
	textID int64
	text   string
}

// plainLabel has neither a domain nor a registered string. Other labels are called qualified.
func plainLabel(text string) rawLabel { return rawLabel{textID: noString, text: text} }

func (raw *rawLabel) isPlain() bool { return raw.textID == noString && raw.domain.id == defaultDomain }

// shortestSuffix is the least that folding must cut from a name for it to count as Suffixed.
const shortestSuffix = len(", seq = 0")

// labelSet gathers the labels of ranges while their rows are decoded.
type labelSet struct {
	pool    pool[rawLabel]
	domains definitions[domainKey]

	lock     sync.Mutex
	suffixed []int32 // provisional ids
}

func (s *labelSet) noteSuffixed(id int32) {
	s.lock.Lock()
	defer s.lock.Unlock()
	s.suffixed = append(s.suffixed, id)
}

func (s *labelSet) wantStrings(strings *stringTable) {
	s.domains.wantStrings(strings)
	for i := range s.pool.keys {
		strings.want(s.pool.keys[i].textID)
	}
}

// labelNumbering gives labels their final indices, in the order in which it is asked for them.
//
// Several raw labels can turn out to be one Label: a name may be plain text in one row and a registered string in
// another, and two processes have different keys for a domain of the same name. One of them then stands for all:
//
//	provisional id   raw label                           Label     index
//	0                string 12, which is "step"          step      0, as its plain twin has
//	1                "step"                              step      0
//	2                "send" in domain 1 of process 40    MPI:send  1
//	3                "send" in domain 3 of process 41    MPI:send  1, as the first with that Label has
//
// Plain labels differ from each other already, so only qualified ones go into a map. That spares one of millions.
type labelNumbering struct {
	loader    *loader
	set       *labelSet
	labels    []Label
	indices   []int32         // by provisional id
	qualified map[Label]int32 // the provisional id that stands for each
}

func newLabelNumbering(l *loader, set *labelSet) *labelNumbering {
	count := len(set.pool.keys)
	return &labelNumbering{
		loader:    l,
		set:       set,
		labels:    huge.Make[Label](0, count),
		indices:   unnumberedIDs(count),
		qualified: map[Label]int32{},
	}
}

// index turns a provisional id into an index in labels.
func (n *labelNumbering) index(id int32) int32 {
	if n.indices[id] == unnumbered {
		n.number(id)
	}
	return n.indices[id]
}

func (n *labelNumbering) number(id int32) {
	label := n.resolve(&n.set.pool.keys[id])
	leader := n.leader(id, label)
	if n.indices[leader] == unnumbered {
		n.indices[leader] = int32(len(n.labels))
		n.labels = append(n.labels, label)
	}
	n.indices[id] = n.indices[leader]
}

// leader is the provisional id that stands for all with the same Label.
func (n *labelNumbering) leader(id int32, label Label) int32 {
	if n.set.pool.keys[id].isPlain() {
		return id
	}
	if twin, ok := n.set.pool.find(plainLabel(label.Name)); ok && label.Domain == "" {
		return twin
	}
	if first, ok := n.qualified[label]; ok {
		return first
	}
	n.qualified[label] = id
	return id
}

func (n *labelNumbering) resolve(raw *rawLabel) Label {
	l := n.loader
	label := Label{Name: raw.text}
	if raw.isPlain() {
		return label
	}
	if registered, ok := l.strings.texts[raw.textID]; ok {
		label.Name = registered
		if l.Fold != nil {
			label.Name = string(l.Fold([]byte(registered)))
		}
	}
	if raw.domain.id != defaultDomain {
		name, defined := n.set.domains.name(raw.domain, &l.strings)
		if !defined {
			name = fmt.Sprintf("domain %d", raw.domain.id)
		}
		label.Domain = name
	}
	return label
}

// suffixed is Trace.Suffixed. Every label must have been numbered.
func (n *labelNumbering) suffixed() []bool {
	suffixed := make([]bool, len(n.labels))
	for _, id := range n.set.suffixed {
		suffixed[n.indices[id]] = true
	}
	// Registered strings were not folded with their rows, but only by resolve.
	for id := range n.set.pool.keys {
		textID := n.set.pool.keys[id].textID
		if textID == noString {
			continue
		}
		index := n.indices[id]
		whole := n.loader.strings.textOr(textID, "")
		if len(whole)-len(n.labels[index].Name) >= shortestSuffix {
			suffixed[index] = true
		}
	}
	return suffixed
}

func (t *Trace) checkSuffixed() error {
	if len(t.Suffixed) > len(t.Labels) {
		return fmt.Errorf("Suffixed[%d] has no label; cut Suffixed to the length of Labels", len(t.Labels))
	}
	return nil
}
