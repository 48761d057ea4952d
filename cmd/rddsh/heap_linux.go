package main

import (
	"runtime"
	"syscall"
)

// preferHugePages has the next size bytes of heap backed by huge pages, which most
// Linux systems give only on request. Shuffles and hash tables then take far fewer
// page faults and TLB misses. Go has no setting for it, so this marks one untouched
// allocation and frees it; the heap grows into that before it maps more.
func preferHugePages(size int) {
	_ = syscall.Madvise(make([]byte, size), syscall.MADV_HUGEPAGE) // it is only advice
	runtime.GC()
}
