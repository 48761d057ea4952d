package compile

import (
	"go/ast"
	"go/token"
	"slices"

	"github.com/rddsh/rddsh/interp/internal/unit"
)

// useUnused mends what a cell allows and the compiler does not: variables and
// labels that nothing uses.
func useUnused(c *unit.Checked, edits *unit.Edits) {
	ast.PreorderStack(c.File, nil, func(n ast.Node, stack []ast.Node) bool {
		switch n := n.(type) {
		case *ast.SwitchStmt:
			ensureClause(n.Body, edits)
		case *ast.TypeSwitchStmt:
			ensureClause(n.Body, edits)
		}
		name, ok := n.(*ast.Ident)
		if !ok || !slices.Contains(c.Unused, name.Pos()) {
			return true
		}
		switch parent := stack[len(stack)-1].(type) {
		case *ast.LabeledStmt:
			edits.Replace(name.Pos(), name.End(), "_")
		case *ast.ImportSpec:
			edits.Replace(parent.Name.Pos(), parent.Name.End(), "_")
		default:
			edits.Insert(scopeStart(stack), "; _ = "+name.Name+";")
		}
		return true
	})
}

// scopeStart returns a place for a statement that can see the variable which the
// innermost statement of the stack declares.
func scopeStart(stack []ast.Node) token.Pos {
	i := len(stack) - 1
	for ; ; i-- {
		if _, ok := stack[i].(ast.Stmt); ok {
			break
		}
	}
	if loop, ok := stack[i].(*ast.RangeStmt); ok {
		return loop.Body.Lbrace + 1
	}
	switch parent := stack[i-1].(type) {
	case *ast.IfStmt:
		return parent.Body.Lbrace + 1
	case *ast.ForStmt:
		return parent.Body.Lbrace + 1
	case *ast.SwitchStmt:
		return firstClause(parent.Body)
	case *ast.TypeSwitchStmt:
		return firstClause(parent.Body)
	case *ast.CommClause:
		if parent.Comm == stack[i] {
			return parent.Colon + 1
		}
	}
	return stack[i].End()
}

func firstClause(body *ast.BlockStmt) token.Pos {
	if len(body.List) == 0 {
		return body.Lbrace + 1
	}
	return body.List[0].(*ast.CaseClause).Colon + 1
}

// ensureClause gives an empty switch a place for statements.
func ensureClause(body *ast.BlockStmt, edits *unit.Edits) {
	if len(body.List) == 0 {
		edits.Insert(body.Lbrace+1, "default:")
	}
}
