package cell

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestIsComplete(t *testing.T) {
	complete := []string{"", "x", "x++", "f(1,\n2)", "x // (", `"open`, "f(]", "}", ":load a(b", ":time f()", "f(\"a\n", "a?", "if x { f(\"a) }", "func f() {\n\tg(\"a)\n}"}
	incomplete := []string{"f(", "x :=", "r.", "1 + // more", "a,", "`raw", "/* note", "func f() {\n", ":time f(", "[]int{\n1,", "func f() {\n\tg(\"a)\n", "{\ng())\n"}
	for _, text := range slices.Concat(complete, incomplete) {
		if got := IsComplete(text); got != slices.Contains(complete, text) {
			t.Errorf("IsComplete(%q) = %v", text, got)
		}
	}
}

func TestSplit(t *testing.T) {
	var got []Source
	for src, err := range Split(strings.NewReader("\ufeffa\r\n\n// note\nb.\n\tc()\n{\ng(\"a)\nh()\n}\nf(")) {
		if err != nil {
			t.Fatal(err)
		}
		got = append(got, src)
	}
	if want := []Source{{"", 1, "a"}, {"", 4, "b.\n\tc()"}, {"", 6, "{\ng(\"a)\nh()\n}"}, {"", 10, "f("}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestParseKeepsItemsInOrder(t *testing.T) {
	c, err := Parse(Source{Line: 1, Text: `x := 1; func (T) m() {}; for i := 0; i < 1; i++ {}
import "os"; func() (a int) { return }(); var (a, b int; c = 1); type T int; const k = 1`})
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, item := range c.Items {
		got = append(got, fmt.Sprintf("%T %c", item, c.Text[c.Offset(item.Pos())])[len("*ast."):])
	}
	want := []string{"AssignStmt x", "FuncDecl f", "ForStmt f", `ImportSpec "`, "ExprStmt f", "ValueSpec a", "ValueSpec c", "TypeSpec T", "GenDecl c"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
