//go:build linux

package main

import (
	"bytes"
	"context"
	"os"
	"runtime/pprof"

	"github.com/google/pprof/profile"

	"github.com/nsysq/nsysq/internal/analysis/ranges"
	"github.com/nsysq/nsysq/internal/session/prepare"
	"github.com/nsysq/nsysq/trace"
)

const (
	// guide is the profile that go build finds by itself. It tells the compiler which calls are worth inlining.
	guide = "cmd/nsysq/default.pgo"
	// guideRounds give a few thousand samples on an export of a gigabyte.
	guideRounds = 20
)

// writeGuide profiles the work of the command ranges, most of which all commands share.
func writeGuide() error {
	path, err := chosenExport()
	if err != nil {
		return err
	}
	var recorded bytes.Buffer
	if err := pprof.StartCPUProfile(&recorded); err != nil {
		return err
	}
	for range guideRounds {
		if err := measureRanges(path); err != nil {
			return err
		}
	}
	pprof.StopCPUProfile()

	p, err := profile.Parse(&recorded)
	if err != nil {
		return err
	}
	forgetPaths(p)
	var packed bytes.Buffer
	if err := p.Write(&packed); err != nil {
		return err
	}
	return os.WriteFile(guide, packed.Bytes(), 0o666)
}

func measureRanges(path string) error {
	var options prepare.Options
	t, err := trace.Read(context.Background(), path, trace.Options{Fold: options.FoldOnLoad(), PackRanges: true})
	if err != nil {
		return err
	}
	m, err := prepare.Model(t, options)
	if err != nil {
		return err
	}
	ranges.ByName(m, ranges.Filter{})
	return nil
}

// forgetPaths keeps this machine's folders out of the repository. The compiler goes by names and line numbers.
func forgetPaths(p *profile.Profile) {
	for _, function := range p.Function {
		function.Filename = ""
	}
	for _, mapping := range p.Mapping {
		mapping.File = ""
	}
}
