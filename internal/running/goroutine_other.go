//go:build !amd64 && !arm64

package running

import (
	"fmt"
	"runtime"
)

// Goroutine returns a number that no other live goroutine has.
func Goroutine() uintptr {
	var heading [40]byte
	var id uintptr
	_, _ = fmt.Sscanf(string(heading[:runtime.Stack(heading[:], false)]), "goroutine %d", &id) // the runtime's own format
	return id
}

// TooDeep reports whether the calling goroutine has used up its share of stack.
func TooDeep() bool {
	const generousFrame = 16 << 10
	var pc [1]uintptr
	return runtime.Callers(stackLimit/generousFrame, pc[:]) > 0
}
