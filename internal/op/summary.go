package op

// The operators here reduce a partition to a summary that an action merges.

import (
	"math"
	"math/bits"
	"reflect"
	"slices"

	"github.com/rddsh/rddsh/internal/column"
	"github.com/rddsh/rddsh/internal/engine"
)

// Count gives one int: the partition's number of records.
type Count struct{ Aligned }

// Compute implements engine.Op.
func (c Count) Compute(p engine.Part, yield engine.Yield) error {
	return c.Combine(p, p.Whole(0), yield)
}

// Combine implements engine.Combiner.
func (Count) Combine(_ engine.Part, input engine.Stream, yield engine.Yield) error {
	n := 0
	if err := input(func(b column.Batch) error { n += b.Len(); return nil }); err != nil {
		return err
	}
	return yield(column.Batch{column.From([]int{n})})
}

// IsNumber reports whether a column of t can be summarised.
func IsNumber(t reflect.Type) bool { return reflect.Int <= t.Kind() && t.Kind() <= reflect.Float64 }

type number interface {
	int | int8 | int16 | int32 | int64 | uint | uint8 | uint16 | uint32 | uint64 | uintptr | float32 | float64
}

func widen[T number](to []float64, c column.Column) []float64 {
	for _, n := range column.View[T](c) {
		to = append(to, float64(n))
	}
	return to
}

// wideners is indexed by kind, from reflect.Int.
var wideners = [...]func([]float64, column.Column) []float64{
	widen[int], widen[int8], widen[int16], widen[int32], widen[int64],
	widen[uint], widen[uint8], widen[uint16], widen[uint32], widen[uint64], widen[uintptr], widen[float32], widen[float64],
}

func eachNumber(p engine.Part, use func([]float64)) error {
	var numbers []float64
	return p.Whole(0)(func(b column.Batch) error {
		numbers = wideners[b[0].Type().Kind()-reflect.Int](numbers[:0], b[0])
		use(numbers)
		return nil
	})
}

// Moments summarise some numbers.
type Moments struct {
	Count               int
	Sum, Mean, Min, Max float64
	Squares             float64 // of the distances from the mean, summed
}

// Merge adds other's numbers, by Chan's formula, which does not cancel as a sum of squares would.
func (m *Moments) Merge(other Moments) {
	if m.Count == 0 || other.Count == 0 {
		if m.Count == 0 {
			*m = other
		}
		return
	}
	delta, weight := other.Mean-m.Mean, float64(other.Count)/float64(m.Count+other.Count)
	m.Squares += other.Squares + delta*delta*float64(m.Count)*weight
	m.Mean += delta * weight
	m.Count, m.Sum, m.Min, m.Max = m.Count+other.Count, m.Sum+other.Sum, min(m.Min, other.Min), max(m.Max, other.Max)
}

// Summarise gives one Moments.
type Summarise struct{ Aligned }

// Compute implements engine.Op.
func (Summarise) Compute(p engine.Part, yield engine.Yield) error {
	var m Moments
	err := eachNumber(p, func(numbers []float64) {
		// One at a time, so that the result does not depend on where batches end.
		for _, x := range numbers {
			m.Merge(Moments{1, x, x, x, x, x - x})
		}
	})
	if err != nil {
		return err
	}
	return yield(column.Batch{column.From([]Moments{m})})
}

// Histogram gives one []int: the count from each edge up to the next. The last
// bucket includes its upper edge; other numbers are left out.
type Histogram struct {
	Aligned
	Edges []float64
}

// Compute implements engine.Op.
func (h Histogram) Compute(p engine.Part, yield engine.Yield) error {
	counts := make([]int, len(h.Edges)-1)
	err := eachNumber(p, func(numbers []float64) {
		for _, x := range numbers {
			if h.Edges[0] <= x && x <= h.Edges[len(counts)] {
				i, onEdge := slices.BinarySearch(h.Edges, x)
				if !onEdge {
					i--
				}
				counts[min(i, len(counts)-1)]++
			}
		}
	})
	if err != nil {
		return err
	}
	return yield(column.Batch{column.From([][]int{counts})})
}

const sketchBits = 14

// Registers are a HyperLogLog sketch, with a standard error of 0.8%.
type Registers [1 << sketchBits]uint8

// Merge adds what other has seen.
func (r *Registers) Merge(other *Registers) {
	for i := range r {
		r[i] = max(r[i], other[i])
	}
}

// Estimate returns about how many distinct keys were seen.
func (r *Registers) Estimate() int {
	const m = float64(len(r))
	var sum, empty float64
	for _, rank := range r {
		if sum += math.Ldexp(1, -int(rank)); rank == 0 {
			empty++
		}
	}
	estimate := 0.7213 / (1 + 1.079/m) * m * m / sum
	if estimate <= 3*m && empty > 0 {
		estimate = m * math.Log(m/empty) // the plain estimate is biased for few keys
	}
	return int(math.Round(estimate))
}

// Sketch gives one Registers.
type Sketch struct{ Aligned }

// Compute implements engine.Op.
func (Sketch) Compute(p engine.Part, yield engine.Yield) error {
	sketch := make([]Registers, 1)
	var keys column.Keys
	err := p.Whole(0)(func(b column.Batch) error {
		keys.Load(b[0])
		for i := range keys.Len() {
			// Mixed again, since a partition's keys share the top bits of their hashes.
			hash := column.Mix(keys.Hash(i))
			register := &sketch[0][hash>>(64-sketchBits)]
			*register = max(*register, uint8(bits.LeadingZeros64(hash<<sketchBits))+1)
		}
		return nil
	})
	if err != nil {
		return err
	}
	return yield(column.Batch{column.From(sketch)})
}
