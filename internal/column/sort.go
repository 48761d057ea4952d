package column

import (
	"cmp"
	"math/bits"
	"slices"
)

// A ranked is a key's position, and the word that orders it in the current pass.
type ranked struct {
	word     uint64
	position int32
}

// SortBytes is the working memory that Order needs for each key.
const SortBytes = 2*16 + 8 + 4

// Order returns the positions of the keys in sorted order. Equal keys keep theirs.
func (k *Keys) Order(descending bool) []int32 {
	n := k.Len()
	items, spare := make([]ranked, n), make([]ranked, n)
	for i := range items {
		// Reversing before and after an ascending sort keeps it stable.
		position := i
		if descending {
			position = n - 1 - i
		}
		if items[i].position = int32(position); !k.Wide {
			items[i].word = k.Words[position]
		}
	}
	if k.Wide {
		sortTexts(k.Texts, items, spare, 0)
	} else {
		radixSort(items, spare)
	}
	order := make([]int32, n)
	for i, item := range items {
		order[i] = item.position
	}
	if descending {
		slices.Reverse(order)
	}
	return order
}

const (
	smallRun  = 24
	radixBits = 11
)

// radixSort splits items on the highest bits in which their words differ, then
// sorts each part, which by then is small enough to stay in the cache.
func radixSort(items, spare []ranked) {
	if len(items) <= smallRun {
		insertionSort(items)
		return
	}
	low, high := items[0].word, items[0].word
	for _, item := range items {
		low, high = min(low, item.word), max(high, item.word)
	}
	if low == high {
		return
	}
	shift := uint(max(0, bits.Len64(high-low)-min(radixBits, bits.Len(uint(len(items))))))
	ends := make([]int32, (high-low)>>shift+1)
	for _, item := range items {
		ends[(item.word-low)>>shift]++
	}
	var total, largest int32
	for digit, count := range ends {
		ends[digit], total, largest = total, total+count, max(largest, count)
	}
	for _, item := range items {
		end := &ends[(item.word-low)>>shift]
		spare[*end] = item
		*end++
	}
	copy(items, spare)
	switch {
	case shift == 0:
	case largest <= smallRun:
		insertionSort(items)
	default:
		start := int32(0)
		for _, end := range ends {
			radixSort(items[start:end], spare[start:end])
			start = end
		}
	}
}

func insertionSort(items []ranked) {
	for i := 1; i < len(items); i++ {
		item, j := items[i], i
		for ; j > 0 && items[j-1].word > item.word; j-- {
			items[j] = items[j-1]
		}
		items[j] = item
	}
}

// sortTexts sorts texts that agree up to depth by their next seven bytes, then
// each run that still agrees by the seven after.
func sortTexts(texts []string, items, spare []ranked, depth int) {
	if len(items) <= smallRun || depth > 256 {
		slices.SortStableFunc(items, func(a, b ranked) int { return cmp.Compare(texts[a.position][depth:], texts[b.position][depth:]) })
		return
	}
	for i := range items {
		rest := texts[items[i].position][depth:]
		word := uint64(min(len(rest), 7)) // in the last byte, so that a prefix sorts first
		for j := range min(len(rest), 7) {
			word |= uint64(rest[j]) << (56 - 8*j)
		}
		items[i].word = word
	}
	radixSort(items, spare)
	for start, end := 0, 0; start < len(items); start = end {
		for end < len(items) && items[end].word == items[start].word {
			end++
		}
		if end-start > 1 && byte(items[start].word) == 7 {
			sortTexts(texts, items[start:end], spare[start:end], depth+7)
		}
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
