package column

import (
	"math"
	"math/bits"
	"slices"
)

// A denseTable is a Table's form while its keys are numbers that lie close
// together, as ids do: an array indexed by the key, with no hashing or collisions.
type denseTable struct {
	slots []int32 // each slot plus one, or 0; nil while the table is hashed
	base  uint64  // the key of slots[0]
	// stride is the number of low bits that all keys share, as those of one hash partition do.
	stride int
}

// place is past any array for a key that is off the stride.
func (d *denseTable) place(word uint64) uint64 { return bits.RotateLeft64(word-d.base, -d.stride) }

// worthAnArray reports whether n keys may have an array of span elements. At 8
// for each it is no larger than the hash table would be. A small one may be
// sparser, since its keys have likely only begun to come.
func worthAnArray(span uint64, n int) bool { return span <= uint64(max(8*n, min(64*n, 1<<19))) }

// makeDense makes an array for the keys so far and some more, which may make n
// in all. It reports false if they are too far apart.
func (t *Table) makeDense(words []uint64, n int) bool {
	low, high, differing := uint64(math.MaxUint64), uint64(0), uint64(0)
	note := func(w uint64) { low, high, differing = min(low, w), max(high, w), differing|(w^words[0]) }
	for _, w := range words {
		note(w)
	}
	if !worthAnArray((high-low)>>bits.TrailingZeros64(differing), n) {
		return false // without a pass over a large hash table
	}
	for e := range t.all {
		note(e.word)
	}
	stride := bits.TrailingZeros64(differing) % 64
	span := (high - low) >> stride
	if !worthAnArray(span, n) {
		return false
	}
	// Room on both sides keeps keys that creep one way from rebuilding it each batch.
	margin := span/4 + 1
	if span+2*margin >= math.MaxUint64>>stride { // the array would wrap around and meet itself
		return false
	}
	grown := denseTable{make([]int32, span+1+2*margin), low - margin<<stride, stride}
	for e := range t.all {
		grown.slots[grown.place(e.word)] = e.slot + 1
	}
	t.entries, t.dense = nil, grown
	return true
}

// find sets each key's slot, or -1, and reports whether the array has a place for every one.
//
//go:noinline
func (d *denseTable) find(words []uint64, slots []int32) (placed bool) {
	array, base, turn := d.slots, d.base, -d.stride // in registers, which inlining would spill
	placed, slots = true, slots[:len(words)]
	for i, w := range words {
		if at := bits.RotateLeft64(w-base, turn); at < uint64(len(array)) {
			slots[i] = array[at] - 1
		} else {
			slots[i], placed = -1, false
		}
	}
	return placed
}

// insertDense gives a slot to each key for which find had none. Listing those
// first avoids a branch that a mixture of old and new keys would mispredict.
func (t *Table) insertDense(words []uint64, slots, fresh []int32) []int32 {
	t.unsettled = slices.Grow(t.unsettled[:0], len(words))[:len(words)]
	unsettled, n, d, count := t.unsettled, 0, t.dense, t.count
	for i, slot := range slots[:len(words)] {
		unsettled[n] = int32(i)
		n += int(uint32(slot) >> 31)
	}
	for _, i := range unsettled[:n] {
		at := &d.slots[d.place(words[i])]
		if *at == 0 {
			count++
			*at, fresh = count, append(fresh, i)
		}
		slots[i] = *at - 1
	}
	t.count = count
	return fresh
}
