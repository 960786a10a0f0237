// Package parallel spreads work that cannot fail over the cores. A task's panic reaches the caller.
package parallel

import (
	"runtime"
	"sync/atomic"
)

// Workers is how many goroutines share a sweep. Past eight, memory is the limit, not cores.
func Workers() int { return min(runtime.GOMAXPROCS(0), 8) }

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
	var next atomic.Int64
	var all Group
	for range min(Workers(), n) {
		all.Go(func() {
			for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
				task(i)
			}
		})
	}
	all.Wait()
}

// Split calls task on consecutive parts of 0..n-1 and waits for them.
func Split(n int, task func(from, to int)) {
	const part = 1 << 16
	Each((n+part-1)/part, func(i int) { task(i*part, min(n, (i+1)*part)) })
}
