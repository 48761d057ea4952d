package rdd

// This file holds the transformations that bring two RDDs' equal keys together.
// A side that already has the chosen partitioner is not shuffled.

import (
	"reflect"
	"slices"

	"github.com/rddsh/rddsh/internal/engine"
	"github.com/rddsh/rddsh/internal/host"
	"github.com/rddsh/rddsh/internal/op"
)

func (s step) needSameKeys(r, other *RDD) reflect.Type {
	s.checkOther(other)
	key := r.types()[0]
	if s.checkKey(key); !host.Fits(key, other.types()[0]) {
		s.failf("the keys are %s and %s; Map one side's to the other's type first", typeName(key), typeName(other.types()[0]))
	}
	return key
}

// Join gives (K, V, W) for each pair of records with equal keys.
func (r *RDD) Join(other *RDD, n ...int) *RDD { return r.step("Join").join(r, other, op.Join{}, n) }

// LeftOuterJoin gives (K, V, *W): Join, and with a nil W the records that have no match.
func (r *RDD) LeftOuterJoin(other *RDD, n ...int) *RDD {
	return r.step("LeftOuterJoin").join(r, other, op.Join{Outer: [2]bool{true, false}}, n)
}

// RightOuterJoin gives (K, *V, W): Join, and with a nil V other's records that have no match.
func (r *RDD) RightOuterJoin(other *RDD, n ...int) *RDD {
	return r.step("RightOuterJoin").join(r, other, op.Join{Outer: [2]bool{false, true}}, n)
}

// FullOuterJoin gives (K, *V, *W): Join, and both sides' records that have no match.
func (r *RDD) FullOuterJoin(other *RDD, n ...int) *RDD {
	return r.step("FullOuterJoin").join(r, other, op.Join{Outer: [2]bool{true, true}}, n)
}

func (s step) join(left, right *RDD, j op.Join, n []int) *RDD {
	types := []reflect.Type{s.needSameKeys(left, right)}
	for side, r := range []*RDD{left, right} {
		if j.Outer[1-side] {
			_, value := s.needPair(r)
			types = append(types, reflect.PointerTo(value))
		} else {
			s.needValues(r)
			types = append(types, r.types()[1:]...)
		}
	}
	p := s.partitionerFor(n, left, right)
	joined := s.add("CoGroupedRDD", j, types, p, s.placed(left, p), s.placed(right, p))
	if left.columns != nil && right.columns != nil &&
		!slices.ContainsFunc(right.columns[1:], func(name string) bool { return slices.Contains(left.columns, name) }) {
		joined.columns = slices.Concat(left.columns, right.columns[1:])
	}
	return joined
}

// Cogroup gives (K, []V, []W): each key of either side, with its values from both.
func (r *RDD) Cogroup(other *RDD, n ...int) *RDD {
	s := r.step("Cogroup")
	key := s.needSameKeys(r, other)
	_, left := s.needPair(r)
	_, right := s.needPair(other)
	p := s.partitionerFor(n, r, other)
	return s.add("CoGroupedRDD", op.Group{}, []reflect.Type{key, reflect.SliceOf(left), reflect.SliceOf(right)}, p, s.placed(r, p), s.placed(other, p))
}

// SubtractByKey keeps the records whose key is not in other.
func (r *RDD) SubtractByKey(other *RDD, n ...int) *RDD {
	s := r.step("SubtractByKey")
	key := s.needSameKeys(r, other)
	return s.subtract(r, s.deriveKeyed(other, op.Project{Columns: []int{0}}, key), n)
}

// Subtract keeps the records that are not in other, with their duplicates.
func (r *RDD) Subtract(other *RDD, n ...int) *RDD {
	s := r.step("Subtract")
	s.needSameRecords(r, other)
	return s.unpack(s.subtract(s.pack(r), s.pack(other), n), r)
}

func (s step) subtract(r, keys *RDD, n []int) *RDD {
	p := s.partitionerFor(n, r)
	if p.Placement == engine.ByRange {
		p = &engine.Partitioner{Placement: engine.ByHash, N: p.N} // its bounds are r's own
	}
	return s.add("SubtractedRDD", op.Sift{Absent: true}, r.types(), p, s.placed(r, p), s.distinct(keys, p).narrow()).like(r)
}

// Intersection keeps one of each record that is also in other.
func (r *RDD) Intersection(other *RDD, n ...int) *RDD {
	s := r.step("Intersection")
	s.needSameRecords(r, other)
	left, right := s.pack(r), s.pack(other)
	p := s.partitionerFor(n, left, right)
	return s.unpack(s.add("CoGroupedRDD", op.Sift{}, left.types(), p, s.distinct(left, p).narrow(), s.distinct(right, p).narrow()), r)
}
