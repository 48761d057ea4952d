package column

import "math"

// A denseTable is a Table's form while its keys are numbers that lie close
// together, as ids do: an array indexed by the key, with no hashing or collisions.
type denseTable struct {
	slots     []int32 // each slot plus one, or 0; nil while the table is hashed
	base      uint64  // the key of slots[0]
	low, high uint64  // the extremes of all keys so far, in either form
}

// maxSparseness is the most array elements for each key. An array that sparse
// is still no larger than the hash table would be.
const maxSparseness = 8

// makeDense readies the array for some more keys, which may make n in all. It
// reports false if they are too far apart.
func (t *Table) makeDense(words []uint64, n int) bool {
	d := &t.dense
	low, high := d.low, d.high
	if t.count == 0 {
		low, high = math.MaxUint64, 0
	}
	for _, w := range words {
		low, high = min(low, w), max(high, w)
	}
	d.low, d.high = low, high
	if size := uint64(len(d.slots)); low-d.base < size && high-d.base < size {
		return true
	}
	// A hash table changes form only when it would have to grow anyway.
	span := high - low
	if low > high || span > maxSparseness*uint64(n) || 3*n < 2*len(t.entries) {
		return false
	}
	// Room on both sides keeps keys that creep one way from rebuilding it each batch.
	margin := span/4 + 1
	grown := denseTable{make([]int32, span+1+2*margin), low - margin, low, high}
	for e := range t.all {
		grown.slots[e.word-grown.base] = e.slot + 1
	}
	t.entries, t.dense = nil, grown
	return true
}

func (t *Table) insertDense(words []uint64, slots, fresh []int32) []int32 {
	array, base := t.dense.slots, t.dense.base
	slots = slots[:len(words)]
	for i, w := range words {
		slots[i] = array[w-base] - 1
	}
	for i, slot := range slots {
		if slot >= 0 {
			continue
		}
		at := &array[words[i]-base]
		if *at == 0 {
			t.count++
			*at, fresh = t.count, append(fresh, int32(i))
		}
		slots[i] = *at - 1
	}
	return fresh
}

func (d *denseTable) find(words []uint64, slots []int32) {
	for i, w := range words {
		if slots[i] = -1; w-d.base < uint64(len(d.slots)) {
			slots[i] = d.slots[w-d.base] - 1
		}
	}
}
