package lift

import (
	"fmt"
	"go/ast"
	"go/types"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/rddsh/rddsh/interp/internal/decl"
	"github.com/rddsh/rddsh/interp/internal/lower"
	"github.com/rddsh/rddsh/interp/internal/stdlib"
)

// A typeTable pairs types of the session with their spelling in a unit. Each
// tier has its own copies of them, and finds those by position.
type typeTable struct {
	session []reflect.Type
	text    []string
}

func (t *typeTable) add(session reflect.Type, text string) int {
	i := slices.Index(t.session, session)
	if i < 0 {
		i = len(t.session)
		t.session, t.text = append(t.session, session), append(t.text, text)
	}
	return i
}

func (g *gatherer) columns(columns []reflect.Type) (positions []int) {
	for _, t := range columns {
		positions = append(positions, g.types.add(t, g.spell(t)))
	}
	return positions
}

// heldType gathers the type of a value found in an interface. The host's own
// private types need no entry, since every tier has the same ones.
func (g *gatherer) heldType(t reflect.Type) {
	if !slices.Contains(g.types.session, t) && canSpell(g.importer, t) {
		g.types.add(t, g.spell(t))
	}
}

func canSpell(importer *stdlib.Importer, t reflect.Type) bool {
	if _, _, declared := lower.DeclarationOf(t); declared {
		return true
	}
	if t.Name() != "" {
		return t.PkgPath() == "" || ast.IsExported(t.Name()) && !strings.Contains(t.Name(), "[") && slices.Contains(importer.Paths(), t.PkgPath())
	}
	switch t.Kind() {
	case reflect.Map:
		return canSpell(importer, t.Key()) && canSpell(importer, t.Elem())
	case reflect.Pointer, reflect.Slice, reflect.Array:
		return canSpell(importer, t.Elem())
	}
	return true
}

// listOtherTypes adds the rest of the types that the function may put in an
// interface or find in one.
func (g *gatherer) listOtherTypes() {
	for _, program := range g.programs {
		s := g.enter(program)
		for n := range ast.Preorder(s.program.File) {
			for _, t := range g.typesAt(s.program, n) {
				if f := s.program.TypeFragment(t); !slices.ContainsFunc(f.Refs, func(ref decl.Ref) bool { return !g.has(s, ref) }) {
					g.types.add(program.Type(t), g.text(s, f))
				}
			}
		}
	}
}

// typesAt returns the named type that n declares or instantiates, or the unnamed
// ones that it tests for or makes. A plugin has its own copy even of a [][]int16.
func (g *gatherer) typesAt(p *decl.Program, n ast.Node) (found []types.Type) {
	if id, ok := n.(*ast.Ident); ok {
		t := p.Info.Instances[id].Type
		if name, ok := p.Info.Defs[id].(*types.TypeName); ok {
			t = name.Type()
		}
		if named, ok := t.(*types.Named); ok && named.TypeParams().Len() == named.TypeArgs().Len() {
			return []types.Type{named}
		}
	}
	mentioned := assertedTypes(p.Info, n)
	if literal, ok := n.(*ast.CompositeLit); ok {
		if structure, ok := types.Unalias(p.Info.TypeOf(literal)).(*types.Struct); ok {
			mentioned = []types.Type{structure}
		}
	}
	for _, t := range mentioned {
		switch types.Unalias(t).(type) {
		case *types.Basic, *types.Named, *types.Interface:
		default:
			if g.places.cover(p.Fset.Position(n.Pos())) {
				found = append(found, t)
			}
		}
	}
	return found
}

// assertedTypes returns the types that an assertion or a case of a type switch tests for.
func assertedTypes(info *types.Info, n ast.Node) (asserted []types.Type) {
	var list []ast.Expr
	switch n := n.(type) {
	case *ast.TypeAssertExpr:
		list = []ast.Expr{n.Type}
	case *ast.CaseClause:
		list = n.List
	}
	for _, e := range list {
		if info.Types[e].IsType() {
			asserted = append(asserted, info.Types[e].Type)
		}
	}
	return asserted
}

// has reports whether the unit already holds what ref refers to.
func (g *gatherer) has(s scope, ref decl.Ref) bool {
	switch {
	case ref.Decl != nil:
		return g.known[ref.Decl] != nil
	case ref.Local != nil:
		return g.known[localKey{position: s.program.Fset.Position(ref.Local.Pos()).String()}] != nil
	}
	return slices.Contains(g.imports, ref.Import)
}

// spell writes a run-time type as the unit's source would.
func (g *gatherer) spell(t reflect.Type) string {
	if program, named, ok := lower.DeclarationOf(t); ok {
		if s := g.enter(program); s.program != nil {
			return g.typeText(s, named)
		}
	}
	switch {
	case t.PkgPath() != "" && canSpell(g.importer, t):
		return g.imported(t.PkgPath(), t.Name())
	case t.PkgPath() != "":
		g.refuse("the function uses %s, a type that has no public name; convert it to one that has", t)
		return ""
	case t.Name() != "":
		return t.Name()
	}
	switch t.Kind() {
	case reflect.Pointer:
		return "*" + g.spell(t.Elem())
	case reflect.Slice:
		return "[]" + g.spell(t.Elem())
	case reflect.Array:
		return fmt.Sprintf("[%d]%s", t.Len(), g.spell(t.Elem()))
	case reflect.Map:
		return "map[" + g.spell(t.Key()) + "]" + g.spell(t.Elem())
	case reflect.Chan:
		return t.ChanDir().String() + " (" + g.spell(t.Elem()) + ")"
	case reflect.Func:
		return "func" + g.spellSignature(t)
	case reflect.Struct:
		return g.spellStruct(t)
	}
	var methods []string
	for m := range t.Methods() {
		methods = append(methods, m.Name+g.spellSignature(m.Type))
	}
	return "interface{" + strings.Join(methods, "; ") + "}"
}

func (g *gatherer) spellStruct(t reflect.Type) string {
	var fields []string
	for f := range t.Fields() {
		text := g.spell(f.Type)
		if !f.Anonymous {
			text = f.Name + " " + text
		}
		if f.Tag != "" {
			text += " " + strconv.Quote(string(f.Tag))
		}
		fields = append(fields, text)
	}
	return "struct{" + strings.Join(fields, "; ") + "}"
}

func (g *gatherer) spellSignature(t reflect.Type) string {
	var in, out []string
	for param := range t.Ins() {
		in = append(in, g.spell(param))
	}
	if t.IsVariadic() {
		in[len(in)-1] = "..." + in[len(in)-1][len("[]"):]
	}
	for result := range t.Outs() {
		out = append(out, g.spell(result))
	}
	return "(" + strings.Join(in, ", ") + ") (" + strings.Join(out, ", ") + ")"
}
