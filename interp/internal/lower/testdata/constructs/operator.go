package main

import (
	"fmt"
	"math"
	"time"
)

type flag bool
type name string
type point struct {
	x, y float64
	tag  any
}

func try(f func()) {
	defer func() { fmt.Println("recovered:", recover()) }()
	f()
}

func main() {
	i8, u8, u64, n, zero := int8(127), uint8(3), uint64(math.MaxUint64), -7, 0
	fmt.Println(i8+1, i8*i8, -u8, ^u8, u8-4, u64/3, u64%10, u64>>63, u64 > 1, n/2, n%3, n>>1, n<<62, n&^5, 1<<u8, i8<<u64, n>>u64)
	smallest, minusOne := math.MinInt64, -1
	fmt.Println(smallest/minusOne, smallest%minusOne, -smallest, n/-2, u64/math.MaxUint64)
	f32, nan, fzero := float32(0.1), math.NaN(), 0.0
	fmt.Println(f32*3, f32+0.2, float64(f32), nan == nan, nan != nan, !(nan < 1), nan >= 1, 1/fzero, -fzero, f32/0, fzero/0)
	fmt.Println(min(nan, 1), max(fzero, -fzero), min(n, 3, -9), max("a", name("b")), min(u8, 2))
	c := complex(1, f32)
	fmt.Println(c*c, -c, c/2, real(c), imag(c), c == c, complex128(c))
	var f flag = n < 0
	fmt.Printf("%T %v %v %v\n", f, f, !f, f == true)
	s := name("a")
	s += "b"
	fmt.Println(s, s < "b", s == "ab", 3*time.Second/2, time.Duration(n)*time.Millisecond)
	p, q := &point{}, &point{}
	var none *point
	var held any = none
	var err error
	fmt.Println(p == q, *p == *q, p != nil, none == nil, nil == none, held == nil, held == none, err == nil, err != nil, [2]int{1} == [2]int{1})
	ch := make(chan int)
	var in <-chan int = ch
	var slice []int
	var m map[int]int
	var fn func()
	fmt.Println(ch == in, slice == nil, []int{} == nil, m == nil, fn == nil, main == nil, held != 1)
	type pair struct{ a, b int }
	type link *point
	fmt.Println(pair{1, 2} == struct{ a, b int }{1, 2}, link(p) == p)
	type padded struct{ a, _ int }
	switch []int(nil) {
	case nil:
		fmt.Println(padded{1, 2} == padded{1, 3})
	}
	try(func() { _ = n / zero })
	try(func() { z := 0; fmt.Println(5 % z) })
	try(func() { _ = 1 << n })
	try(func() { p.tag, q.tag = slice, slice; _ = *p == *q })
}
