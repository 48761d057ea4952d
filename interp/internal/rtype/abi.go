package rtype

import (
	"encoding/binary"
	"go/token"
	"reflect"
	"slices"
	"unsafe"
)

// These mirror internal/abi of Go 1.26. TestLayout fails if they stop matching.
//
//nolint:unused // the fields only mirror the runtime's layouts
type (
	header struct {
		size, pointerBytes uintptr
		hash               uint32
		flags              uint8
		align, fieldAlign  uint8
		kind               uint8
		equal              func(a, b unsafe.Pointer) bool
		gcData             *byte
		name, pointerTo    int32
	}
	uncommon struct {
		path            int32
		count, exported uint16
		tableOffset, _  uint32
	}
	tableRow struct{ name, signature, boxed, direct int32 }

	elementHeader struct { // pointers and slices
		header
		element *header
	}
	arrayHeader struct {
		header
		element, slice *header
		length         uintptr
	}
	chanHeader struct {
		header
		element   *header
		direction int
	}
	mapHeader struct {
		header
		key, element, group                *header
		hasher                             func(unsafe.Pointer, uintptr) uintptr
		groupSize, slotSize, elementOffset uintptr
		mapFlags                           uint32
	}
	funcHeader struct {
		header
		in, out uint16
	}
	structHeader struct {
		header
		path   *byte
		fields []structField
	}
	structField struct {
		name   *byte
		t      *header
		offset uintptr
	}
	interfaceHeader struct {
		header
		path    *byte
		methods []interfaceRow
	}
	interfaceRow struct{ name, signature int32 }

	interfaceValue struct{ table, data unsafe.Pointer }
	itab           struct {
		iface, concrete *header
		hash            uint32
		code            [1]uintptr
	}
	madeFunc struct { // reflect.makeFuncImpl
		context [4]uintptr
		t       *header
		body    Method
	}
)

const (
	flagUncommon  = 1 << 0
	flagExtraStar = 1 << 1
	flagNamed     = 1 << 2
	flagOneWord   = 1 << 5

	nameExported = 1 << 0
	nameTagged   = 1 << 1
	nameHasPath  = 1 << 2
	nameEmbedded = 1 << 3
)

// pin keeps p alive for good, and returns the offset by which a descriptor can
// refer to it. The runtime keeps this function stable: go.dev/issue/67401.
//
//go:linkname pin reflect.addReflectOff
func pin(p unsafe.Pointer) int32

func headerOf(t reflect.Type) *header {
	return (*header)((*interfaceValue)(unsafe.Pointer(&t)).data)
}

func headerSize(kind reflect.Kind) uintptr {
	switch kind {
	case reflect.Pointer, reflect.Slice:
		return unsafe.Sizeof(elementHeader{})
	case reflect.Array:
		return unsafe.Sizeof(arrayHeader{})
	case reflect.Chan:
		return unsafe.Sizeof(chanHeader{})
	case reflect.Map:
		return unsafe.Sizeof(mapHeader{})
	case reflect.Func:
		return unsafe.Sizeof(funcHeader{})
	case reflect.Struct:
		return unsafe.Sizeof(structHeader{})
	case reflect.Interface:
		return unsafe.Sizeof(interfaceHeader{})
	}
	return unsafe.Sizeof(header{})
}

// encodeName returns a pinned name in the runtime's format.
func encodeName(flags byte, name, tag, path string) unsafe.Pointer {
	encoded := append(binary.AppendUvarint([]byte{flags}, uint64(len(name))), name...)
	if tag != "" {
		encoded[0] |= nameTagged
		encoded = append(binary.AppendUvarint(encoded, uint64(len(tag))), tag...)
	}
	if path != "" {
		encoded[0] |= nameHasPath
		encoded = binary.NativeEndian.AppendUint32(encoded, uint32(pin(encodeName(0, path, "", ""))))
	}
	pin(unsafe.Pointer(&encoded[0]))
	return unsafe.Pointer(&encoded[0])
}

func exportFlag(name string) byte {
	if token.IsExported(name) {
		return nameExported
	}
	return 0
}

// A descriptor is a type under construction. The collector does not look inside
// it, so whatever it points to is pinned, or held by reflect's own caches.
type descriptor struct{ *header }

// newDescriptor copies standIn, with room for so many methods and parameters.
func newDescriptor(standIn reflect.Type, name, path string, named bool, room int) descriptor {
	size := headerSize(standIn.Kind())
	memory := make([]uint64, (size+unsafe.Sizeof(uncommon{})+uintptr(room)*unsafe.Sizeof(tableRow{}))/8+2)
	d := descriptor{(*header)(unsafe.Pointer(&memory[0]))}
	copy(bytesOf(d.header, size), bytesOf(headerOf(standIn), size))
	d.hash = uint32(pin(unsafe.Pointer(d.header))) * 0x9e3779b1
	d.flags = d.flags&^(flagExtraStar|flagNamed) | flagUncommon
	if named {
		d.flags |= flagNamed
	}
	d.name, d.pointerTo = pin(encodeName(0, name, "", "")), 0
	*d.uncommon() = uncommon{path: pin(encodeName(0, path, "", "")), tableOffset: uint32(unsafe.Sizeof(uncommon{}))}
	return d
}

