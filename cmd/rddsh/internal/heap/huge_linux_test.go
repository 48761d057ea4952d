//go:build !race

package heap

import (
	"syscall"
	"testing"
)

func TestMarkingUsedHeapTakesNoMemory(t *testing.T) {
	peakKiB := func() int64 {
		var usage syscall.Rusage
		if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
			t.Fatal(err)
		}
		return usage.Maxrss
	}
	before := peakKiB()
	preferHugePages(512 << 20) // where init has been already
	if grown := peakKiB() - before; grown > 64<<10 {
		t.Errorf("the process grew by %d KiB", grown)
	}
}
