package lift

import (
	"errors"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/rddsh/rddsh/internal/fn"
	"github.com/rddsh/rddsh/internal/host"
)

// A bridge maps one side's types to the other's: the session's to a tier's, or
// back. The two have the same layout, so most values cross as they are.
type bridge struct {
	from, to []reflect.Type
	mapped   sync.Map // reflect.Type to reflect.Type
	simple   sync.Map // reflect.Type to bool
}

// across returns the other side's type for t, which is t if there is none.
func (b *bridge) across(t reflect.Type) reflect.Type {
	if known, ok := b.mapped.Load(t); ok {
		return known.(reflect.Type)
	}
	result := t
	switch i := slices.IndexFunc(b.from, func(from reflect.Type) bool { return host.SameType(from, t) }); {
	case i >= 0:
		result = b.to[i]
	case t.Name() != "":
	case t.Kind() == reflect.Pointer:
		result = reflect.PointerTo(b.across(t.Elem()))
	case t.Kind() == reflect.Slice:
		result = reflect.SliceOf(b.across(t.Elem()))
	case t.Kind() == reflect.Array:
		result = reflect.ArrayOf(t.Len(), b.across(t.Elem()))
	case t.Kind() == reflect.Map:
		result = reflect.MapOf(b.across(t.Key()), b.across(t.Elem()))
	}
	b.mapped.Store(t, result)
	return result
}

// isSimple reports whether a value of t means the same under any type of its
// layout. An interface names its type, a map hashes a struct by its type, and
// functions and shared values have a stand-in in each tier.
func (b *bridge) isSimple(t reflect.Type) bool {
	if known, ok := b.simple.Load(t); ok {
		return known.(bool)
	}
	simple := !contains(t, map[reflect.Type]bool{}, func(t reflect.Type) bool {
		switch t.Kind() {
		case reflect.Interface, reflect.Func, reflect.Chan, reflect.UnsafePointer:
			return true
		case reflect.Map:
			return t.Key().Kind() == reflect.Struct || t.Key().Kind() == reflect.Array
		}
		return isSharedValue(t)
	})
	b.simple.Store(t, simple)
	return simple
}

// contains reports whether is accepts t or a type that a value of t can lead to.
func contains(t reflect.Type, seen map[reflect.Type]bool, is func(reflect.Type) bool) bool {
	if seen[t] || isImmutable(t) {
		return false
	}
	if seen[t] = true; is(t) {
		return true
	}
	switch t.Kind() {
	case reflect.Map:
		return contains(t.Key(), seen, is) || contains(t.Elem(), seen, is)
	case reflect.Pointer, reflect.Slice, reflect.Array:
		return contains(t.Elem(), seen, is)
	case reflect.Struct:
		for f := range t.Fields() {
			if contains(f.Type, seen, is) {
				return true
			}
		}
	}
	return false
}

// isImmutable reports whether values of t are safe to share between tasks.
func isImmutable(t reflect.Type) bool {
	switch t {
	case reflect.TypeFor[time.Time](), reflect.TypeFor[*time.Location](), reflect.TypeFor[*regexp.Regexp](),
		reflect.TypeFor[*strings.Replacer](), reflect.TypeFor[*unicode.RangeTable](), reflect.TypeOf(reflect.TypeFor[int]()):
		return true
	}
	if t.Kind() != reflect.Pointer {
		return t.PkgPath() == "unique" // compared by identity; netip.Addr holds one
	}
	// Errors are compared by identity, and templates are made to be shared.
	path := t.Elem().PkgPath()
	return path == "errors" || path == "fmt" || path == "text/template" || path == "html/template"
}

func isSharedValue(t reflect.Type) bool {
	return t.Kind() == reflect.Pointer && (t.Implements(reflect.TypeFor[fn.Accumulator]()) || t.Implements(reflect.TypeFor[fn.Broadcast]()))
}

// A copier copies values across a bridge, keeping their cycles and sharing.
type copier struct {
	*bridge
	deep bool // copy even what could cross as it is
	seen map[reference]reflect.Value
	// visit, if set, sees each value that is not plain data, and returns true if
	// it has set dst.
	visit func(dst, src reflect.Value) bool
	// aliased records that something was reached twice.
	aliased bool
	depth   int
}

type reference struct {
	address address
	length  int
	to      reflect.Type
}

