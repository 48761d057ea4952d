package main

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"
)

type job struct{ id int }
type jobs chan job

func try(f func()) {
	defer func() { fmt.Println("recovered:", recover()) }()
	f()
}

func work(in <-chan job, out chan<- any) {
	for j := range in {
		out <- j.id * j.id
	}
}

func main() {
	in, out := make(jobs), make(chan any, 20)
	var wg sync.WaitGroup
	var mu sync.Mutex
	var started atomic.Int64
	finished := 0
	for range 4 {
		wg.Go(func() {
			started.Add(1)
			work(in, out)
			mu.Lock()
			defer mu.Unlock()
			finished++
		})
	}
	for i := range 20 {
		in <- job{i}
	}
	close(in)
	wg.Wait()
	fmt.Println(len(out), cap(out), finished, started.Load())
	go close(out)
	total := 0
	for v := range out {
		total += v.(int)
	}
	v, ok := <-out
	fmt.Println(total, v, ok)
	var never chan int
	errs := make(chan error, 1)
	ctx, cancel := context.WithTimeout(context.Background(), time.Millisecond)
	defer cancel()
	select {
	case n := <-never:
		fmt.Println(n)
	case never <- 1:
	default:
		fmt.Println("nothing ready")
	}
	select {
	case <-never:
	case errs <- nil:
		fmt.Println(<-errs)
	}
	select {
	case <-never:
	case _, ok := <-ctx.Done():
		fmt.Println(ok, ctx.Err())
	}
	try(func() { in <- job{} })
	try(func() { close(in) })
	try(func() { close(never) })
}
