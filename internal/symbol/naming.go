// Package symbol reads the demangled names of C++ functions, and gives kernels names that people can tell apart.
package symbol

import (
	"cmp"

	"github.com/nsysq/nsysq/trace"
)

// Naming is a form of a kernel's name.
type Naming uint8

// The namings. All but Short need the trace's full names.
const (
	// Short is the bare function: "reduce".
	Short Naming = iota
	// Distinct adds what tells it from the others: "reduce<MaxOps>".
	Distinct
	// Base has its namespaces: "at::native::reduce".
	Base
	// Full has all: "void at::native::reduce<4, MaxOps<float>>(int)".
	Full
	// Mangled is the compiler's symbol or, where the trace has none, the full name. It needs [trace.MangledNames].
	Mangled
)

// Namings lists those for people, from the briefest.
var Namings = []Naming{Short, Distinct, Base, Full}

func (n Naming) String() string {
	return [...]string{Short: "short", Distinct: "distinct", Base: "base", Full: "full", Mangled: "mangled"}[n]
}

// Kernel is the two names that an export records of one.
type Kernel struct{ Short, Full string }

// Of is those of a shape.
func Of(shape *trace.Shape) Kernel { return Kernel{shape.Name, shape.FullName} }

// Names gives each shape's name.
func Names(t *trace.Trace, naming Naming) []string {
	kernels := make([]Kernel, len(t.Shapes))
	for i := range t.Shapes {
		kernels[i] = Of(&t.Shapes[i])
	}
	names := NamesOf(kernels, naming)
	if naming == Mangled {
		for i := range names {
			names[i] = cmp.Or(t.Shapes[i].MangledName, names[i])
		}
	}
	return names
}

// NamesOf is Names for any kernels. It knows no mangled names.
func NamesOf(kernels []Kernel, naming Naming) []string {
	if naming == Distinct {
		return Distinguish(kernels)
	}
	names := make([]string, len(kernels))
	for i, k := range kernels {
		switch naming {
		case Short:
			names[i] = k.Short
		case Base:
			names[i] = BaseName(k.Full)
		default:
			names[i] = k.Full
		}
	}
	return names
}
