package lower

import (
	"fmt"
	"io"
	"reflect"
	"unsafe"

	"github.com/traefik/yaegi/interp"
)

// A symbols table holds the types, constants and host functions that one
// function's text refers to. yaegi handles a type from the host correctly.
type symbols struct {
	values map[string]reflect.Value
	types  map[reflect.Type]string
}

func newSymbols() *symbols {
	return &symbols{values: map[string]reflect.Value{}, types: map[reflect.Type]string{}}
}

// value names v, which is not a nil pointer: yaegi takes that for a type.
func (s *symbols) value(v reflect.Value) string {
	name := fmt.Sprint("H", len(s.values))
	s.values[name] = v
	return name
}

func (s *symbols) typeName(t reflect.Type) string {
	if t.PkgPath() == "" && t.Name() == t.Kind().String() {
		return t.Name()
	}
	if s.types[t] == "" {
		s.types[t] = s.value(reflect.Zero(reflect.PointerTo(t)))
	}
	return s.types[t]
}

// evaluate returns the function Body that text declares. Each function has an
// interpreter to itself, because one that is evaluating cannot also be running.
func (s *symbols) evaluate(text string) (reflect.Value, error) {
	yaegi := interp.New(interp.Options{Stderr: io.Discard})
	err := yaegi.Use(interp.Exports{
		"host/host":                      s.values,
		"github.com/traefik/yaegi/yaegi": {"convert": reflect.ValueOf(convertPointer)},
	})
	if err != nil {
		return reflect.Value{}, err
	}
	if _, err := yaegi.Eval("package main\nimport . \"host\"\n" + text); err != nil {
		return reflect.Value{}, err
	}
	return yaegi.Eval("Body")
}

// convertPointer is yaegi's hook for conversions to and from unsafe.Pointer.
func convertPointer(from, to reflect.Type) func(source, destination reflect.Value) {
	if from.Kind() != reflect.UnsafePointer && to.Kind() != reflect.UnsafePointer {
		return nil
	}
	return func(source, destination reflect.Value) {
		*(*unsafe.Pointer)(unsafe.Pointer(destination.UnsafeAddr())) = source.UnsafePointer()
	}
}
