package lower

import (
	"go/types"
	"reflect"
	"unicode/utf8"

	"golang.org/x/tools/go/ssa"
)

// makeMap ignores a size hint, which has no effect that a program can see.
func (e *emitter) makeMap(in *ssa.MakeMap) {
	t := e.typeOf(in)
	e.host(in, func([]reflect.Value) []reflect.Value { return values(reflect.MakeMap(t)) })
}

func (e *emitter) lookup(in *ssa.Lookup) {
	out := e.resultTypes(in)
	e.fallible(in, func(v []reflect.Value) []reflect.Value {
		defer lockToRead(v[0]).RUnlock()
		return commaOK(v[0].MapIndex(v[1]), out[0])[:len(out)]
	}, in.X, in.Index)
}

func updateMap(v []reflect.Value) []reflect.Value {
	defer lockToWrite(v[0]).unlock()
	v[0].SetMapIndex(v[1], v[2])
	return nil
}

// commaOK returns v and true, or if there is no v, the zero of t and false.
func commaOK(v reflect.Value, t reflect.Type) []reflect.Value {
	if v.IsValid() {
		return values(v, reflect.ValueOf(true))
	}
	return values(reflect.Zero(t), reflect.ValueOf(false))
}

type mapIterator struct {
	*reflect.MapIter
	of reflect.Value
}

type stringIterator struct {
	text   string
	offset int
}

func (it *stringIterator) next() (ok bool, offset int, r rune) {
	r, size := utf8.DecodeRuneInString(it.text[it.offset:])
	it.offset += size
	return size > 0, it.offset - size, r
}

func iteratorType(in *ssa.Range) reflect.Type {
	if is(in.X, types.IsString) {
		return reflect.TypeFor[*stringIterator]()
	}
	return reflect.TypeFor[*mapIterator]()
}

func (e *emitter) startRange(in *ssa.Range) {
	e.host(in, func(v []reflect.Value) []reflect.Value {
		if v[0].Kind() == reflect.String {
			return values(reflect.ValueOf(&stringIterator{text: v[0].String()}))
		}
		return values(reflect.ValueOf(&mapIterator{v[0].MapRange(), v[0]}))
	}, in.X)
}

func (e *emitter) advanceRange(in *ssa.Next) {
	if in.IsString {
		// These types hold whether or not the loop uses the offset and the rune.
		e.names[in] = []string{e.declare(reflect.TypeFor[bool]()), e.declare(reflect.TypeFor[int]()), e.declare(reflect.TypeFor[rune]())}
		e.assignCall(in, e.goFunc((*stringIterator).next), e.operand(in.Iter))
		return
	}
	out, omitted := e.resultTypes(in), reflect.TypeFor[unused]()
	e.host(in, func(v []reflect.Value) []reflect.Value {
		iterator := v[0].Interface().(*mapIterator)
		defer lockToRead(iterator.of).RUnlock()
		ok := iterator.Next()
		results := values(reflect.ValueOf(ok), reflect.Zero(out[1]), reflect.Zero(out[2]))
		if ok && out[1] != omitted {
			results[1] = iterator.Key()
		}
		if ok && out[2] != omitted {
			results[2] = iterator.Value()
		}
		return results
	}, in.Iter)
}
