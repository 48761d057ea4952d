package rdd

// This file holds the actions that count or fold records.

import (
	"reflect"

	"github.com/rddsh/rddsh/internal/column"
	"github.com/rddsh/rddsh/internal/engine"
	"github.com/rddsh/rddsh/internal/op"
)

// Count returns the number of records.
func (r *RDD) Count() int { return sumOf(r.action("Count").partitionSizes(r)) }

func (s step) partitionSizes(r *RDD) []int {
	return column.View[int](s.summarise(r, op.Count{}, reflect.TypeFor[int]())[0])
}

func sumOf(counts []int) (total int) {
	for _, n := range counts {
		total += n
	}
	return total
}

// CountByKey returns a map[K]int of the number of records with each key.
func (r *RDD) CountByKey() any { return r.action("CountByKey").countKeys(r) }

// CountByValue returns a map[T]int of how often each whole record occurs.
func (r *RDD) CountByValue() any {
	s := r.action("CountByValue")
	return s.countKeys(s.pack(r))
}

func (s step) countKeys(r *RDD) any {
	s.checkKey(r.types()[0])
	counting := op.Aggregate{Folding: op.Folding{Zero: column.Batch{column.From([]int{0})}, Add: op.Increment}, Merge: op.AddInts}
	return asMap(s.run(s.aggregate(r, counting, s.partitionerFor(nil, r), r.types()[0], reflect.TypeFor[int]()), engine.Request{}))
}

// CountApproxDistinct estimates the number of distinct records, typically
// within 1%, in one pass with no shuffle.
func (r *RDD) CountApproxDistinct() int {
	s := r.action("CountApproxDistinct")
	packed := s.pack(r)
	s.checkKey(packed.types()[0])
	var all op.Registers
	sketches := column.View[op.Registers](s.summarise(packed, op.Sketch{}, reflect.TypeFor[op.Registers]())[0])
	for i := range sketches {
		all.Merge(&sketches[i])
	}
	return all.Estimate()
}

// Reduce merges all the records with f, a func(T, T) T that must be
// associative. It fails if there are none.
func (r *RDD) Reduce(f any) any { return r.action("Reduce").reduce(r, f) }

// TreeReduce is Reduce. Spark's depth is accepted, but the partitions' results
// are always merged in one step, in order.
func (r *RDD) TreeReduce(f any, depth ...int) any {
	s := r.action("TreeReduce")
	s.checkDepth(depth)
	return s.reduce(r, f)
}

func (s step) checkDepth(depth []int) {
	if len(depth) > 1 || len(depth) == 1 && depth[0] < 1 {
		s.failf("got the depth %v; give one number, at least 1", depth)
	}
}

func (s step) reduce(r *RDD, f any) any {
	t := s.needOneColumn(r)
	fold := op.Folding{Add: s.function(f, folding(t, t))}
	return s.fold(r, t, fold, fold)
}

// fold folds each partition, and then their results in partition order.
func (s step) fold(r *RDD, state reflect.Type, each, merge op.Folding) any {
	return s.onlyRecord(s.merge(s.summarise(r, op.Fold{Folding: each}, state), op.Fold{Folding: merge}))
}

// Fold is Reduce starting from a copy of zero, in each partition and once more for their results.
func (r *RDD) Fold(zero, f any) any {
	s := r.action("Fold")
	t := s.needOneColumn(r)
	fold := op.Folding{Add: s.function(f, folding(t, t)), Zero: column.Batch{s.constant("zero value", zero, t)}}
	return s.fold(r, t, fold, fold)
}

// Aggregate folds each partition into a copy of zero with add, a func(S, T) S,
// and then their results into another with merge, a func(S, S) S.
func (r *RDD) Aggregate(zero, add, merge any) any {
	return r.action("Aggregate").aggregateAll(r, zero, add, merge)
}

// TreeAggregate is Aggregate; see TreeReduce.
func (r *RDD) TreeAggregate(zero, add, merge any, depth ...int) any {
	s := r.action("TreeAggregate")
	s.checkDepth(depth)
	return s.aggregateAll(r, zero, add, merge)
}

func (s step) aggregateAll(r *RDD, zero, add, merge any) any {
	fold, state := s.foldingFromZero(zero, add, r.types())
	return s.fold(r, state, fold, op.Folding{Zero: fold.Zero, Add: s.function(merge, folding(state, state))})
}
