package host

import (
	"reflect"
	"sync"
)

// Declaring a method in a later cell gives its type a new run-time type of the
// same layout. origins maps each such type to the one first declared.
var origins sync.Map

// Revise records that next is previous with other methods.
func Revise(previous, next reflect.Type) { origins.Store(next, origin(previous)) }

func origin(t reflect.Type) reflect.Type {
	if first, ok := origins.Load(t); ok {
		return first.(reflect.Type)
	}
	return t
}

// SameType reports whether a and b are one type to the user: identical, but
// for revisions of the named types in them.
func SameType(a, b reflect.Type) bool {
	if a == b {
		return true
	}
	if a.Kind() != b.Kind() {
		return false
	}
	if a.Name() != "" || b.Name() != "" {
		return origin(a) == origin(b)
	}
	switch a.Kind() {
	case reflect.Pointer, reflect.Slice:
		return SameType(a.Elem(), b.Elem())
	case reflect.Array:
		return a.Len() == b.Len() && SameType(a.Elem(), b.Elem())
	case reflect.Chan:
		return a.ChanDir() == b.ChanDir() && SameType(a.Elem(), b.Elem())
	case reflect.Map:
		return SameType(a.Key(), b.Key()) && SameType(a.Elem(), b.Elem())
	case reflect.Func:
		return a.IsVariadic() == b.IsVariadic() &&
			sameList(a.NumIn(), b.NumIn(), func(i int) bool { return SameType(a.In(i), b.In(i)) }) &&
			sameList(a.NumOut(), b.NumOut(), func(i int) bool { return SameType(a.Out(i), b.Out(i)) })
	case reflect.Struct:
		return sameList(a.NumField(), b.NumField(), func(i int) bool {
			x, y := a.Field(i), b.Field(i)
			return x.Name == y.Name && x.Tag == y.Tag && SameType(x.Type, y.Type)
		})
	}
	return false
}

func sameList(n, m int, same func(i int) bool) bool {
	for i := range min(n, m) {
		if !same(i) {
			return false
		}
	}
	return n == m
}
