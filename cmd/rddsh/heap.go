package main

import "runtime"

const (
	// ballastSize keeps the collector from running every few megabytes while a job
	// streams records through a small heap. Untouched, it takes no real memory.
	ballastSize = 48 << 20
	// hugeHeapSize is how much of the heap is offered huge pages.
	hugeHeapSize = 1 << 30
)

// tuneHeap suits the heap to jobs, and returns a function to call at the end.
func tuneHeap() (done func()) {
	ballast := make([]byte, ballastSize)
	preferHugePages(hugeHeapSize)
	return func() { runtime.KeepAlive(ballast) }
}
