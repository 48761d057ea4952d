package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

type Stack[T any] struct{ items []T }

func (s *Stack[T]) Push(v T)         { s.items = append(s.items, v) }
func (s Stack[T]) String() string    { return fmt.Sprint("stack", s.items) }
func (s *Stack[T]) All() iter.Seq[T] { return slices.Values(s.items) }

type Tree[K cmp.Ordered, V any] struct {
	key      K
	value    V
	children []*Tree[K, V]
}
type dir struct{ sub *Stack[dir] }
type Set[T comparable] = map[T]bool
type id int

func Sum[T ~int | ~float64](xs ...T) (total T) {
	for _, x := range xs {
		total += x * 2 / 4
	}
	return total
}

func box[T any](v T) any {
	type local struct{ v T }
	return local{v}
}

func size[T string | []byte](v T) int { return len([]byte(v)) + int(v[0]) }

func main() {
	s := &Stack[id]{}
	s.Push(1)
	fmt.Printf("%v %T %T %+v\n", s, s, Tree[string, []id]{}, *dir{&Stack[dir]{}}.sub)
	fmt.Println(Sum(3, 5), Sum(3.0, 5), Sum[id](), box(1) == box(1), box(1) == box(id(1)), size("a"), size([]byte{1}), Set[id]{1: true})
	next, stop := iter.Pull(s.All())
	fmt.Println(next())
	fmt.Println(next())
	stop()
	next2, stop := iter.Pull2(slices.Backward([]string{"a", "b"}))
	fmt.Println(next2())
	stop()
	fmt.Println(slices.Collect(strings.SplitSeq("a,b", ",")), slices.Sorted(maps.Keys(map[id]int{2: 0, 1: 0})), slices.Collect(slices.Chunk([]int{1, 2, 3}, 2)))
	xs := []int{1, 2, 2, 3, 4, 4}
	fmt.Println(slices.Insert(slices.Clone(xs), 1, xs[3:]...), slices.Replace(slices.Clone(xs), 1, 4, 9), slices.Compact(xs), xs)
	fmt.Println(slices.Delete(xs, 0, 2), xs, slices.Concat(xs[:1], xs[:2]), slices.Repeat(xs[:1], 2), slices.Compare(xs, xs[:1]), slices.Max(xs), slices.IsSorted(xs))
	fmt.Println(slices.BinarySearch([]string{"a", "c"}, "b"))
	ties := make([]int, 60)
	for i := range ties {
		ties[i] = i * 37 % 60
	}
	slices.SortFunc(ties, func(a, b int) int { return cmp.Compare(a%3, b%3) })
	fmt.Println(ties)
	_, err := os.Open("")
	pathErr, ok := errors.AsType[*fs.PathError](fmt.Errorf("wrapped: %w", err))
	var latest atomic.Pointer[id]
	fmt.Println(pathErr.Op, ok, sync.OnceValue(func() id { return 4 })(), latest.CompareAndSwap(nil, new(id(2))), *latest.Load())
}
