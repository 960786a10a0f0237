package parallel

import (
	"strings"
	"sync/atomic"
	"testing"
)

func explode() { panic("boom") }

func panicOf(run func()) (caught *Panic) {
	defer func() { caught, _ = recover().(*Panic) }()
	run()
	return nil
}

func TestPanicReachesTheCallerWithItsStack(t *testing.T) {
	for name, run := range map[string]func(){
		"Do":     func() { Do(func() {}, explode) },
		"Each":   func() { Each(100, func(int) { explode() }) },
		"Split":  func() { Split(1, func(int, int) { explode() }) },
		"nested": func() { Do(func() { Each(2, func(int) { Do(explode) }) }) },
	} {
		caught := panicOf(run)
		if caught == nil || caught.Value != "boom" || !strings.Contains(caught.Error(), "parallel.explode") {
			t.Errorf("%s gives %v", name, caught)
		}
	}
}

func TestOtherTasksEndBeforeThePanicIsRaised(t *testing.T) {
	var ended atomic.Bool
	exploding := make(chan struct{})
	caught := panicOf(func() {
		Do(func() {
			defer close(exploding)
			explode()
		}, func() {
			<-exploding
			ended.Store(true)
		})
	})
	if caught == nil || !ended.Load() {
		t.Errorf("caught %v, and the other task ended: %v", caught, ended.Load())
	}
}
