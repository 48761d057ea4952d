package column

import (
	"cmp"
	"math/bits"
	"slices"
)

// SortBytes is the working memory that Order needs for each key, with that of the Keys.
const SortBytes = 3*8 + 4

// A sorter orders items, each one word: a key's position in the low bits, and
// above that as much of the key as fits. Items that tie on that part are sorted
// again by the next.
type sorter struct {
	keys *Keys
	low  uint   // the number of bits that hold the position
	flip uint64 // all ones to descend
}

// Order returns the positions of the keys in sorted order. Equal keys keep theirs.
// The result may be given to Release.
func (k *Keys) Order(descending bool) []int32 {
	n := k.Len()
	s, items, spare := sorter{keys: k, low: uint(bits.Len(uint(n)))}, Borrow[uint64](n), Borrow[uint64](n)
	defer Release(items)
	defer Release(spare)
	if descending {
		s.flip = ^s.flip
	}
	for i := range items {
		items[i] = uint64(i)
	}
	if k.Wide {
		s.sortTexts(items, spare, 0)
	} else {
		s.sortWords(items, spare)
	}
	order := Borrow[int32](n)
	for i, item := range items {
		order[i] = int32(s.position(item))
	}
	return order
}

func (s *sorter) position(item uint64) uint64 { return item & (1<<s.low - 1) }

// eachTie passes on each run of several items that have the same part of their keys.
func (s *sorter) eachTie(items, spare []uint64, sort func(items, spare []uint64)) {
	for start, end := 0, 0; start < len(items); start = end {
		for end < len(items) && items[end]>>s.low == items[start]>>s.low {
			end++
		}
		if end-start > 1 {
			sort(items[start:end], spare[start:end])
		}
	}
}

func (s *sorter) sortWords(items, spare []uint64) {
	least, most := ^uint64(0), uint64(0)
	for _, item := range items {
		word := s.keys.Words[s.position(item)] ^ s.flip
		least, most = min(least, word), max(most, word)
	}
	dropped := max(0, bits.Len64(most-least)+int(s.low)-64)
	for i, item := range items {
		position := s.position(item)
		items[i] = ((s.keys.Words[position]^s.flip)-least)>>dropped<<s.low | position
	}
	if s.radixSort(items, spare); dropped > 0 {
		s.eachTie(items, spare, s.sortWords)
	}
}

// sortTexts sorts texts that agree in their first depth bytes.
func (s *sorter) sortTexts(items, spare []uint64, depth int) {
	rest := func(item uint64) string { return s.keys.Texts[s.position(item)][depth:] }
	if len(items) <= smallRun || depth > 256 {
		slices.SortStableFunc(items, func(a, b uint64) int { return cmp.Compare(rest(a), rest(b)) * int(s.flip|1) })
		return
	}
	const lengthBits = 3
	width := (64 - int(s.low) - lengthBits) / 8
	for i, item := range items {
		text := rest(item)
		text = text[:min(len(text), width)]
		part := uint64(len(text)) // below the bytes, so that a prefix sorts first
		for j := range len(text) {
			part |= uint64(text[j]) << (lengthBits + 8*(width-1-j))
		}
		items[i] = (part^s.flip)<<s.low | s.position(item)
	}
	s.radixSort(items, spare)
	s.eachTie(items, spare, func(items, spare []uint64) {
		if len(rest(items[0])) >= width {
			s.sortTexts(items, spare, depth+width)
		}
	})
}

const (
	smallRun  = 24
	radixBits = 11
)

// radixSort splits items on the highest bits in which their keys differ, then
// sorts each part, which by then is small enough to stay in the cache.
func (s *sorter) radixSort(items, spare []uint64) {
	if len(items) <= smallRun {
		insertionSort(items)
		return
	}
	least, most := items[0], items[0]
	for _, item := range items {
		least, most = min(least, item), max(most, item)
	}
	if least>>s.low == most>>s.low {
		return
	}
	least -= s.position(least)
	shift := max(s.low, uint(max(0, bits.Len64(most-least)-min(radixBits, bits.Len(uint(len(items))))))) & 63
	var counts [1 << radixBits]int32
	ends := counts[:(most-least)>>shift+1]
	for _, item := range items {
		ends[(item-least)>>shift]++
	}
	var total, largest int32
	for digit, count := range ends {
		ends[digit], total, largest = total, total+count, max(largest, count)
	}
	for _, item := range items {
		end := &ends[(item-least)>>shift]
		spare[*end] = item
		*end++
	}
	copy(items, spare)
	switch {
	case shift == s.low:
	case largest <= smallRun:
		insertionSort(items)
	default:
		start := int32(0)
		for _, end := range ends {
			if end-start > 1 {
				s.radixSort(items[start:end], spare[start:end])
			}
			start = end
		}
	}
}

func insertionSort(items []uint64) {
	for i := 1; i < len(items); i++ {
		item, j := items[i], i
		for ; j > 0 && items[j-1] > item; j-- {
			items[j] = items[j-1]
		}
		items[j] = item
	}
}

// Bucket sorts the positions 0, 1, 2… by their labels, which are below n. Those
// with label l are order[ends[l-1]:ends[l]]. It reuses the slices given.
func Bucket(labels []int32, n int, order, ends []int32) (newOrder, newEnds []int32) {
	order, ends = slices.Grow(order[:0], len(labels))[:len(labels)], slices.Grow(ends[:0], n)[:n]
	clear(ends)
	for _, label := range labels {
		ends[label]++
	}
	total := int32(0)
	for label, count := range ends {
		ends[label], total = total, total+count
	}
	for i, label := range labels {
		order[ends[label]] = int32(i)
		ends[label]++
	}
	return order, ends
}
