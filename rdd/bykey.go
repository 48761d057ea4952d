package rdd

// This file holds the transformations that bring one RDD's equal keys together.

import (
	"reflect"

	"github.com/rddsh/rddsh/internal/column"
	"github.com/rddsh/rddsh/internal/engine"
	"github.com/rddsh/rddsh/internal/op"
)

func (s step) aggregate(r *RDD, a op.Aggregate, p *engine.Partitioner, types ...reflect.Type) *RDD {
	if p.Equal(r.node.Partitioner) {
		return s.deriveKeyed(r, a, types...)
	}
	return s.add("ShuffledRDD", a, types, p, s.sc.engine.NewShuffle(r.node, p, a, types))
}

// ReduceByKey merges each key's values with f, a func(V, V) V that must be
// associative. Each partition merges its own before the shuffle.
func (r *RDD) ReduceByKey(f any, n ...int) *RDD {
	s := r.step("ReduceByKey")
	key, value := s.needPair(r)
	merge := s.function(f, folding(value, value))
	return s.aggregate(r, op.Aggregate{Folding: op.Folding{Add: merge}, Merge: merge}, s.partitionerFor(n, r), key, value).like(r)
}

// FoldByKey is ReduceByKey starting from a copy of zero, for each key in each partition.
func (r *RDD) FoldByKey(zero, f any, n ...int) *RDD {
	s := r.step("FoldByKey")
	key, value := s.needPair(r)
	merge := s.function(f, folding(value, value))
	folding := op.Folding{Zero: column.Batch{s.constant("zero value", zero, value)}, Add: merge}
	return s.aggregate(r, op.Aggregate{Folding: folding, Merge: merge}, s.partitionerFor(n, r), key, value).like(r)
}

// stateType is what a fold builds: its function's first parameter, or failing that its zero's type.
func stateType(zero, add any) reflect.Type {
	if t := reflect.TypeOf(add); t != nil && t.Kind() == reflect.Func && t.NumIn() > 0 {
		return t.In(0)
	}
	if zero == nil {
		return reflect.TypeFor[any]()
	}
	return reflect.TypeOf(zero)
}

func (s step) foldingFromZero(zero, add any, values []reflect.Type) (op.Folding, reflect.Type) {
	state := stateType(zero, add)
	lifted := s.function(add, folding(state, values...))
	return op.Folding{Zero: column.Batch{s.constant("zero value", zero, state)}, Add: lifted}, state
}

// AggregateByKey folds each key's values into a copy of zero with add, a
// func(S, V) S, and then the partitions' results with merge, a func(S, S) S.
func (r *RDD) AggregateByKey(zero, add, merge any, n ...int) *RDD {
	s := r.step("AggregateByKey")
	key, _ := s.needPair(r)
	fold, state := s.foldingFromZero(zero, add, r.types()[1:])
	return s.aggregate(r, op.Aggregate{Folding: fold, Merge: s.function(merge, folding(state, state))}, s.partitionerFor(n, r), key, state)
}

// CombineByKey is AggregateByKey, with create, a func(V) S, making the state from a key's first value.
func (r *RDD) CombineByKey(create, add, merge any, n ...int) *RDD {
	s := r.step("CombineByKey")
	key, value := s.needPair(r)
	var a op.Aggregate
	a.Create = s.function(create, mappingToOne(r.types()[1:], "S"))
	state := a.Create.Signature().Out[0]
	a.Add, a.Merge = s.function(add, folding(state, value)), s.function(merge, folding(state, state))
	return s.aggregate(r, a, s.partitionerFor(n, r), key, state)
}

// Distinct keeps one of each record.
func (r *RDD) Distinct(n ...int) *RDD {
	s := r.step("Distinct")
	packed := s.pack(r)
	return s.unpack(s.distinct(packed, s.partitionerFor(n, packed)), r)
}

// distinct keeps one of each key of an RDD that has only keys.
func (s step) distinct(keys *RDD, p *engine.Partitioner) *RDD {
	s.checkKey(keys.types()[0])
	return s.aggregate(keys, op.Aggregate{}, p, keys.types()...)
}

// GroupByKey gives (K, []V): each key with all of its values, in their order.
// Every value crosses the shuffle, so prefer ReduceByKey where it will do.
func (r *RDD) GroupByKey(n ...int) *RDD { return r.step("GroupByKey").groupByKey(r, n).like(r) }

// GroupBy gives (K, []T): the records grouped by what f, a func(T) K, returns.
func (r *RDD) GroupBy(f any, n ...int) *RDD {
	s := r.step("GroupBy")
	keyed := s.keyBy(r, f)
	if len(r.types()) > 1 {
		keyed = s.derive(keyed, op.Pack{Skip: 1}, keyed.types()[0], column.RecordType(r.types()))
	}
	return s.groupByKey(keyed, n)
}

func (s step) groupByKey(r *RDD, n []int) *RDD {
	key, value := s.needPair(r)
	p := s.partitionerFor(n, r)
	return s.add("ShuffledRDD", op.Group{}, []reflect.Type{key, reflect.SliceOf(value)}, p, s.placed(r, p))
}

// TopByKey gives (K, []V): each key with its k largest values, largest first.
// The optional by, a func(V) S, gives what to compare in place of the value.
func (r *RDD) TopByKey(k int, by ...any) *RDD {
	s := r.step("TopByKey")
	key, value := s.needPair(r)
	if k < 1 {
		s.failf("got %d; it keeps at least 1 value for each key", k)
	}
	ranked := r
	if f := s.optional("function", by); f != nil {
		rank := s.function(f, mappingToOne(r.types()[1:], "S"))
		ranked = s.deriveKeyed(r, op.Map{F: rank, Skip: 1, Keep: true}, key, rank.Signature().Out[0], value)
	}
	s.checkKey(ranked.types()[1])
	p, order := s.partitionerFor(nil, r), op.Ordering{Column: 1, Descending: true}
	dep := ranked.narrow()
	if !p.Equal(r.node.Partitioner) {
		dep = s.sc.engine.NewShuffle(ranked.node, p, op.TopByKey{Ordering: order, K: k}, ranked.types())
	}
	sorted := s.add("ShuffledRDD", op.Sort{Ordering: order}, ranked.types(), p, dep)
	if ranked != r {
		sorted = s.deriveKeyed(sorted, op.Project{Columns: []int{0, 2}}, key, value)
	}
	return s.deriveKeyed(sorted, op.Group{Limit: k}, key, reflect.SliceOf(value)).like(r)
}
