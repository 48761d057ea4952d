package lower

import (
	"fmt"
	"go/constant"
	"reflect"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"
)

// registers are the variables of the emitted function. yaegi allocates each at
// every call, so a value that is dead hands its register on.
type registers struct {
	declarations strings.Builder
	names        map[ssa.Value][]string // several for a tuple
	typesByName  map[string]reflect.Type
	free         map[reflect.Type][]string
	staged       []string // free again after this instruction
	usesLeft     map[ssa.Value]int
	nilPointers  map[reflect.Type]string
}

func newRegisters() registers {
	return registers{
		names:       map[ssa.Value][]string{},
		typesByName: map[string]reflect.Type{},
		free:        map[reflect.Type][]string{},
		usesLeft:    map[ssa.Value]int{},
		nilPointers: map[reflect.Type]string{},
	}
}

func (e *emitter) declare(t reflect.Type) string {
	name := fmt.Sprint("r", len(e.typesByName))
	e.typesByName[name] = t
	fmt.Fprintf(&e.declarations, "var %s %s\n", name, e.typeName(t))
	return name
}

// borrow returns a register that holds nothing of value within this block.
func (e *emitter) borrow(t reflect.Type) string {
	free := e.free[t]
	if len(free) == 0 {
		return e.declare(t)
	}
	e.free[t] = free[:len(free)-1]
	return free[len(free)-1]
}

// stage evaluates expression into a register that lasts for this instruction.
func (e *emitter) stage(t reflect.Type, expression string) string {
	name := e.borrow(t)
	e.staged = append(e.staged, name)
	e.linef("%s = %s", name, expression)
	return name
}

// results returns the registers of an instruction's value.
func (e *emitter) results(v ssa.Value) []string {
	if e.names[v] != nil {
		return e.names[v]
	}
	if types := e.resultTypes(v); len(types) == 1 && staysInBlock(v) {
		e.names[v] = []string{e.borrow(types[0])}
		e.usesLeft[v] = len(*v.Referrers())
	} else {
		for _, t := range types {
			e.names[v] = append(e.names[v], e.declare(t))
		}
	}
	return e.names[v]
}

func (e *emitter) result(v ssa.Value) string { return e.results(v)[0] }

func staysInBlock(v ssa.Value) bool {
	if _, isPhi := v.(*ssa.Phi); isPhi {
		return false
	}
	block := v.(ssa.Instruction).Block()
	return !slices.ContainsFunc(*v.Referrers(), func(user ssa.Instruction) bool {
		_, isPhi := user.(*ssa.Phi)
		return isPhi || user.Block() != block
	})
}

// release frees the registers that instr was the last to need.
func (e *emitter) release(instr ssa.Instruction) {
	for _, operand := range instr.Operands(nil) {
		if left, borrowed := e.usesLeft[*operand]; borrowed {
			e.usesLeft[*operand] = left - 1
			if left == 1 {
				e.staged = append(e.staged, e.names[*operand][0])
			}
		}
	}
	if v, ok := instr.(ssa.Value); ok && e.places[v] != "" {
		return // the next instruction reads them
	}
	for _, name := range e.staged {
		e.free[e.typesByName[name]] = append(e.free[e.typesByName[name]], name)
	}
	e.staged = nil
}

// operand returns the register or symbol that holds v.
func (e *emitter) operand(v ssa.Value) string {
	switch v := v.(type) {
	case *ssa.Const:
		t := e.typeOf(v)
		if t.Kind() != reflect.Pointer {
			return e.value(constantValue(v, t))
		}
		if e.nilPointers[t] == "" {
			e.nilPointers[t] = e.declare(t)
		}
		return e.nilPointers[t]
	case *ssa.Global:
		return e.value(e.program.address(v))
	case *ssa.Function:
		return e.value(e.program.funcValue(v))
	}
	return e.result(v)
}

func (e *emitter) operands(list []ssa.Value) []string {
	names := make([]string, len(list))
	for i, v := range list {
		names[i] = e.operand(v)
	}
	return names
}

// variable is operand for places where yaegi would fold a symbol as a constant.
func (e *emitter) variable(v ssa.Value) string {
	switch v.(type) {
	case *ssa.Const, *ssa.Global, *ssa.Function:
		return e.stage(e.typeOf(v), e.operand(v))
	}
	return e.result(v)
}

func constantValue(c *ssa.Const, t reflect.Type) reflect.Value {
	v := reflect.New(t).Elem()
	switch {
	case c.Value == nil:
	case v.CanInt():
		v.SetInt(c.Int64())
	case v.CanUint():
		v.SetUint(c.Uint64())
	case t.Kind() == reflect.Float32:
		rounded, _ := constant.Float32Val(constant.ToFloat(c.Value))
		v.SetFloat(float64(rounded))
	case v.CanFloat():
		v.SetFloat(c.Float64())
	case v.CanComplex():
		v.SetComplex(c.Complex128())
	case t.Kind() == reflect.Bool:
		v.SetBool(constant.BoolVal(c.Value))
	default:
		v.SetString(constant.StringVal(c.Value))
	}
	return v
}
