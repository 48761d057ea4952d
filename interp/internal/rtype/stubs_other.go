//go:build !amd64 && !arm64

package rtype

import (
	"errors"
	"reflect"
	"unsafe"
)

// errMethodLimit is the panic of a conversion that needs methods.
var errMethodLimit = errors.New("methods can be declared only on amd64 and arm64; use a plain function")

func codeFor(reflect.Value) unsafe.Pointer { panic(errMethodLimit) }
