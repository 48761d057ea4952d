package op

// This file holds the operators that put partitions together without a shuffle.

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/rddsh/rddsh/internal/column"
	"github.com/rddsh/rddsh/internal/engine"
)

// MaxPartitions bounds an RDD's partition count.
const MaxPartitions = 1 << 20

// Wiring is embedded by operators whose partitions each have a Detail of
// [][]int: for every dependency, the partitions that they read.
type Wiring struct{}

// Sources implements engine.Mapper.
func (Wiring) Sources(p engine.Partition, dep int) []int {
	if sources := p.Detail.([][]int); dep < len(sources) {
		return sources[dep]
	}
	return nil
}

// Union has the partitions of each dependency in turn. With Merge, where all
// share a partitioner, partition i is partition i of each.
type Union struct{ Merge bool }

// UnionPart says which partition of which dependency a Union's partition is.
type UnionPart struct{ Dep, Partition int }

// Partitions implements engine.Op.
func (u Union) Partitions(l engine.Listing) (partitions []engine.Partition, _ error) {
	if u.Merge {
		return engine.Plain(l.Parents[0]), nil
	}
	for dep, n := range l.Parents {
		if len(partitions)+n > MaxPartitions {
			return nil, tooManyPartitions("Union")
		}
		for i := range n {
			partitions = append(partitions, engine.Partition{Detail: UnionPart{dep, i}})
		}
	}
	return partitions, nil
}

func tooManyPartitions(operator string) error {
	return fmt.Errorf("%s would have more than %d partitions; Coalesce its inputs first", operator, MaxPartitions)
}

// Sources implements engine.Mapper.
func (u Union) Sources(p engine.Partition, dep int) []int {
	if u.Merge {
		return []int{p.Index}
	}
	if part := p.Detail.(UnionPart); part.Dep == dep {
		return []int{part.Partition}
	}
	return nil
}

// Compute implements engine.Op.
func (Union) Compute(p engine.Part, yield engine.Yield) error {
	for dep := range p.Plan.Deps {
		if err := p.Input(dep)(yield); err != nil {
			return err
		}
	}
	return nil
}

// Coalesce joins neighbouring partitions until there are at most N.
type Coalesce struct {
	Pass
	Wiring
	N int
}

// Partitions implements engine.Op.
func (c Coalesce) Partitions(l engine.Listing) ([]engine.Partition, error) {
	total := l.Parents[0]
	partitions := make([]engine.Partition, min(c.N, total))
	for i := range partitions {
		var sources []int
		for source := i * total / len(partitions); source < (i+1)*total/len(partitions); source++ {
			sources = append(sources, source)
		}
		partitions[i].Detail = [][]int{sources}
	}
	return partitions, nil
}

// Cartesian pairs every record of one RDD with every record of another.
type Cartesian struct{ Wiring }

// Partitions implements engine.Op.
func (Cartesian) Partitions(l engine.Listing) (partitions []engine.Partition, _ error) {
	if l.Parents[0]*l.Parents[1] > MaxPartitions {
		return nil, tooManyPartitions("Cartesian")
	}
	for left := range l.Parents[0] {
		for right := range l.Parents[1] {
			partitions = append(partitions, engine.Partition{Detail: [][]int{{left}, {right}}})
		}
	}
	return partitions, nil
}

// Compute implements engine.Op.
func (Cartesian) Compute(p engine.Part, yield engine.Yield) error {
	right, err := replayable(p, column.NewBatch(p.Plan.Deps[1].Parent.Types), p.Whole(1))
	if err != nil {
		return err
	}
	left := column.NewBatch(p.Plan.Deps[0].Parent.Types)
	var out column.Batch
	var repeated []int32
	return p.Input(0)(func(b column.Batch) error {
		for i := range b.Len() {
			err := right(p.Chunked(p.BatchSize, func(r column.Batch) error {
				repeated = resized(repeated, r.Len())
				for k := range repeated {
					repeated[k] = int32(i)
				}
				left.Resize(0)
				left.Gather(b, repeated)
				out = append(append(out[:0], left...), r...)
				return yield(out)
			}))
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// replayable stores input, in memory as far as it fits, so that it can be read many times.
func replayable(p engine.Part, held column.Batch, input engine.Stream) (engine.Stream, error) {
	overflow, total := p.NewSpill(), int64(0)
	err := input(func(b column.Batch) error {
		if total > p.Memory() {
			return overflow.Write(0, b)
		}
		bytes, err := held.Keep(b)
		total += bytes
		return err
	})
	buffer := held.Empty()
	return func(yield engine.Yield) error {
		if err := held.Chunks(engine.BatchSize, yield); err != nil {
			return err
		}
		return overflow.Read(overflow.Pieces, buffer, yield)
	}, errors.Join(err, overflow.Seal())
}

// Zip pairs the records of two RDDs by position.
type Zip struct{}

// Partitions implements engine.Op.
func (Zip) Partitions(l engine.Listing) ([]engine.Partition, error) {
	if l.Parents[0] != l.Parents[1] {
		return nil, fmt.Errorf("the RDDs of a Zip have %d and %d partitions, and need the same number; or use ZipWithIndex and Join", l.Parents[0], l.Parents[1])
	}
	return engine.Plain(l.Parents[0]), nil
}

// Compute implements engine.Op.
func (Zip) Compute(p engine.Part, yield engine.Yield) error {
	var rightErr error
	next, stop := iter.Pull(func(pass func(column.Batch) bool) {
		rightErr = p.Input(1)(func(b column.Batch) error {
			if !pass(b) {
				return engine.Enough
			}
			return nil
		})
	})
	defer stop()
	uneven := engine.Permanent(errors.New("the RDDs of a Zip differ in this partition's number of records; use ZipWithIndex and Join"))
	right := column.NewBatch(p.Plan.Deps[1].Parent.Types)
	err := p.Input(0)(func(left column.Batch) error {
		for left.Len() > 0 {
			if right.Len() == 0 {
				var more bool
				if right, more = next(); !more {
					return cmp.Or(rightErr, uneven)
				}
			}
			n := min(left.Len(), right.Len())
			if err := yield(slices.Concat(left.Cut(0, n), right.Cut(0, n))); err != nil {
				return err
			}
			left, right = left.Cut(n, left.Len()), right.Cut(n, right.Len())
		}
		return nil
	})
	if err != nil {
		return err
	}
	if right.Len() > 0 {
		return uneven
	}
	if _, more := next(); more {
		return uneven
	}
	return rightErr
}

// Number adds a column that numbers the records. With a second dependency, a
// shuffle of each partition's Count, they run from 0 without gaps. Without,
// record k of partition i of n gets k*n+i, as in Spark.
type Number struct{ Aligned }

// Sources implements engine.Mapper.
func (Number) Sources(p engine.Partition, dep int) []int {
	if dep == 1 {
		return []int{0}
	}
	return []int{p.Index}
}

// Compute implements engine.Op.
func (Number) Compute(p engine.Part, yield engine.Yield) error {
	next, step := p.Index, len(p.Node.Listed())
	if len(p.Plan.Deps) > 1 {
		next, step = 0, 1
		partition := 0
		err := p.Whole(1)(func(b column.Batch) error {
			for _, count := range column.View[int](b[0]) {
				if partition++; partition <= p.Index {
					next += count
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	var numbers []int
	var out column.Batch
	return p.Input(0)(func(b column.Batch) error {
		numbers = resized(numbers, b.Len())
		for i := range numbers {
			numbers[i], next = next, next+step
		}
		out = append(append(out[:0], b...), column.From(numbers))
		return yield(out)
	})
}
