package lift

import (
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"
)

// onlyReads reports whether a function of the standard library is known to leave
// its arguments as they were.
func onlyReads(f *ssa.Function) bool {
	object, ok := f.Object().(*types.Func)
	if !ok || object.Pkg() == nil {
		return false
	}
	name, recv := object.Name(), object.Signature().Recv()
	starts := func(prefixes ...string) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
	}
	if starts("Append", "Encode", "Unmarshal", "GobDecode", "Expand", "Longest") {
		return false
	}
	switch object.Pkg().Path() {
	case "math", "strconv", "unicode", "unicode/utf8", "cmp", "regexp", "time", "path", "path/filepath":
		return true
	case "strings":
		return recv == nil || name == "Replace"
	case "bytes":
		return recv == nil && !starts("New")
	case "fmt":
		return starts("Print", "Sprint", "Errorf")
	case "log":
		return recv == nil
	case "errors":
		return !starts("As")
	case "encoding/json":
		return recv == nil && starts("Marshal", "Valid")
	case "sort":
		return starts("Search", "Find")
	case "slices":
		return starts("Contains", "Index", "Max", "Min", "Equal", "Compare", "BinarySearch", "IsSorted", "Clone", "Concat")
	case "maps":
		return starts("Clone", "Equal", "Keys", "Values", "All")
	}
	return false
}
