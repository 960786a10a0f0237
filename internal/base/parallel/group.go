package parallel

import (
	"fmt"
	"runtime/debug"
	"sync"
	"sync/atomic"
)

// Group is a sync.WaitGroup that hands a task's panic to the goroutine that waits. Left alone, that panic
// would end the program at once, with no deferred call run and the temporary files still there.
type Group struct {
	running sync.WaitGroup
	first   atomic.Pointer[Panic]
}

// Panic is what Wait panics with. It keeps the stack of the task, which that of Wait does not show.
type Panic struct {
	Value any
	stack []byte
}

func (p *Panic) Error() string { return fmt.Sprintf("%v\n\n%s", p.Value, p.stack) }

// Go runs a task on a goroutine of its own.
func (g *Group) Go(task func()) {
	g.running.Go(func() {
		defer g.keepPanic()
		task()
	})
}

func (g *Group) keepPanic() {
	switch value := recover().(type) {
	case nil:
	case *Panic: // from a group inside this one
		g.first.CompareAndSwap(nil, value)
	default:
		g.first.CompareAndSwap(nil, &Panic{Value: value, stack: debug.Stack()})
	}
}

// Wait waits for all tasks, and then panics if one of them did.
func (g *Group) Wait() {
	g.running.Wait()
	if first := g.first.Load(); first != nil {
		panic(first)
	}
}
