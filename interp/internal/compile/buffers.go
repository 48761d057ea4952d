package compile

import (
	_ "embed"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/rddsh/rddsh/interp/internal/unit"
)

//go:embed splitters.go.txt
var splitters string

// reuseBuffers spares strings.Split and strings.Fields their allocation where
// nothing keeps the slice: it goes on the stack, or straight into a FlatMap's
// output. It reports whether the plugin now needs the splitters.
func reuseBuffers(c *unit.Checked, edits *unit.Edits) (changed bool) {
	kept := map[types.Object]bool{}
	ast.PreorderStack(c.File, nil, func(n ast.Node, stack []ast.Node) bool {
		if name, ok := n.(*ast.Ident); ok && c.Info.Uses[name] != nil && !isOnlyRead(c.Info, name, stack) {
			kept[c.Info.Uses[name]] = true
		}
		return true
	})
	ast.PreorderStack(c.File, nil, func(n ast.Node, stack []ast.Node) bool {
		call, ok := n.(*ast.CallExpr)
		if !ok {
			return true
		}
		name := unit.Callee(c.Info, call)
		if name != "strings.Split" && name != "strings.Fields" || name == "strings.Split" && len(call.Args) != 2 {
			return true
		}
		buffer := "make([]string, 0, 16)"
		if isFlatMapResult(call, stack) {
			buffer = "rdd_out0[len(rdd_out0):]"
		} else if v := definedAs(c.Info, call, stack); !isOnlyRead(c.Info, call, stack) && (v == nil || kept[v]) {
			return true
		}
		if scope := c.Pkg.Scope().Innermost(call.Pos()); isShadowed(scope, call.Pos(), "make", "string", "len") {
			return true
		}
		edits.Replace(call.Pos(), call.Lparen+1, unit.Prefix+strings.TrimPrefix(name, "strings.")+"("+buffer+", ")
		changed = true
		return true
	})
	return changed
}

func isShadowed(scope *types.Scope, pos token.Pos, names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		_, object := scope.LookupParent(name, pos)
		return object != types.Universe.Lookup(name)
	})
}

// definedAs returns v if e is the right side of v := e.
func definedAs(info *types.Info, e ast.Expr, stack []ast.Node) types.Object {
	define, ok := stack[len(stack)-1].(*ast.AssignStmt)
	if !ok || define.Tok != token.DEFINE {
		return nil
	}
	return info.Defs[define.Lhs[slices.Index(define.Rhs, e)].(*ast.Ident)]
}

// isOnlyRead reports whether this use of a slice looks only at its length and elements.
func isOnlyRead(info *types.Info, e ast.Expr, stack []ast.Node) bool {
	outer := stack[:len(stack)-1]
	switch parent := stack[len(stack)-1].(type) {
	case *ast.IndexExpr:
		_, addressed := outer[len(outer)-1].(*ast.UnaryExpr)
		return !addressed
	case *ast.SliceExpr: // an upper bound can reach past the length, up to the capacity
		return parent.High == nil && isOnlyRead(info, parent, outer)
	case *ast.RangeStmt:
		return parent.X == e
	case *ast.CallExpr:
		name := unit.Callee(info, parent)
		return name == "len" || name == "strings.Join" || name == "append" && parent.Args[0] != e && parent.Ellipsis.IsValid()
	}
	return false
}

// isFlatMapResult reports whether call's result goes to a kernel's output and nowhere else.
func isFlatMapResult(call *ast.CallExpr, stack []ast.Node) bool {
	i := len(stack) - 1
	if result, ok := stack[i].(*ast.ReturnStmt); ok && result.Results[0] == call {
		for ; i > 0; i-- {
			if f, ok := stack[i].(*ast.FuncLit); ok {
				if f.Type.Results.List[0].Names != nil || !calledInPlace(f, stack[:i]) {
					return false
				}
				break
			}
		}
		i -= 3 // past the literal, its parentheses and its call
	}
	if i < 0 {
		return false
	}
	assign, ok := stack[i].(*ast.AssignStmt)
	if !ok {
		return false
	}
	target, ok := assign.Lhs[0].(*ast.Ident)
	return ok && target.Name == "rdd_part"
}
