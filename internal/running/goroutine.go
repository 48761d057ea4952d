//go:build amd64 || arm64

package running

import "unsafe"

// stackBounds is how the runtime's record of a goroutine begins; cgo relies on that too.
type stackBounds struct{ low, high uintptr }

func currentGoroutine() *stackBounds

// Goroutine returns a number that no other live goroutine has.
func Goroutine() uintptr { return uintptr(unsafe.Pointer(currentGoroutine())) }

// TooDeep reports whether the calling goroutine has used up its share of stack.
func TooDeep() bool {
	var here byte
	return currentGoroutine().high-uintptr(unsafe.Pointer(&here)) > stackLimit
}