func newCopier(b *bridge) *copier { return &copier{bridge: b, seen: map[reference]reflect.Value{}} }

func isFlat(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Array:
		return isFlat(t.Elem())
	case reflect.Struct:
		for f := range t.Fields() {
			if !isFlat(f.Type) {
				return false
			}
		}
		return true
	}
	return t.Kind() <= reflect.Complex128 || t.Kind() == reflect.String
}

// copy sets dst to src. Their types correspond across the bridge.
func (c *copier) copy(dst, src reflect.Value) {
	t := src.Type()
	if isFlat(t) || isImmutable(t) || !c.deep && c.isSimple(t) {
		dst.Set(reinterpret(src, dst.Type()))
		return
	}
	if t.Kind() != reflect.Struct && t.Kind() != reflect.Array && src.IsNil() {
		dst.SetZero()
		return
	}
	if c.visit != nil && c.visit(dst, src) {
		return
	}
	switch t.Kind() {
	case reflect.Struct:
		src = addressable(src)
		for i := range t.NumField() {
			c.copy(field(dst, i), field(src, i))
		}
	case reflect.Array:
		c.elements(dst, addressable(src))
	case reflect.Interface:
		c.held(dst, src)
	case reflect.Pointer, reflect.Slice, reflect.Map:
		c.referent(dst, src)
	default:
		dst.Set(reinterpret(src, dst.Type()))
	}
}

func (c *copier) elements(dst, src reflect.Value) {
	if isFlat(src.Type().Elem()) {
		reflect.Copy(dst, reinterpret(src, dst.Type()))
		return
	}
	for i := range src.Len() {
		c.copy(dst.Index(i), src.Index(i))
	}
}

func (c *copier) held(dst, src reflect.Value) {
	value := reflect.New(c.across(src.Elem().Type())).Elem()
	if !value.Type().AssignableTo(dst.Type()) {
		// Unexported methods belong to one side. The value can keep its own method
		// table, since both sides list an interface's methods in one order.
		dst.Set(reinterpret(src, dst.Type()))
		return
	}
	c.copy(value, src.Elem())
	dst.Set(value)
}

// maxCopyDepth keeps a long linked list from overflowing the stack.
const maxCopyDepth = 100_000

var errTooDeep = errors.New("a value that the function uses is nested over 100,000 deep; keep its items in a slice")

// spareCapacity is the most unused room that the copy of a slice keeps.
const spareCapacity = 1 << 16

func (c *copier) referent(dst, src reflect.Value) {
	t := dst.Type()
	key := reference{address: src.UnsafePointer(), to: t}
	if t.Kind() == reflect.Slice {
		key.length = src.Len()
	}
	if copied, ok := c.seen[key]; ok {
		c.aliased = true
		dst.Set(copied)
		return
	}
	if c.depth++; c.depth > maxCopyDepth {
		panic(errTooDeep)
	}
	defer func() { c.depth-- }()
	var copied reflect.Value
	switch t.Kind() {
	case reflect.Pointer:
		copied = reflect.New(t.Elem())
		c.seen[key] = copied
		c.copy(copied.Elem(), src.Elem())
	case reflect.Slice:
		copied = reflect.MakeSlice(t, src.Len(), min(src.Cap(), src.Len()+spareCapacity))
		c.seen[key] = copied
		c.elements(copied, src)
	default:
		copied = reflect.MakeMapWithSize(t, src.Len())
		c.seen[key] = copied
		c.entries(copied, src)
	}
	dst.Set(copied)
}

func (c *copier) entries(dst, src reflect.Value) {
	from, to := src.Type(), dst.Type()
	srcKey, srcValue := reflect.New(from.Key()).Elem(), reflect.New(from.Elem()).Elem()
	key, value := reflect.New(to.Key()).Elem(), reflect.New(to.Elem()).Elem()
	flat := isFlat(from.Key()) && isFlat(from.Elem())
	if flat {
		key, value = reinterpret(srcKey, to.Key()), reinterpret(srcValue, to.Elem())
	}
	for entry := src.MapRange(); entry.Next(); {
		srcKey.SetIterKey(entry)
		srcValue.SetIterValue(entry)
		if !flat {
			c.copy(key, srcKey)
			c.copy(value, srcValue)
		}
		dst.SetMapIndex(key, value)
	}
}
