package heap

import (
	"math"
	"runtime"
	"syscall"

	"github.com/rddsh/rddsh/internal/column"
)

// preferHugePages has the next size bytes of heap backed by huge pages, which most
// Linux systems give only on request. Shuffles and hash tables then take far fewer
// page faults and TLB misses. Go has no setting for it, so this marks one untouched
// allocation and frees it; the heap grows into that before it maps more.
func preferHugePages(size int) {
	var addresses syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_AS, &addresses) != nil || addresses.Cur != math.MaxUint64 {
		return // under ulimit -v, the allocation could be fatal
	}
	_ = syscall.Madvise(column.Uncleared(size), syscall.MADV_HUGEPAGE) // it is only advice
	runtime.GC()
}
