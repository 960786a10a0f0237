// Command nsysq answers questions about an NVIDIA Nsight Systems capture from its SQLite export.
package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"syscall"

	"github.com/nsysq/nsysq/internal/base/parallel"
	"github.com/nsysq/nsysq/internal/diag"
	"github.com/nsysq/nsysq/internal/files/output"
	"github.com/nsysq/nsysq/internal/files/scratch"
)

func main() { os.Exit(run(os.Args[1:])) }

// exitError ends the program with a code, after its message if it has one.
type exitError struct {
	code    int
	message string
}

func (e exitError) Error() string { return e.message }

func run(args []string) (code int) {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		paceCollector()
	}
	ctx, cancel := context.WithCancel(context.Background())
	console := newConsole()
	cleanUp := func() {
		cancel()
		console.stopProgress()
		scratch.Close()
	}
	defer cleanUp()
	defer func() {
		if fault := recover(); fault != nil {
			console.sayPanic(fault)
			code = diag.ExitFailure
		}
	}()
	interrupted := exitOnSignal(console, cleanUp)

	root := newRoot(console)
	root.SetArgs(normalise(root, args))
	err := root.ExecuteContext(ctx)
	select {
	case <-interrupted:
		select {} // the error is only the interruption's, and exitOnSignal is ending the program
	default:
	}
	return exitCode(console, err)
}

// paceCollector collects garbage often, which keeps the peak low and costs little, since the heap is mostly
// pointer-free events. But it holds off for the first megabytes: twenty collections of a tiny heap were a fifth of a
// usual run, and the first large slice had to be cleared if it began in memory that they had freed.
func paceCollector() {
	const firstHeap, percent = 48 << 20, 25
	debug.SetGCPercent(-1)
	debug.SetMemoryLimit(firstHeap)
	afterFirst := func(struct{}) {
		debug.SetGCPercent(percent)
		debug.SetMemoryLimit(math.MaxInt64)
	}
	// Nothing refers to the object, so the first collection frees it. A smaller one might share a block with others.
	runtime.AddCleanup(new([64]byte), afterFirst, struct{}{})
}

// exitOnSignal cleans up and ends the program when it is told to stop. It closes the channel first.
func exitOnSignal(console *console, cleanUp func()) <-chan struct{} {
	// A closed pipe must come back as an error, so that temporary files are still removed.
	signal.Ignore(syscall.SIGPIPE)
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	interrupted := make(chan struct{})
	go func() {
		const signalExits = 128 // as shells number them
		defer console.exitOnPanic()
		received, _ := (<-signals).(syscall.Signal)
		close(interrupted)
		cleanUp()
		os.Exit(signalExits + int(received))
	}()
	return interrupted
}

func exitCode(console *console, err error) int {
	var exit exitError
	switch {
	case err == nil || output.IsClosedPipe(err):
		return 0
	case errors.As(err, &exit):
		console.say(exit.message)
		return exit.code
	case diag.IsUsage(err):
		console.say(err.Error())
		return diag.ExitUsage
	}
	console.say(err.Error())
	return diag.ExitFailure
}

// sayPanic reports a fault of nsysq's own.
func (c *console) sayPanic(fault any) {
	if ofTask, ok := fault.(*parallel.Panic); ok {
		fault = ofTask.Value
	}
	c.say(fmt.Sprintf("internal error: %v; please report it, with the command that you ran", fault))
}

// exitOnPanic is deferred by the goroutines that nothing waits for, whose panic cannot reach run.
func (c *console) exitOnPanic() {
	if fault := recover(); fault != nil {
		c.sayPanic(fault)
		scratch.Close()
		os.Exit(diag.ExitFailure)
	}
}
