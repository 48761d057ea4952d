package main

import (
	"fmt"
	"runtime"
	"strings"
)

type node struct {
	value       int
	left, right *node
	visit       func(*node) int
	index       map[string]node
	_           int
	名           string
	empty       struct{}
}

type grid [3][3]uint8
type list []list
type state func(int) (state, int)
type inner struct{ a, b int }
type outer struct {
	*inner
	strings.Builder
	big [300]*int
}

var table = map[string]*node{"a": {value: base}}
var base = compute()
var cells grid
var origin inner
var sieve struct {
	count int
	seen  [1 << 22]bool
}

// visit must not allocate a copy of the array at each call.
func visit(n int) {
	sieve.seen[n*400] = true
	for i := range sieve.seen {
		if sieve.count++; sieve.seen[i] {
			break
		}
	}
}

func compute() int { return 41 }
func init()        { base++ }

func count(n int) (state, int) { return count, n + 1 }

func try(f func()) {
	defer func() { fmt.Println("recovered:", recover()) }()
	f()
}

func pair() inner { return inner{1, 2} }

func main() {
	var root *node
	for _, v := range []int{5, 2, 8, 1} {
		at := &root
		for *at != nil {
			if v < (*at).value {
				at = &(*at).left
			} else {
				at = &(*at).right
			}
		}
		*at = &node{value: v, 名: fmt.Sprint(v), visit: func(n *node) int { return n.value * v }}
		runtime.GC()
	}
	root.index = map[string]node{"l": *root.left}
	fmt.Println(root.left.left.visit(root), root.index["l"].名, root.index["x"].value, table["a"].value, base, pair().b)
	cells[1][2]++
	origin.b = 4
	snapshot := cells
	cells[1][2]++
	fmt.Println(cells, snapshot, origin, list{nil, list{nil}})
	var s state = count
	s, n := s(1)
	_, n = s(n)
	o := outer{inner: &inner{a: n}}
	o.b++
	o.WriteString("x")
	for i := range o.big {
		o.big[i] = new(i)
	}
	runtime.GC()
	fmt.Println(o.a, o.b, o.String(), *o.big[299])
	for n := range 2000 {
		visit(n)
	}
	fmt.Println(sieve.count, sieve.seen[400], sieve.seen[401])
	for range 2 {
		var fresh inner
		fresh.a++
		fmt.Println(fresh)
	}
	try(func() { _ = root.right.right.value })
	try(func() { var p *int; *p = 1 })
	try(func() { var o outer; o.a = 1 })
	try(func() { var g *grid; fmt.Println(len(g), g[0]) })
}
