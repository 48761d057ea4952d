// Package heap suits Go's heap to jobs. It does so as it is initialised, which
// with so few imports comes before the costly start of the graph layout library.
package heap

import (
	"strings"
	"unsafe"

	"github.com/rddsh/rddsh/internal/store"
)

// hugeSize is the most of the heap that is offered huge pages.
const hugeSize = 1 << 30

// ballast keeps the collector from running every few megabytes while a job
// streams records through a small heap. Untouched, it takes no real memory.
var ballast []byte //nolint:unused // it only has to be reachable

func init() {
	ballast = untouched(48 << 20)
	preferHugePages(int(min(hugeSize, store.DefaultBudget())))
}

// untouched allocates without clearing. Make would clear all of the bytes, and
// so make them real, whenever the first few had been used before.
func untouched(size int) []byte {
	var b strings.Builder
	b.Grow(size)
	return unsafe.Slice(unsafe.StringData(b.String()), size)
}
