// Package parallel spreads work that cannot fail over the cores. A task's panic reaches the caller.
package parallel

import (
	"runtime"
	"sync/atomic"
)

// mostWorkers is where memory becomes the limit, and not cores.
const mostWorkers = 8

// Workers is how many goroutines share a sweep.
func Workers() int { return min(runtime.GOMAXPROCS(0), mostWorkers) }

// Do runs the tasks at the same time and waits for them.
func Do(tasks ...func()) {
	var all Group
	for _, task := range tasks {
		all.Go(task)
	}
	all.Wait()
}

// Each calls task for 0..n-1 on a few goroutines and waits for them.
func Each(n int, task func(i int)) {
	var taken atomic.Int64
	next := func() int { return int(taken.Add(1)) - 1 }
	var all Group
	for range min(Workers(), n) {
		all.Go(func() {
			for i := next(); i < n; i = next() {
				task(i)
			}
		})
	}
	all.Wait()
}

// Split calls task on consecutive parts of 0..n-1 and waits for them.
func Split(n int, task func(from, to int)) {
	const partSize = 1 << 16
	parts := (n + partSize - 1) / partSize
	Each(parts, func(i int) {
		from := i * partSize
		task(from, min(from+partSize, n))
	})
}
