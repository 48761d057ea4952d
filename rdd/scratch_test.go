package rdd_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/rddsh/rddsh/rdd"
)

func TestReusedMemoryNeverShowsThrough(t *testing.T) {
	sc := openContext(t)
	numbers := rand.New(rand.NewPCG(1, 2)).Perm(900_000)
	kept := make([][]int, 2)
	sorted := sc.ParallelizePairs(numbers, numbers, 2).SortByKey()
	sorted.MapPartitionsWithIndex(func(i int, keys, values []int) []int {
		kept[i] = values
		return nil
	}).Count()
	// These jobs take whatever buffers the first handed on.
	reversed := rdd.Collect[int](sorted.SortByKey(rdd.Descending).Values())
	slices.Sort(numbers)
	if slices.Reverse(reversed); !slices.Equal(reversed, numbers) {
		t.Error("the second sort is wrong")
	}
	if !slices.Equal(slices.Concat(kept...), numbers) {
		t.Error("the slices that a function kept were written over")
	}
}
