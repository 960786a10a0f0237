package session

import (
	"context"
	"os"
	"runtime"
	"strings"

	"golang.org/x/sync/semaphore"

	"github.com/nsysq/nsysq/internal/base/parallel"
	"github.com/nsysq/nsysq/internal/diag"
)

// Batch says how many exports are read.
type Batch struct {
	// KeepGoing passes over an export that is bad.
	KeepGoing bool
	// Exports are read at the same time while they fit in Memory bytes. A larger one is read alone.
	Memory int64
}

// DefaultBatch applies unless the user says otherwise.
var DefaultBatch = Batch{Memory: 64e6}

// Work is something to do with each of many exports.
type Work[T any] struct {
	Batch Batch
	Needs Needs
	// Compute runs for a few exports at a time. What it returns must not refer to the capture,
	// or that memory is not freed.
	Compute func(*Capture) (T, error)
	// Use gets the results one by one, in the order of the names.
	Use func(name string, result T)
}

// outcome is what became of one export.
type outcome[T any] struct {
	name   string
	result T
	err    error
}

// ForEach does the work. It returns a warning for each export that was passed over, and fails if all were.
func ForEach[T any](s *Session, names []string, work Work[T]) (passedOver diag.List, err error) {
	ctx, cancel := context.WithCancel(s.Context)
	var running parallel.Group
	defer running.Wait()
	defer cancel()

	// Each export has a channel of its own, and those queue up in order.
	queue := make(chan chan outcome[T], parallel.Workers())
	running.Go(func() { work.startAll(ctx, s, names, &running, queue) })
	var firstError error
	for done := range queue {
		o, finished := <-done
		switch {
		case !finished:
			return nil, nil // it panicked, and the deferred Wait raises that here
		case o.err == nil:
			work.Use(o.name, o.result)
		case !work.Batch.KeepGoing || diag.IsUsage(o.err):
			return nil, o.err
		default:
			message := strings.TrimPrefix(o.err.Error(), o.name+": ")
			passedOver.Add(diag.Remark{Code: diag.BadInput, Message: message, Source: o.name})
			if firstError == nil {
				firstError = o.err
			}
		}
	}
	if len(passedOver) == len(names) {
		return nil, firstError
	}
	return passedOver, s.Context.Err()
}

// startAll starts each export's work as soon as there is memory for it.
func (w Work[T]) startAll(
	ctx context.Context, s *Session, names []string, running *parallel.Group, queue chan<- chan outcome[T],
) {
	defer close(queue)
	limit := w.Batch.Memory
	budget := semaphore.NewWeighted(limit)
	for _, name := range names {
		weight := expectedMemory(s.Path(name), limit)
		if budget.Acquire(ctx, weight) != nil {
			return
		}
		done := make(chan outcome[T], 1)
		running.Go(func() {
			defer budget.Release(weight)
			defer close(done)
			done <- w.compute(s, name)
			if weight > limit/4 {
				runtime.GC() // so that the next export reuses this one's memory
			}
		})
		select {
		case queue <- done:
		case <-ctx.Done():
			return
		}
	}
}

func (w Work[T]) compute(s *Session, name string) outcome[T] {
	capture, err := s.Load(name, w.Needs)
	if err != nil {
		return outcome[T]{name: name, err: err}
	}
	result, err := w.Compute(capture)
	return outcome[T]{name: name, result: result, err: err}
}

// expectedMemory is what loading an export takes, up to the limit. Only a plain export's size tells.
func expectedMemory(path string, limit int64) int64 {
	const overhead = 4 << 20
	stat, err := os.Stat(path)
	if err != nil || !strings.HasSuffix(strings.ToLower(path), ".sqlite") {
		return limit
	}
	return min(stat.Size()/2+overhead, limit)
}
