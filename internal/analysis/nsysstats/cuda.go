package nsysstats

import (
	"fmt"
	"regexp"

	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/symbol"
	"github.com/nsysq/nsysq/trace"
)

var fourDigitVersion = regexp.MustCompile(`_v\d{4}$`)

// CallName is a call's name as these reports show it.
func CallName(name string) string { return fourDigitVersion.ReplaceAllString(name, "") }

// Calls sums the CUDA or the OS calls by name.
func Calls(m *model.Model, calls []trace.Call) *Sums {
	s := newKeyedSummary()
	s.addCalls(m, calls)
	return s.finish()
}

func (s *keyedSummary) addCalls(m *model.Model, calls []trace.Call) {
	rowOf := make([]int, len(m.Trace.CallNames))
	for i, name := range m.Trace.CallNames {
		rowOf[i] = s.row(Key{Name: CallName(name), Category: API})
	}
	for i := range calls {
		call := &calls[i]
		if m.CallSelected(call) {
			s.add(rowOf[call.Name], call.End-call.Start)
		}
	}
}

// OpOptions say which ops are summed, and how.
type OpOptions struct {
	Kinds  []trace.OpKind
	Naming symbol.Naming
	// Sizes sums bytes in place of durations. ByLaunch also tells kernels apart by grid and block.
	Sizes, ByLaunch bool
	// WithCalls puts the CUDA calls into the same table.
	WithCalls bool
}

// Ops sums some kinds of op by name.
func Ops(m *model.Model, o OpOptions) *Sums {
	t := m.Trace
	s := newKeyedSummary()
	names := symbol.Names(t, o.Naming)
	rowOf := model.Filled(len(t.Shapes), model.None)
	launches := map[[2][3]int64]int32{}
	for _, i := range m.SelectedOps(o.Kinds...) {
		op := &t.Ops[i]
		shape := &t.Shapes[op.Shape]
		if rowOf[op.Shape] == model.None {
			key := Key{Name: names[op.Shape], Category: categoryOf(op.Kind)}
			if o.ByLaunch {
				key.Launch = firstWith(launches, shape, op.Shape)
			}
			rowOf[op.Shape] = s.row(key)
		}
		value := op.End - op.Start
		if o.Sizes {
			value = shape.Bytes
		}
		if value >= 0 { // else the export lacks the size
			s.add(rowOf[op.Shape], value)
		}
	}
	if o.WithCalls {
		s.addCalls(m, t.Calls)
	}
	return s.finish()
}

func categoryOf(kind trace.OpKind) Category {
	if kind == trace.Kernel {
		return Kernel
	}
	return Memory
}

// firstWith is the index of the first shape that was met with the grid and block of this one.
func firstWith(met map[[2][3]int64]int32, shape *trace.Shape, index int32) int32 {
	launch := [2][3]int64{shape.Grid, shape.Block}
	if _, known := met[launch]; !known {
		met[launch] = index
	}
	return met[launch]
}

// Dimensions writes a grid or a block as these reports do, and is "" if it is unknown.
func Dimensions(xyz [3]int64) string {
	if xyz[0] < 0 {
		return ""
	}
	return fmt.Sprintf("%4d %4d %4d", xyz[0], xyz[1], xyz[2])
}
