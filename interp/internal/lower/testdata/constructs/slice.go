package main

import "fmt"

type ints []int
type word string

func try(f func()) {
	defer func() { fmt.Println("recovered:", recover()) }()
	f()
}

func sum(xs ...int) (total int, none bool) {
	for _, x := range xs {
		total += x
	}
	return total, xs == nil
}

func main() {
	a := [5]int{1, 2, 3, 4, 5}
	s := a[1:3]
	s = append(s, 9)
	t := append(s[:1:1], 7, 8)
	fmt.Println(a, s, t, cap(s), s[:4], ints(s)[1:], word("héllo")[1:3], "abc"[len(s)-1])
	fmt.Println(copy(a[1:], a[:]), a, string(append([]byte("a"), "bc"...)), copy(make([]byte, 2), "xyz"))
	var none []int
	fmt.Println(none[:0] == nil, append(none) == nil, append(none, none...) == nil, [2]int(s), *(*[1]int)(s), (*[0]int)(none) == nil)
	fmt.Println(sum())
	fmt.Println(sum(1, 2))
	fmt.Println(sum(s...))
	var u8 uint8 = 2
	fmt.Println(s[u8], s[:u8], make([]int, u8), []string{3: "x"}, append([]any{}, nil, 1), append([]error(nil), nil))
	for i, v := range a {
		a[4] = 0
		fmt.Print(i, v, ";")
	}
	clear(s)
	n, minus := 7, -1
	try(func() { _ = s[n] })
	try(func() { s[minus] = 1 })
	try(func() { _ = a[n] })
	try(func() { _ = "abc"[n] })
	try(func() { _ = none[0] })
	try(func() { _ = s[:n] })
	try(func() { _ = s[n:] })
	try(func() { _ = s[:1:n] })
	try(func() { _ = "abc"[1:n] })
	try(func() { _ = make([]int, minus) })
	try(func() { _ = make([]int, n, 1+minus) })
	try(func() { _ = [4]int(s) })
}
