package main

import (
	"runtime"

	"github.com/rddsh/rddsh/internal/store"
)

const (
	// ballastSize keeps the collector from running every few megabytes while a job
	// streams records through a small heap. Untouched, it takes no real memory.
	ballastSize = 48 << 20
	// hugeHeapSize is the most of the heap that is offered huge pages.
	hugeHeapSize = 1 << 30
)

// tuneHeap suits the heap to jobs, and returns a function to call at the end.
func tuneHeap() (done func()) {
	ballast := make([]byte, ballastSize)
	preferHugePages(int(min(hugeHeapSize, store.DefaultBudget())))
	return func() { runtime.KeepAlive(ballast) }
}
