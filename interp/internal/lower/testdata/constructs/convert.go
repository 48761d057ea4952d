package main

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"sort"
	"strings"
	"time"
)

type letter byte
type celsius float64
type day time.Time
type a struct {
	X int `json:"x"`
}
type b struct{ X int }
type shape interface {
	area() float64
	fmt.Stringer
}
type square struct{ side float64 }
type reader io.Reader

func (s square) area() float64  { return s.side * s.side }
func (s square) String() string { return "square" }
func (d day) String() string    { return time.Time(d).Format("Jan 2") }

func try(f func()) {
	defer func() { fmt.Println("recovered:", recover()) }()
	f()
}

func main() {
	n, f, big := 300, -2.9, int64(1<<62+1<<38+1)
	fmt.Println(uint8(n), int8(n), int(f), uint(-n), celsius(n)/7, float32(big), string(rune(n)), float32(f))
	s := "hé\xff"
	fmt.Println([]byte(s), []rune(s), string([]rune(s)), []letter(s), string([]letter{65}), []byte("") == nil)
	x := a{1}
	(*b)(&x).X++
	fmt.Printf("%#v %T %v\n", b(x), sort.IntSlice(nil), []day{day(time.Date(2020, 3, 4, 0, 0, 0, 0, time.UTC))})
	var sh shape = square{2}
	var str fmt.Stringer = sh
	var r reader = strings.NewReader("text")
	all, _ := io.ReadAll(r)
	var noShape shape
	str2 := fmt.Stringer(noShape)
	fmt.Println(str.(shape).area(), str.(interface{ area() float64 }).area(), string(all), str2 == nil, any(noShape) == nil)
	var handler http.Handler = http.HandlerFunc(func(http.ResponseWriter, *http.Request) { fmt.Println("served") })
	handler.ServeHTTP(nil, nil)
	for _, v := range []any{nil, 1, celsius(1), x, &x, b{}, sh, errors.New("e"), []a{}, func() {}, struct{ a }{}} {
		switch v := v.(type) {
		case nil:
			fmt.Println("nil")
		case int, celsius:
			fmt.Printf("number %T\n", v)
		case a:
			fmt.Println("a", v.X)
		case shape:
			fmt.Println("shape", v.area())
		case error:
			fmt.Println("error", v)
		default:
			fmt.Printf("%T\n", v)
		}
	}
	try(func() { _ = any(s).(int) })
	try(func() { _ = any(nil).(a) })
	try(func() { _ = any(x).(shape) })
	try(func() { _ = str.(day) })
}
