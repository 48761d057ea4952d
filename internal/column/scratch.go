package column

// A task's large buffers are much like the last task's. Handing them on spares
// the system clearing new pages, and keeps them in the processor's cache. Only
// memory without pointers is handed on, and the collector takes what lies unused.

import (
	"math/bits"
	"sync"
)

// Buffers are kept by size, in powers of two between these. Smaller ones are
// cheap, and larger ones lying unused would be much of a small memory budget.
const minSpare, maxSpare = 15, 24

var spares [maxSpare + 1]sync.Pool // of addresses

// spareClass returns the power of two that holds some bytes, and whether such buffers are kept.
func spareClass(bytes int) (power int, kept bool) {
	power = bits.Len(uint(bytes - 1))
	return power, minSpare <= power && power <= maxSpare
}

// borrow returns a slice of n elements of the given size, which hold stale values.
func borrow(n int, size uintptr) header {
	power, kept := spareClass(n * int(size))
	if !kept {
		return header{uncleared(n * int(size)), n, n}
	}
	data, found := spares[power].Get().(address)
	if !found {
		data = uncleared(1 << power)
	}
	return header{data, n, 1 << power / int(size)}
}

// handOn takes back a slice that borrow gave.
func handOn(h header, size uintptr) {
	if power, kept := spareClass(h.cap * int(size)); kept {
		spares[power].Put(h.data)
	}
}

// Scratch returns an empty batch of b's types, for an operator's own use. Its
// records move as it grows, so no cut of it may be in use then.
func (b Batch) Scratch() Batch {
	scratch := b.Empty()
	for j, c := range b {
		scratch[j].borrows = c.typ.Flat()
	}
	return scratch
}

// Release empties a batch from Scratch. Nothing may use its records afterwards.
func (b Batch) Release() {
	for j, c := range b {
		if c.borrows {
			handOn(c.header, c.typ.size)
		}
		b[j].header = header{}
	}
}
