package nsysstats

import (
	"regexp"

	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/trace"
)

var fourDigitVersion = regexp.MustCompile(`_v\d{4}$`)

// CallName is a call's name as these reports show it.
func CallName(name string) string { return fourDigitVersion.ReplaceAllString(name, "") }

// Calls sums the CUDA or the OS calls by name.
func Calls(m *model.Model, calls []trace.Call) []Sum {
	s := newKeyedSummary()
	rowOf := make([]int, len(m.Trace.CallNames))
	for i, name := range m.Trace.CallNames {
		rowOf[i] = s.row(Key{Name: CallName(name)})
	}
	for i := range calls {
		call := &calls[i]
		if m.CallSelected(call) {
			s.add(rowOf[call.Name], call.End-call.Start)
		}
	}
	return s.finish()
}

// Ops sums the durations, or with sizes the bytes, of some kinds of op by their full names.
func Ops(m *model.Model, sizes bool, kinds ...trace.OpKind) []Sum {
	t := m.Trace
	s := newKeyedSummary()
	rowOf := make([]int, len(t.Shapes))
	for i := range t.Shapes {
		rowOf[i] = s.row(Key{Name: t.Shapes[i].FullName})
	}
	for _, i := range m.SelectedOps(kinds...) {
		op := &t.Ops[i]
		value := op.End - op.Start
		if sizes {
			value = t.Shapes[op.Shape].Bytes
		}
		if value >= 0 { // else the export lacks the size
			s.add(rowOf[op.Shape], value)
		}
	}
	return s.finish()
}
