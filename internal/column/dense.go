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
	stride
}

// A stride is a distance that keys lie apart, as those of one of n hash partitions lie n apart.
type stride struct {
	step    uint64
	twos    int    // its factors of two
	inverse uint64 // of its other factors, mod 2^64
}

func strideOf(step uint64) stride {
	twos := bits.TrailingZeros64(step)
	odd := step >> twos
	inverse := odd
	for range 5 { // Newton's method, which doubles the correct bits from three
		inverse *= 2 - odd*inverse
	}
	return stride{step, twos, inverse}
}

// steps divides a distance by the stride. If that leaves a remainder, the
// result is more than any quotient could be, and so is past any array.
func (s stride) steps(distance uint64) uint64 { return bits.RotateLeft64(distance*s.inverse, -s.twos) }

// An extent is where some keys lie: from low to high, at multiples of step from each other.
type extent struct{ low, high, step uint64 }

func (e *extent) add(word uint64) {
	if e.step != 1 {
		for rest := max(word, e.low) - min(word, e.low); rest != 0; { // Euclid's algorithm
			e.step, rest = rest, e.step%rest
		}
	}
	e.low, e.high = min(e.low, word), max(e.high, word)
}

func (e *extent) span() uint64 { return (e.high - e.low) / max(e.step, 1) }

// worthAnArray reports whether n keys may have an array of span elements. At 8
// for each it is no larger than the hash table would be. One that fits in the
// table's Slack may be sparser, since its keys have likely only begun to come.
func (t *Table) worthAnArray(span uint64, n int) bool {
	return span <= uint64(max(8*int64(n), min(64*int64(n), t.Slack/4)))
}

// makeDense makes an array for the keys so far and some more, which may make n
// in all. It reports false if they are too far apart.
func (t *Table) makeDense(words []uint64, n int) bool {
	keys := extent{low: words[0], high: words[0]}
	for _, w := range words {
		keys.add(w)
	}
	if !t.worthAnArray(keys.span(), n) {
		return false // without a pass over a large hash table
	}
	old := t.dense.trimmed()
	if old.slots == nil {
		for e := range t.all {
			keys.add(e.word)
		}
	} else {
		last := uint64(len(old.slots) - 1)
		for _, i := range []uint64{0, min(1, last), last} { // these fix the extent of all
			keys.add(old.base + i*old.step)
		}
	}
	span, step := keys.span(), max(keys.step, 1)
	if !t.worthAnArray(span, n) {
		return false
	}
	// Room on both sides keeps keys that creep one way from rebuilding it each batch.
	margin := span/16 + 1
	if old.slots != nil {
		margin = span/4 + 1
	}
	below, above := min(margin, keys.low/step), min(margin, (math.MaxUint64-keys.high)/step)
	grown := denseTable{Borrow[int32](int(below + span + 1 + above)), keys.low - below*step, strideOf(step)}
	clear(grown.slots)
	if old.step == step {
		copy(grown.slots[grown.steps(old.base-grown.base):], old.slots)
	} else {
		for e := range t.all {
			grown.slots[grown.steps(e.word-grown.base)] = e.slot + 1
		}
	}
	t.releaseForm()
	t.dense = grown
	return true
}

// trimmed returns the part of the array from its first key to its last.
func (d denseTable) trimmed() denseTable {
	first := slices.IndexFunc(d.slots, func(slot int32) bool { return slot != 0 })
	if first < 0 {
		return denseTable{}
	}
	end := len(d.slots)
	for d.slots[end-1] == 0 {
		end--
	}
	return denseTable{d.slots[first:end], d.base + uint64(first)*d.step, d.stride}
}

// find sets each key's slot, or -1, and reports whether the array has a place for every one.
//
//go:noinline
func (d *denseTable) find(words []uint64, slots []int32) (placed bool) {
	array, base, stride := d.slots, d.base, d.stride // in registers, which inlining would spill
	placed, slots = true, slots[:len(words)]
	for i, w := range words {
		if at := stride.steps(w - base); at < uint64(len(array)) {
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
		at := &d.slots[d.steps(words[i]-d.base)]
		if *at == 0 {
			count++
			*at, fresh = count, append(fresh, i)
		}
		slots[i] = *at - 1
	}
	t.count = count
	return fresh
}
