package check

import (
	"fmt"
	"go/ast"
	"go/types"
	"maps"
	"path"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/astutil"

	"github.com/rddsh/rddsh/interp/internal/decl"
	"github.com/rddsh/rddsh/interp/internal/spell"
)

// hint says what to do about an error, or returns "".
func (c Checker) hint(r *result, e types.Error) string {
	enclosing, _ := astutil.PathEnclosingInterval(r.File, e.Pos, e.Pos+1)
	if len(enclosing) < 2 {
		return ""
	}
	if id, ok := enclosing[0].(*ast.Ident); ok && strings.Contains(e.Msg, "undefined") {
		if selector, ok := enclosing[1].(*ast.SelectorExpr); ok && selector.Sel == id {
			return c.memberHint(r, selector)
		}
		return c.nameHint(r, id, enclosing[1])
	}
	if hint := r.assertionHint(e, enclosing); hint != "" {
		return hint
	}
	for _, name := range slices.Sorted(maps.Keys(r.known)) {
		d := r.known[name]
		if d.Kind == decl.Type && name != d.Name && r.known[d.Name] != nil && strings.Contains(e.Msg, name) {
			return fmt.Sprintf("%s was declared again, and what was made before that keeps the earlier %[1]s; run those cells again", d.Name)
		}
	}
	return ""
}

func didYouMean(name string, candidates []string) string {
	if nearest := spell.Nearest(name, candidates); nearest != "" {
		return "did you mean " + nearest + "?"
	}
	return ""
}

func (c Checker) nameHint(r *result, id *ast.Ident, parent ast.Node) string {
	name := decl.Plain(id.Name)
	if _, ok := c.Importer.PathOf(name); ok {
		return fmt.Sprintf("no variable has this name; for the package, write %s.Name", name)
	}
	var candidates []string
	for _, visible := range c.visible(r, id) {
		candidates = append(candidates, visible.Name)
	}
	hint := didYouMean(name, candidates)
	if assign, ok := parent.(*ast.AssignStmt); ok && hint == "" && slices.Contains(assign.Lhs, ast.Expr(id)) {
		return fmt.Sprintf("declare it with %s := ...", name)
	}
	return hint
}

func (c Checker) memberHint(r *result, selector *ast.SelectorExpr) string {
	if x, ok := selector.X.(*ast.Ident); ok {
		_, isPackage := r.Info.Uses[x].(*types.PkgName)
		if path, ok := c.Importer.PathOf(decl.Plain(x.Name)); ok && !isPackage {
			if pkg, err := c.Importer.Import(path); err == nil && pkg.Scope().Lookup(selector.Sel.Name) != nil {
				return fmt.Sprintf("your %s hides the package of that name; import it under another, as in: import pkg %q", x.Name, path)
			}
		}
	}
	if isAny(r.Info.TypeOf(selector.X)) {
		return r.assertion(selector.X)
	}
	var candidates []string
	for _, member := range r.members(selector.X) {
		candidates = append(candidates, member.Name())
	}
	return didYouMean(selector.Sel.Name, candidates)
}

func (c Checker) importHint(missing string) string {
	paths := c.Importer.Paths()
	nearest := spell.Nearest(missing, paths)
	if full, ok := c.Importer.PathOf(path.Base(missing)); ok {
		nearest = full
	}
	if nearest != "" {
		return fmt.Sprintf("did you mean %q?", nearest)
	}
	return "only the packages that :help packages lists are built in; to use others, write a Go program that imports package rdd"
}
