// Package nvtx works out which NVTX range owns which GPU op: a range owns what was launched inside
// it, whenever that ran. Its [Attribution] is the input of package stats.
package nvtx

import (
	"regexp"

	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/trace"
)

// Scope says from which threads a range admits launches.
type Scope uint8

// The scopes.
const (
	// ScopeAuto admits a range's own thread and, on the host thread, PyTorch's autograd threads.
	ScopeAuto = Scope(model.Auto)
	// ScopeThread admits only a range's own thread, as Nsight Systems does.
	ScopeThread = Scope(model.Thread)
	// ScopeProcess admits every thread of the process.
	ScopeProcess = Scope(model.Process)
)

// Rename replaces each range name that Pattern matches by Name, in which $1 is the first group.
type Rename struct {
	Pattern *regexp.Regexp
	Name    string
}

// Selection is the part of a trace to analyse. The zero value selects all of it.
// Ranges are clipped to it; an op counts whole if it was launched inside it.
type Selection struct {
	// From and To are nanoseconds since the capture's start; nil is no bound.
	From, To *int64
	// Within is a range's "name" or "domain:name".
	Within        string
	PIDs, Devices []int64
}

// Options are the choices that change who owns what. The zero value gives the defaults of the nsysq command.
type Options struct {
	Scope Scope
	// BlockedAfter is the nanoseconds from which any CUDA call counts as waiting; 0 means 100 µs.
	BlockedAfter int64
	// Of Renames, the first that matches applies.
	Renames   []Rename
	Selection Selection
}

// Attribution ties a trace's ops to its ranges. It is safe for concurrent use.
type Attribution model.Handle

// Attribute prepares a trace for analysis. It fails if the selection names something that the trace lacks.
func Attribute(t *trace.Trace, options Options) (*Attribution, error) {
	o := model.Options{Scope: model.Scope(options.Scope), BlockedAfter: options.BlockedAfter, Selection: model.Selection(options.Selection)}
	for _, rename := range options.Renames {
		o.Renames = append(o.Renames, model.Rename(rename))
	}
	m, err := model.New(t, o)
	if err != nil {
		return nil, err
	}
	return (*Attribution)(model.Wrap(m)), nil
}

func (a *Attribution) model() *model.Model { return model.Unwrap((*model.Handle)(a)) }

// Ranges are the selected instances, to which the other methods refer by index. Do not change them.
func (a *Attribution) Ranges() []trace.Range { return a.model().Ranges }

// Label is the domain and name of an instance, after renaming.
func (a *Attribution) Label(instance int) trace.Label { return *a.model().Label(int32(instance)) }

// Owner is the innermost owner of the op with that index in the trace. An op that is not selected has none.
func (a *Attribution) Owner(op int) (instance int, ok bool) {
	if !a.model().OpSelected(op) {
		return model.None, false
	}
	owner := a.model().Owners()(op)
	return int(owner), owner != model.None
}

// Parents gives, for each instance, the innermost one that holds it whole, or -1.
func (a *Attribution) Parents() []int32 { return a.model().Parents(true) }
