package check

import (
	"cmp"
	"go/ast"
	"go/token"
	"slices"
)

// An item is one import, declaration or statement of a cell.
type item struct {
	node ast.Node
	// names are the identifiers that may refer to a top-level name, in order.
	names []*ast.Ident
	// fields are those of them that seem to be field names in a composite literal.
	fields map[*ast.Ident]bool
	// qualifiers are the names that come before a dot, as a package's does.
	qualifiers map[string]bool

	// The parts of a variable declaration, in either form.
	targets []*ast.Ident
	typ     ast.Expr
	values  []ast.Expr
}

func newItem(node ast.Node) item {
	it := item{node: node, fields: map[*ast.Ident]bool{}, qualifiers: map[string]bool{}}
	switch node := node.(type) {
	case *ast.ImportSpec:
		return it
	case *ast.ValueSpec:
		it.targets, it.typ, it.values = node.Names, node.Type, node.Values
	case *ast.AssignStmt:
		it.targets, it.values = declaredNames(node), node.Rhs
	}
	members := map[*ast.Ident]bool{}
	for n := range ast.Preorder(node) {
		for _, id := range memberNames(n) {
			members[id] = true
		}
		switch n := n.(type) {
		case *ast.Ident:
			if !members[n] {
				it.names = append(it.names, n)
			}
		case *ast.SelectorExpr:
			if x, ok := n.X.(*ast.Ident); ok {
				it.qualifiers[x.Name] = true
			}
		case *ast.CompositeLit:
			it.noteKeys(n)
		}
	}
	slices.SortFunc(it.names, func(a, b *ast.Ident) int { return cmp.Compare(a.Pos(), b.Pos()) })
	return it
}

// declaredNames returns the names left of a well-formed ":=". A malformed one
// stays a statement, for the type checker to refuse.
func declaredNames(assign *ast.AssignStmt) []*ast.Ident {
	if assign.Tok != token.DEFINE {
		return nil
	}
	var names []*ast.Ident
	for _, target := range assign.Lhs {
		id, ok := target.(*ast.Ident)
		if !ok || id.Name != "_" && slices.ContainsFunc(names, func(other *ast.Ident) bool { return other.Name == id.Name }) {
			return nil
		}
		names = append(names, id)
	}
	return names
}

// memberNames returns the identifiers by which n names fields, methods or labels.
func memberNames(n ast.Node) []*ast.Ident {
	var fields []*ast.Field
	switch n := n.(type) {
	case *ast.SelectorExpr:
		return []*ast.Ident{n.Sel}
	case *ast.LabeledStmt:
		return []*ast.Ident{n.Label}
	case *ast.BranchStmt:
		return []*ast.Ident{n.Label}
	case *ast.FuncDecl:
		if n.Recv != nil {
			return []*ast.Ident{n.Name}
		}
	case *ast.StructType:
		fields = n.Fields.List
	case *ast.InterfaceType:
		fields = n.Methods.List
	}
	var names []*ast.Ident
	for _, field := range fields {
		names = append(names, field.Names...)
	}
	return names
}

func (it *item) noteKeys(literal *ast.CompositeLit) {
	switch literal.Type.(type) {
	case *ast.MapType, *ast.ArrayType:
		return
	}
	for _, element := range literal.Elts {
		if pair, ok := element.(*ast.KeyValueExpr); ok {
			if key, ok := pair.Key.(*ast.Ident); ok {
				it.fields[key] = true
			}
		}
	}
}
