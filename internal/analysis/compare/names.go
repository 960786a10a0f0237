package compare

import (
	"regexp"

	"github.com/nsysq/nsysq/internal/symbol"
	"github.com/nsysq/nsysq/trace"
)

// A kernel's distinct name depends on which others there are, so it is given only once all runs are known.

func labelOf(k symbol.Kernel) trace.Label { return trace.Label{Domain: k.Short, Name: k.Full} }

func kernelOf(label trace.Label) symbol.Kernel {
	return symbol.Kernel{Short: label.Domain, Full: label.Name}
}

// nameKernels labels the kernels of the runs that are unnamed. Kernels that are alike stay one row unless some
// run has two of them: a kernel that gained a parameter, or another tile size, is still to be compared.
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

var tileSize = regexp.MustCompile(`\d+(x\d+)+`)

// standIns gives each label its own kernel, or one with a name that fits all of its row.
func standIns(runs []*Run) map[trace.Label]symbol.Kernel {
	telling := map[trace.Label]string{}
	untiled := map[trace.Label]string{}
	for _, run := range runs {
		for label := range run.costs {
			if _, known := telling[label]; !known {
				k := kernelOf(label)
				telling[label] = k.Telling()
				untiled[label] = k.Short + tileSize.ReplaceAllString(telling[label][len(k.Short):], "*")
			}
		}
	}
	tilings := map[string]map[string]bool{}
	for label, name := range untiled {
		if tilings[name] == nil {
			tilings[name] = map[string]bool{}
		}
		tilings[name][telling[label]] = true
	}
	sharesTelling := sharedInARun(runs, telling)
	sharesUntiled := sharedInARun(runs, untiled)
	standsFor := map[trace.Label]symbol.Kernel{}
	for label, name := range telling {
		if anyTile := untiled[label]; len(tilings[anyTile]) > 1 && !sharesUntiled[anyTile] {
			name = anyTile
		}
		standsFor[label] = symbol.Kernel{Short: name, Full: name}
		if sharesTelling[name] {
			standsFor[label] = kernelOf(label)
		}
	}
	return standsFor
}

// sharedInARun says which names two kernels of one run have.
func sharedInARun(runs []*Run, names map[trace.Label]string) map[string]bool {
	isShared := map[string]bool{}
	for _, run := range runs {
		seen := map[string]bool{}
		for label := range run.costs {
			name := names[label]
			isShared[name] = isShared[name] || seen[name]
			seen[name] = true
		}
	}
	return isShared
}

func relabel[T any](old map[trace.Label]T, final map[trace.Label]trace.Label) map[trace.Label]T {
	relabelled := make(map[trace.Label]T, len(old))
	for label, value := range old {
		relabelled[final[label]] = value
	}
	return relabelled
}
