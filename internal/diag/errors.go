package diag

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/model/quality"
	"github.com/nsysq/nsysq/trace"
)

// The exit codes, beside 0.
const (
	// ExitFailure is for bad input, and ExitUsage for a mistake in the command line.
	ExitFailure = 1
	ExitUsage   = 2
	// ExitGate is for a gate that failed, and ExitUntested for one that had nothing to go by.
	ExitGate     = 3
	ExitUntested = 4
)

// UsageError is a mistake in the command line rather than in an input.
type UsageError struct{ error }

// Usagef makes a UsageError.
func Usagef(format string, args ...any) error { return UsageError{fmt.Errorf(format, args...)} }

// AsUsage makes a UsageError of an error, and leaves nil as it is.
func AsUsage(err error) error {
	if err == nil {
		return nil
	}
	return UsageError{err}
}

// IsUsage reports whether an error is or wraps a UsageError.
func IsUsage(err error) bool { return errors.As(err, new(UsageError)) }

// FindRange is [model.Model.Find] with an error for users.
func FindRange(m *model.Model, text string) (int32, error) {
	name, err := m.Find(text)
	return name, ExplainSelection(m.Trace, err)
}

// ExplainSelection gives the model's errors their cause and cure, and leaves any other as it is.
func ExplainSelection(t *trace.Trace, err error) error {
	if noRange, ok := errors.AsType[*model.RangeError](err); ok {
		return explainRange(t, noRange)
	}
	if noID, ok := errors.AsType[*model.IDError](err); ok {
		return explainID(noID)
	}
	return err
}

func explainRange(t *trace.Trace, e *model.RangeError) error {
	var choices []string
	for _, label := range e.Ambiguous {
		choices = append(choices, strconv.Quote(label.String()))
	}
	if len(choices) > 0 {
		return fmt.Errorf("range %q is in several domains; choose from %s", e.Text, human.List(choices, 8))
	}
	if len(e.Others) == 0 {
		cure := CureFor(t, quality.RangeData, "`nsysq explain no-ranges` shows how to add some.")
		return fmt.Errorf("no range %q: no NVTX range was read here. %s", e.Text, cure)
	}
	for _, label := range e.Others {
		choices = append(choices, label.String())
	}
	return fmt.Errorf("no range %q; did you mean %q? `nsysq ranges` lists them", e.Text, human.Nearest(e.Text, choices))
}

func explainID(e *model.IDError) error {
	what := "pid"
	if e.Device {
		what = "device"
	}
	if len(e.Known) == 0 {
		return fmt.Errorf("no %s %d, nor any other; leave out --%s", what, e.ID, what)
	}
	var choices []string
	for _, id := range e.Known {
		choices = append(choices, strconv.FormatInt(id, 10))
	}
	return fmt.Errorf("no %s %d; choose from %s", what, e.ID, human.List(choices, 16))
}
