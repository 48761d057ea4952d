package op

import (
	"context"
	"fmt"
	"unsafe"

	"github.com/rddsh/rddsh/internal/fn"
)

// A Builtin is a fold of ints that the engine itself supplies. Unlike a Go
// function, it is plain data.
type Builtin int

// The built-in folds.
const (
	Increment Builtin = iota // adds one for each record
	AddInts                  // adds the record
)

// Signature implements fn.Func.
func (Builtin) Signature() fn.Signature { return fn.Signature{Shape: fn.Fold} }

// Effects implements fn.Func.
func (Builtin) Effects() fn.Effects {
	return fn.Effects{Writes: make([]bool, 2), Returns: make([]bool, 2), Forgets: true}
}

// Tier implements fn.Func.
func (Builtin) Tier() fn.Tier { return fn.Tier{Name: "native"} }

// Explain implements fn.Func.
func (Builtin) Explain(value any) (fn.Position, string) { return fn.Position{}, fmt.Sprint(value) }

// Open implements fn.Func.
func (b Builtin) Open(context.Context) (fn.Kernel, error) {
	if b == AddInts {
		return fn.FoldKernel(func(sum, n int) int { return sum + n }), nil
	}
	return func(_, out []unsafe.Pointer, slots []int32, at *int) error {
		counts := *(*[]int)(out[0])
		for _, slot := range slots {
			counts[slot]++
		}
		*at = len(slots)
		return nil
	}, nil
}
