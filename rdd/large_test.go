package rdd_test

// These tests have enough records to reach what the engine does only for large inputs.

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/rddsh/rddsh/rdd"
)

// A trail is a hash of some numbers that depends on their order.
type trail struct{ Hash, Power uint32 }

func trailOf(n int) trail { return trail{uint32(n), 31} }

func (a trail) then(b trail) trail { return trail{a.Hash*b.Power + b.Hash, a.Power * b.Power} }

type keyTrail = struct {
	Key   int
	Value trail
}

// trailsByHand gives each partition's keys in the order that they first come, with their positions.
func trailsByHand(keys []int, partitions int) (all []keyTrail) {
	places := map[int]int{}
	for i, key := range keys {
		if place, seen := places[key]; seen {
			all[place].Value = all[place].Value.then(trailOf(i))
		} else {
			places[key], all = len(all), append(all, keyTrail{key, trailOf(i)})
		}
	}
	slices.SortStableFunc(all, func(a, b keyTrail) int { return a.Key%partitions - b.Key%partitions })
	return all
}

func TestCombiningManyKeysKeepsTheOrderOfKeysAndValues(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	keys, positions := make([]int, 350_000), make([]int, 350_000)
	for i := range keys {
		// Distinct at first, as is needed for lanes, and then repeating.
		if keys[i], positions[i] = random.IntN(1<<30), i; i > 100_000 && i%8 > 0 {
			keys[i] = keys[random.IntN(i)]
		}
	}
	add := func(t trail, n int) trail { return t.then(trailOf(n)) }
	for _, c := range []struct{ partitions, memory int }{{3, 1 << 30}, {5, 1 << 30}, {40, 1 << 30}, {10, 300 << 20}, {10, 96 << 20}} {
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			pairs := openContext(t, rdd.Memory(int64(c.memory))).ParallelizePairs(keys, positions, 1)
			want := trailsByHand(keys, c.partitions)
			if got := rdd.Collect[keyTrail](pairs.CombineByKey(trailOf, add, trail.then, c.partitions)); !slices.Equal(got, want) {
				t.Errorf("CombineByKey gave %d keys, want %d, or differs in a value or the order", len(got), len(want))
			}
			got := rdd.Collect[int](pairs.Keys().Distinct(c.partitions))
			if !slices.EqualFunc(got, want, func(key int, w keyTrail) bool { return key == w.Key }) {
				t.Errorf("Distinct gave %d keys, want %d, or differs in the order", len(got), len(want))
			}
		})
	}
}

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
