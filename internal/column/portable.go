package column

// In this process, a type held in an interface or a shared pointer is encoded
// as a reference. Another process needs a description of it.

import (
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
)

// portableTypes are numbered by position in stored data, so only add at the end.
var portableTypes = [...]reflect.Type{
	reflect.TypeFor[any](), reflect.TypeFor[bool](), reflect.TypeFor[string](),
	reflect.TypeFor[int](), reflect.TypeFor[int8](), reflect.TypeFor[int16](), reflect.TypeFor[int32](), reflect.TypeFor[int64](),
	reflect.TypeFor[uint](), reflect.TypeFor[uint8](), reflect.TypeFor[uint16](), reflect.TypeFor[uint32](), reflect.TypeFor[uint64](),
	reflect.TypeFor[float32](), reflect.TypeFor[float64](), reflect.TypeFor[complex64](), reflect.TypeFor[complex128](),
	reflect.TypeFor[time.Time](), reflect.TypeFor[time.Duration](), reflect.TypeFor[time.Month](), reflect.TypeFor[time.Weekday](),
	reflect.TypeOf(errors.New("")),
}

const (
	sliceTag = iota
	mapTag
	pointerTag
	firstTypeTag
)

func (e *encoder) dynamicType(t reflect.Type) {
	if !e.portable {
		e.count(e.keep(t))
		return
	}
	for i, known := range portableTypes {
		if t == known {
			e.count(firstTypeTag + i)
			return
		}
	}
	switch unnamed := t.Name() == ""; {
	case unnamed && t.Kind() == reflect.Slice:
		e.count(sliceTag)
	case unnamed && t.Kind() == reflect.Pointer:
		e.count(pointerTag)
	case unnamed && t.Kind() == reflect.Map:
		e.count(mapTag)
		e.dynamicType(t.Key())
	default:
		refuse("a %s held in an interface cannot leave this process; give the column or field that type", t)
	}
	e.dynamicType(t.Elem())
}

func (d *decoder) dynamicType() reflect.Type {
	switch tag := d.count(); {
	case !d.portable:
		return d.kept[tag].(reflect.Type)
	case tag == sliceTag:
		return reflect.SliceOf(d.dynamicType())
	case tag == pointerTag:
		return reflect.PointerTo(d.dynamicType())
	case tag == mapTag:
		return reflect.MapOf(d.dynamicType(), d.dynamicType())
	default:
		return portableTypes[tag-firstTypeTag]
	}
}

// zoneOffset tells a fixed zone from a real one of the same name.
func zoneOffset(zone *time.Location) int {
	_, seconds := time.Unix(0, 0).In(zone).Zone()
	return seconds
}

func describeShared(v any) string {
	switch v := v.(type) {
	case *time.Location:
		return fmt.Sprint(zoneOffset(v), " ", v)
	case *regexp.Regexp:
		return v.String()
	case error:
		if reflect.TypeOf(v) == reflect.TypeOf(errors.New("")) {
			return v.Error()
		}
	}
	refuse("a %T cannot leave this process; keep plain data in records", v)
	return ""
}

var zones sync.Map // description to *time.Location

func rebuildShared(t reflect.Type, description string) reflect.Value {
	switch t {
	case reflect.TypeFor[*regexp.Regexp]():
		return reflect.ValueOf(regexp.MustCompile(description))
	case reflect.TypeFor[*time.Location]():
		zone, ok := zones.Load(description)
		if !ok {
			zone, _ = zones.LoadOrStore(description, loadZone(description))
		}
		return reflect.ValueOf(zone)
	}
	return reflect.ValueOf(errors.New(strings.Clone(description)))
}

func loadZone(description string) *time.Location {
	number, name, _ := strings.Cut(strings.Clone(description), " ")
	seconds, _ := strconv.Atoi(number)
	if zone, err := time.LoadLocation(name); name != "" && err == nil && zoneOffset(zone) == seconds {
		return zone
	}
	return time.FixedZone(name, seconds)
}
