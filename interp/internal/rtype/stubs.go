//go:build amd64 || arm64

package rtype

import (
	"errors"
	"reflect"
	"sync/atomic"
	"unsafe"
)

// errMethodLimit is the panic of a conversion that needs more methods than are left.
var errMethodLimit = errors.New("this process has declared too many methods (the limit is about 16,000); restart it")

// A method table holds bare code addresses, with no room for a closure. So the
// assembly has a row of stubs, of which the nth jumps to the closure targets[n].
const stubCount = 1 << 15

var (
	targets   [stubCount]unsafe.Pointer
	stubsUsed atomic.Int64
)

func stubs() //nolint:unused // reached by address, from stubAddress

// stubAddress returns the address of the nth stub.
func stubAddress(n int) unsafe.Pointer

// codeFor returns the address of code that behaves as f.
func codeFor(f reflect.Value) unsafe.Pointer {
	n := int(stubsUsed.Add(1) - 1)
	if n >= stubCount {
		panic(errMethodLimit)
	}
	targets[n] = closureOf(f)
	return stubAddress(n)
}
