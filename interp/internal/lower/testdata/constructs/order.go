package main

import (
	"encoding/json"
	"fmt"
)

type pair struct{ A, B int }
type node struct{ left int }

var nodes []node
var global pair

func decode(text string) (pair, error) {
	var v pair
	return v, json.Unmarshal([]byte(text), &v)
}

func decodeAs[T any](text string) (v T, err error) {
	return v, json.Unmarshal([]byte(text), &v)
}

func decodeMap(text string) (any, error) {
	var v map[string]int
	return v, json.Unmarshal([]byte(text), &v)
}

func grow(depth int) int {
	nodes = append(nodes[:len(nodes):len(nodes)], node{})
	i := len(nodes) - 1
	if depth > 0 {
		nodes[i].left = grow(depth - 1)
	}
	return i
}

func (p pair) plus(n int) int { return p.A + n }

func main() {
	fmt.Println(decode(`{"A":1}`))
	fmt.Println(decodeAs[[]int](`[2]`))
	fmt.Println(decodeMap(`{"a":3}`))
	fmt.Println(grow(2), nodes)

	x, s, p := 0, "", pair{}
	xs, m := []int{0}, map[int]int{}
	step := func() int {
		x++
		s += "s"
		p.A++
		global.A++
		xs = append(xs, x)
		m[0]++
		return x * 100
	}
	fmt.Println(x, s, xs, len(xs), xs[1:], m[0], p.A, -x, float64(x), s+"!", step())
	fmt.Println(p, global, step())
	fmt.Println(x+step(), fmt.Sprint(x), x, step())
	outer := struct{ *pair }{&p}
	fmt.Println(x, step(), outer.A, x%2 == 0, step())
	x += step()
	fmt.Println(x)
	x = 0
	a, b := x, step()
	fmt.Println(a, b, pair{x, step()})
	list := []int{x, step(), x}
	boxed := &pair{x, step()}
	fmt.Println(list, *boxed, p.plus(step()))
	m[x] = step()
	fmt.Println(m)
	fmt.Println(x, map[int]int{x: step(), -1: x}, step())
	fmt.Println(x, map[string][]int{"a": {x, step()}}, s, map[int]int{0: x}, step())

	// These are separate steps, in any order of evaluation.
	before := x
	step()
	fmt.Println(before)
	switch x {
	case step()/100 - 1:
		fmt.Println("the tag is read first")
	}
	if old := x; step() > 0 {
		fmt.Println(old, x)
	}
	for _, v := range xs[:2] {
		fmt.Println(v, step())
	}
	defer fmt.Println(x)
	step()
}
