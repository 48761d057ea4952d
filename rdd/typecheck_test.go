package rdd_test

import (
	"math"
	"testing"
)

func TestAKeyIsConvertedOnlyIfItKeepsItsValue(t *testing.T) {
	sc := openContext(t)
	signed := sc.ParallelizePairs([]int64{-1, 2}, []string{"a", "b"})
	unsigned := sc.ParallelizePairs([]uint64{math.MaxUint64, 2}, []string{"a", "b"})
	expectText(t, []any{signed.Lookup(uint(2)), signed.Lookup(-1.0), unsigned.Lookup(2)}, "[[b] [a] [b]]")
	expectRefusal(t, "needs type int64", func() { signed.Lookup(uint64(math.MaxUint64)) })
	expectRefusal(t, "needs type int64", func() { signed.Lookup(2.5) })
	expectRefusal(t, "needs type uint64", func() { unsigned.Lookup(-1) })
}
