package compare

import (
	"github.com/nsysq/nsysq/internal/symbol"
	"github.com/nsysq/nsysq/trace"
)

// A kernel's distinct name depends on which others there are, so it is given only once all runs are known.

func labelOf(k symbol.Kernel) trace.Label { return trace.Label{Domain: k.Short, Name: k.Full} }

func kernelOf(label trace.Label) symbol.Kernel {
	return symbol.Kernel{Short: label.Domain, Full: label.Name}
}

// nameKernels labels the kernels of the runs that are unnamed. Kernels with one telling name stay one row unless
// some run has two of them: a kernel that gained a parameter, or another tile size, is still to be compared.
func nameKernels(sides [][]Run) {
	var runs []*Run
	for _, side := range sides {
		for i := range side {
			if side[i].unnamed {
				runs = append(runs, &side[i])
			}
		}
	}
	standsFor := standIns(runs)
	var labels []trace.Label
	var kernels []symbol.Kernel
	for label, kernel := range standsFor {
		labels = append(labels, label)
		kernels = append(kernels, kernel)
	}
	final := map[trace.Label]trace.Label{}
	for i, name := range symbol.Distinguish(kernels) {
		final[labels[i]] = trace.Label{Name: name}
	}
	for _, run := range runs {
		run.costs = relabel(run.costs, final)
		run.shapes = relabel(run.shapes, final)
		run.unnamed = false
	}
}

// standIns gives each label its own kernel, or one with the telling name that all of its row have.
func standIns(runs []*Run) map[trace.Label]symbol.Kernel {
	telling := map[trace.Label]string{}
	isShared := map[string]bool{}
	for _, run := range runs {
		seen := map[string]bool{}
		for label := range run.costs {
			if _, known := telling[label]; !known {
				telling[label] = kernelOf(label).Telling()
			}
			name := telling[label]
			isShared[name] = isShared[name] || seen[name]
			seen[name] = true
		}
	}
	standsFor := map[trace.Label]symbol.Kernel{}
	for label, name := range telling {
		standsFor[label] = symbol.Kernel{Short: name, Full: name}
		if isShared[name] {
			standsFor[label] = kernelOf(label)
		}
	}
	return standsFor
}

func relabel[T any](old map[trace.Label]T, final map[trace.Label]trace.Label) map[trace.Label]T {
	relabelled := make(map[trace.Label]T, len(old))
	for label, value := range old {
		relabelled[final[label]] = value
	}
	return relabelled
}
