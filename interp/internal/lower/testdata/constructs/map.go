package main

import (
	"fmt"
	"math"
	"time"
)

type key struct {
	name string
	n    float64
	next *key
}
type tree map[string]tree
type set map[key]struct{}
type wide struct{ cells [40]int }

func try(f func()) {
	defer func() { fmt.Println("recovered:", recover()) }()
	f()
}

func main() {
	s := set{}
	for i := range 100 {
		s[key{name: fmt.Sprint(i % 10), n: math.Copysign(0, float64(i-50))}] = struct{}{}
	}
	_, ok := s[key{name: "3"}]
	fmt.Println(len(s), ok, tree{"a": {"b": nil}})
	held := map[any]any{1: nil, "a": 2, key{}: key{name: "k"}, nil: 0}
	v, ok := held[1]
	held[2] = nil
	fmt.Println(v, ok, held[key{}], held[int8(1)], held[nil], len(held))
	big := map[wide]wide{{}: {[40]int{39: 1}}}
	groups := map[time.Weekday][]func() int{}
	groups[time.Monday] = append(groups[time.Monday], func() int { return 1 })
	flags := map[string]bool{"on": true}
	fmt.Println(big[wide{}].cells[39], groups[1][0](), flags["on"], !flags["off"])
	m := map[int]int{1: 1, 2: 2, 3: 3}
	m[4] += 4
	total := 0
	var k, value any
	for k, value = range m {
		total += k.(int) * value.(int)
	}
	for k := range m {
		delete(m, k)
	}
	for range m {
		total++
	}
	for i, r := range "a\xffé" {
		fmt.Print(i, r, ";")
	}
	for i := range "éa" {
		total += i
	}
	for _, r := range "éa" {
		total += int(r)
	}
	for range "éa" {
		total++
	}
	var none map[string]int
	delete(none, "a")
	clear(none)
	fmt.Println(total, len(m), none["a"], len(none))
	try(func() { none["a"] = 1 })
	try(func() { held[[]int{}] = 1 })
}
