package nvtx

import (
	"fmt"
	"regexp"

	"github.com/nsysq/nsysq/internal/framework"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/session/prepare"
	"github.com/nsysq/nsysq/trace"
)

// Scope says from which threads a range admits launches.
type Scope uint8

// The scopes.
const (
	// ScopeAuto admits a range's own thread and, on the host thread, PyTorch's autograd threads.
	ScopeAuto Scope = iota
	// ScopeThread admits only a range's own thread, as Nsight Systems does.
	ScopeThread
	// ScopeProcess admits every thread of the process.
	ScopeProcess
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

// LoadOptions say how [Load] reads an export. The zero value gives the defaults of the nsysq command.
type LoadOptions struct {
	Options
	Fold Fold
	// LinkBackward counts a PyTorch backward operator's work under the ranges around its forward operator,
	// as `nsysq ranges --link-backward` does.
	LinkBackward bool
	// Parts are loaded beside those that package stats needs.
	Parts trace.Parts
}

var (
	scopes = []model.Scope{ScopeAuto: model.Auto, ScopeThread: model.Thread, ScopeProcess: model.Process}
	folds  = []framework.Fold{
		CutSuffixes: framework.FoldSuffixes,
		CutNumbers:  framework.FoldNumbers,
		CutNothing:  framework.FoldNone,
	}
)

// internal checks the options, and gives them in the form that the commands use.
func (o LoadOptions) internal() (prepare.Options, error) {
	if int(o.Scope) >= len(scopes) {
		return prepare.Options{}, fmt.Errorf("there is no scope %d; use a constant such as ScopeAuto", o.Scope)
	}
	if int(o.Fold) >= len(folds) {
		return prepare.Options{}, fmt.Errorf("there is no fold %d; use a constant such as CutSuffixes", o.Fold)
	}
	options := model.Options{
		Scope:        scopes[o.Scope],
		BlockedAfter: o.BlockedAfter,
		Selection:    model.Selection(o.Selection),
	}
	for i, rename := range o.Renames {
		if rename.Pattern == nil {
			return prepare.Options{}, fmt.Errorf("Renames[%d] has no Pattern; give it one", i)
		}
		options.Renames = append(options.Renames, model.Rename(rename))
	}
	return prepare.Options{Options: options, Fold: folds[o.Fold], LinkBackward: o.LinkBackward}, nil
}
