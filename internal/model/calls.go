package model

import (
	"regexp"
	"strings"

	"github.com/nsysq/nsysq/trace"
)

// Class is what a call's name says about it.
type Class struct {
	// Name lacks the version suffix.
	Name string
	// Sync is set if it waits for the GPU, and Alloc if it allocates, maps or frees.
	Sync, Alloc bool
	// LaunchesCode is set for a kernel or graph, and MovesBytes for a copy or memset.
	LaunchesCode, MovesBytes bool
	// LaunchesGraph is set for those of LaunchesCode that replay a graph.
	LaunchesGraph bool
	// PlainMemcpy is set for a copy that is not asynchronous.
	PlainMemcpy bool
	// Between BeginsCapture and EndsCapture, launches go into a graph and do not run.
	BeginsCapture, EndsCapture bool
}

// AsksForWork reports whether such a call should leave an op.
func (c *Class) AsksForWork() bool { return c.LaunchesCode || c.MovesBytes }

var (
	versionSuffix = regexp.MustCompile(`_v\d{4,}$`)
	launchesCode  = regexp.MustCompile(`Launch.*Kernel|GraphLaunch`)
	movesBytes    = regexp.MustCompile(`^cu(da)?Mem(cpy|set)`)
	allocates     = regexp.MustCompile(`Alloc|alloc|Free|Array(3D)?(Create|Destroy)|` +
		`^cuMem(Create|Release|Map|Unmap|SetAccess|AddressReserve)`)
)

func classify(names []string) []Class {
	classes := make([]Class, len(names))
	for i, name := range names {
		classes[i] = Class{
			Name:          versionSuffix.ReplaceAllString(name, ""),
			Sync:          strings.Contains(name, "Synchronize"),
			Alloc:         allocates.MatchString(name),
			LaunchesCode:  launchesCode.MatchString(name),
			MovesBytes:    movesBytes.MatchString(name),
			LaunchesGraph: strings.Contains(name, "GraphLaunch"),
			PlainMemcpy:   strings.Contains(name, "Memcpy") && !strings.Contains(name, "Async"),
			BeginsCapture: strings.Contains(name, "BeginCapture"),
			EndsCapture:   strings.Contains(name, "EndCapture"),
		}
	}
	return classes
}

// Pageable reports whether a copy touches pageable memory.
func Pageable(copied *trace.Shape) bool {
	return copied.Source == trace.Pageable || copied.Destination == trace.Pageable
}
