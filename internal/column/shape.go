package column

import (
	"fmt"
	"go/token"
	"reflect"
	"regexp"
	"slices"
	"time"
)

// A Shape describes a type well enough for another process to decode its
// portable frames. It is stored in checkpoints.
type Shape struct {
	// Kind is a reflect.Kind's name, the name of one of the standard types that
	// keep their identity, or "recursive" where a type contains itself.
	Kind   string  `json:"kind"`
	Name   string  `json:"name,omitempty"` // of a declared type
	Len    int     `json:"len,omitempty"`
	Key    *Shape  `json:"key,omitempty"`
	Elem   *Shape  `json:"elem,omitempty"`
	Fields []Field `json:"fields,omitempty"`
}

// A Field is one field of a struct's Shape.
type Field struct {
	Name string `json:"name"`
	Tag  string `json:"tag,omitempty"`
	Type Shape  `json:"type"`
}

var standardTypes = append([]reflect.Type{
	reflect.TypeFor[error](), reflect.TypeFor[uintptr](), reflect.TypeFor[*time.Location](), reflect.TypeFor[*regexp.Regexp](),
}, portableTypes[:]...)

// ShapeOf describes t.
func ShapeOf(t reflect.Type) Shape { return shapeWithin(t, nil) }

func shapeWithin(t reflect.Type, enclosing []reflect.Type) Shape {
	if slices.Contains(standardTypes, t) {
		return Shape{Kind: t.String()}
	}
	if depth := slices.Index(enclosing, t); depth >= 0 {
		return Shape{Kind: "recursive", Len: depth}
	}
	s := Shape{Kind: t.Kind().String(), Name: t.Name()}
	inner := func(part reflect.Type) *Shape { return new(shapeWithin(part, append(enclosing, t))) }
	switch t.Kind() {
	case reflect.Array:
		s.Len, s.Elem = t.Len(), inner(t.Elem())
	case reflect.Map:
		s.Key, s.Elem = inner(t.Key()), inner(t.Elem())
	case reflect.Slice, reflect.Pointer:
		s.Elem = inner(t.Elem())
	case reflect.Struct:
		if isTime(t) {
			s.Kind = "time.Time"
			break
		}
		for f := range t.Fields() {
			s.Fields = append(s.Fields, Field{f.Name, string(f.Tag), *inner(f.Type)})
		}
	}
	return s
}

// Matches reports whether two shapes differ only in type names and tags.
func (s *Shape) Matches(other *Shape) bool {
	if s == nil || other == nil {
		return s == other
	}
	return s.Kind == other.Kind && s.Len == other.Len && s.Key.Matches(other.Key) && s.Elem.Matches(other.Elem) &&
		slices.EqualFunc(s.Fields, other.Fields, func(a, b Field) bool { return a.Name == b.Name && a.Type.Matches(&b.Type) })
}

// Type returns a type of this shape, without its declared names and methods.
func (s *Shape) Type() (t reflect.Type, err error) {
	defer func() {
		if r := recover(); r != nil {
			t, err = nil, fmt.Errorf("cannot rebuild the type %s: %v", s.Name, r)
		}
	}()
	return s.build(), nil
}

func (s *Shape) build() reflect.Type {
	switch s.Kind {
	case "array":
		return reflect.ArrayOf(s.Len, s.Elem.build())
	case "map":
		return reflect.MapOf(s.Key.build(), s.Elem.build())
	case "slice":
		return reflect.SliceOf(s.Elem.build())
	case "ptr":
		return reflect.PointerTo(s.Elem.build())
	case "struct":
		fields := make([]reflect.StructField, len(s.Fields))
		for i, f := range s.Fields {
			fields[i] = reflect.StructField{Name: f.Name, Tag: reflect.StructTag(f.Tag), Type: f.Type.build()}
			if !token.IsExported(f.Name) {
				fields[i].PkgPath = "main"
			}
		}
		return reflect.StructOf(fields)
	}
	for _, t := range standardTypes {
		if t.String() == s.Kind {
			return t
		}
	}
	panic("part of it is of kind " + s.Kind)
}
