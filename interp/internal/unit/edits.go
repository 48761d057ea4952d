package unit

import (
	"cmp"
	"go/ast"
	"go/token"
	"slices"
	"strings"
)

// Edits collects changes to a file's text. Editing text, and adding no line
// breaks, keeps every statement on the line where the user wrote it.
type Edits struct {
	File *token.File
	Text string // the whole file
	list []edit
}

type edit struct {
	start, end token.Pos
	text       string
}

// Replace puts text in place of the range, which must overlap no other edit.
func (e *Edits) Replace(start, end token.Pos, text string) {
	e.list = append(e.list, edit{start, end, text})
}

// Insert adds text at pos, after whatever was inserted there earlier.
func (e *Edits) Insert(pos token.Pos, text string) { e.Replace(pos, pos, text) }

// Wrap surrounds a node. Wrap outer nodes before the nodes inside them.
func (e *Edits) Wrap(before string, node ast.Node, after string) {
	e.Insert(node.Pos(), before)
	e.list = slices.Insert(e.list, 0, edit{node.End(), node.End(), after})
}

// All returns the edited text of the file.
func (e *Edits) All() string {
	slices.SortStableFunc(e.list, func(a, b edit) int {
		return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(a.end, b.end))
	})
	var b strings.Builder
	start := e.File.Pos(0)
	for _, change := range e.list {
		b.WriteString(e.Text[e.File.Offset(start):e.File.Offset(change.start)])
		b.WriteString(change.text)
		start = change.end
	}
	b.WriteString(e.Text[e.File.Offset(start):])
	return b.String()
}