func bytesOf(h *header, size uintptr) []byte { return unsafe.Slice((*byte)(unsafe.Pointer(h)), size) }

func (d descriptor) Type() reflect.Type {
	t := reflect.TypeFor[int]()
	(*interfaceValue)(unsafe.Pointer(&t)).data = unsafe.Pointer(d.header)
	return t
}

func (d descriptor) uncommon() *uncommon {
	return (*uncommon)(unsafe.Add(unsafe.Pointer(d.header), headerSize(d.Type().Kind())))
}

func (d descriptor) isOneWord() bool { return d.flags&flagOneWord != 0 }

// newPointer makes the type that reflect.PointerTo will return for d.
func (d descriptor) newPointer(path string, methods int) descriptor {
	pointer := newDescriptor(reflect.TypeFor[*byte](), "*"+d.Type().String(), path, false, methods)
	(*elementHeader)(unsafe.Pointer(pointer.header)).element = d.header
	d.pointerTo = pin(unsafe.Pointer(pointer.header))
	return pointer
}

// setParts replaces the stand-in's elements, fields or parameters with those of underlying.
func (d descriptor) setParts(underlying reflect.Type) {
	common, size := unsafe.Sizeof(header{}), headerSize(underlying.Kind())
	copy(bytesOf(d.header, size)[common:], bytesOf(headerOf(underlying), size)[common:])
	if underlying.Kind() != reflect.Func {
		return
	}
	// Parameters lie between the uncommon part and the methods.
	u := d.uncommon()
	for _, t := range slices.AppendSeq(slices.Collect(underlying.Ins()), underlying.Outs()) {
		*(**header)(unsafe.Add(unsafe.Pointer(u), u.tableOffset)) = headerOf(t)
		u.tableOffset += uint32(unsafe.Sizeof(d.header))
	}
}

// embed marks a struct's field as embedded.
func (d descriptor) embed(i int) {
	field := d.Type().Field(i)
	s := (*structHeader)(unsafe.Pointer(d.header))
	fields := slices.Clone(s.fields)
	pin(unsafe.Pointer(&fields[0]))
	fields[i].name = (*byte)(encodeName(exportFlag(field.Name)|nameEmbedded, field.Name, string(field.Tag), ""))
	s.fields = fields
}

func (m methodEntry) offsets() (name, signature int32) {
	return pin(encodeName(exportFlag(m.name), m.name, "", m.path)), pin(unsafe.Pointer(headerOf(m.signature)))
}

func (d descriptor) setInterface(path string, methods []methodEntry) {
	rows := make([]interfaceRow, len(methods))
	pin(unsafe.Pointer(unsafe.SliceData(rows)))
	for i, m := range methods {
		rows[i].name, rows[i].signature = m.offsets()
	}
	iface := (*interfaceHeader)(unsafe.Pointer(d.header))
	iface.path, iface.methods = (*byte)(encodeName(0, path, "", "")), rows
}

func (d descriptor) setMethods(methods []methodEntry) {
	u := d.uncommon()
	rows := unsafe.Slice((*tableRow)(unsafe.Add(unsafe.Pointer(u), u.tableOffset)), len(methods))
	for i, m := range methods {
		rows[i].name, rows[i].signature = m.offsets()
		rows[i].boxed, rows[i].direct = pin(m.boxed), pin(m.direct)
		if m.path == "" {
			u.exported++
		}
	}
	u.count = uint16(len(methods))
}

// interfaceMethod returns method i of the value in iface, as the word that a
// func value consists of, and the receiver that it expects.
func interfaceMethod(iface reflect.Value, i int) (code, receiver unsafe.Pointer) {
	held := (*interfaceValue)(addressOfCopy(iface))
	return unsafe.Add(held.table, unsafe.Offsetof(itab{}.code)+uintptr(i)*unsafe.Sizeof(uintptr(0))), held.data
}

// closureOf returns the word that the func value f consists of.
func closureOf(f reflect.Value) unsafe.Pointer {
	boxed := f.Interface()
	return (*interfaceValue)(unsafe.Pointer(&boxed)).data
}

// madeFuncCode is the code that all of reflect.MakeFunc's functions share.
var madeFuncCode = reflect.MakeFunc(reflect.TypeFor[func()](), nil).Pointer()

// Body returns the function that reflect.MakeFunc made f of, or nil if it did not.
func Body(f reflect.Value) Method {
	if f.IsNil() || f.Pointer() != madeFuncCode {
		return nil
	}
	return (*madeFunc)(closureOf(f)).body
}

// Receiver undoes reflect.MakeFunc(t, receiver.method), given the same method
// bound to any other *T. It returns nil if f was made in some other way.
func Receiver[T any](f reflect.Value, method Method) *T {
	type methodValue struct {
		code     uintptr
		receiver *T
	}
	body := reflect.ValueOf(Body(f))
	if body.Pointer() != reflect.ValueOf(method).Pointer() {
		return nil
	}
	return (*methodValue)(closureOf(body)).receiver
}
