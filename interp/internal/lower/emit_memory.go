package lower

import (
	"fmt"
	"go/token"
	"reflect"
	"slices"
	"unsafe"

	"golang.org/x/tools/go/ssa"
)

// maxAllocation turns a slip of the keyboard into a panic. The runtime ends the
// process when the system refuses it memory.
const maxAllocation = 16 << 30

func checkAllocation(count int, size uintptr) {
	if size > 0 && count > 0 && uint64(count) > maxAllocation/uint64(size) {
		panic(runtimeError(fmt.Sprintf("runtime error: cannot allocate %d elements of %d bytes: the limit is %d GiB", count, size, maxAllocation>>30)))
	}
}

func (e *emitter) alloc(in *ssa.Alloc) {
	e.linef("%s = new(%s)", e.result(in), e.typeName(e.typeOf(in).Elem()))
	if e.source.Recover == nil {
		return
	}
	// After a recovered panic the registers are gone, so the frame keeps the result variables.
	exit := e.source.Recover.Instrs[len(e.source.Recover.Instrs)-1].(*ssa.Return)
	i := slices.IndexFunc(exit.Results, func(result ssa.Value) bool {
		load, ok := result.(*ssa.UnOp)
		return ok && load.X == in
	})
	if i < 0 {
		return
	}
	e.host(nil, func(v []reflect.Value) []reflect.Value {
		f := topFrame()
		if f.results == nil {
			f.results = make([]reflect.Value, len(exit.Results))
		}
		f.results[i] = v[0]
		return nil
	}, in)
}

// checked returns an operand that is about to be dereferenced or called.
func (e *emitter) checked(v ssa.Value) string {
	switch v.(type) {
	case *ssa.Alloc, *ssa.Global, *ssa.FieldAddr, *ssa.IndexAddr, *ssa.Function, *ssa.MakeClosure:
	default:
		_, isCaptured := v.(*ssa.FreeVar)
		if !e.nonNil[v] && (!isCaptured || e.source.Parent() == nil) {
			e.nonNil[v] = true
			e.failIf(e.variable(v)+" == nil", func() { panic(errNilPointer) })
		}
	}
	return e.operand(v)
}

// pointee returns the variable that pointer refers to.
func (e *emitter) pointee(pointer ssa.Value) string {
	if place := e.places[pointer]; place != "" {
		return place
	}
	return "*" + e.checked(pointer)
}

// address defines v as the address of place. If the address serves only the
// next instruction's load or store, that uses place directly.
func (e *emitter) address(v ssa.Value, place string) {
	if users := *v.Referrers(); len(users) == 1 && users[0] == e.next {
		load, isLoad := e.next.(*ssa.UnOp)
		store, isStore := e.next.(*ssa.Store)
		if isLoad && load.Op == token.MUL || isStore && store.Addr == v {
			e.places[v] = place
			return
		}
	}
	e.linef("%s = &%s", e.result(v), place)
}

func (e *emitter) fieldAddress(in *ssa.FieldAddr) {
	e.address(in, e.field(e.checked(in.X), e.typeOf(in.X).Elem(), in.Field))
}

// field returns field i of the struct of type t at pointer. Reflection guards
// private fields, so every field is reached through a struct that has nothing
// else to offer.
func (e *emitter) field(pointer string, t reflect.Type, i int) string {
	field := t.Field(i)
	view := reflect.StructOf([]reflect.StructField{
		{Name: "Before", Type: reflect.ArrayOf(int(field.Offset), reflect.TypeFor[byte]())},
		{Name: "Field", Type: field.Type},
	})
	return e.cast(pointer, reflect.PointerTo(view)) + ".Field"
}

func (e *emitter) cast(pointer string, to reflect.Type) string {
	return fmt.Sprintf("%s(%s(%s))", e.typeName(to), e.typeName(reflect.TypeFor[unsafe.Pointer]()), pointer)
}
