package interp

import (
	"fmt"
	"runtime"
	"testing"
)

func benchSession(b *testing.B) *Session {
	b.Helper()
	s, err := New(Options{Output: &recorder{notices: make(chan string, 1000)}})
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { _ = s.Close() })
	return s
}

func liveMiB() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC() // cleanups free more
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc) / (1 << 20)
}

// Each cell redeclares an RDD with a new function, and runs a shuffle.
func BenchmarkThousandCells(b *testing.B) {
	s := benchSession(b)
	before, cells := liveMiB(), 0
	for b.Loop() {
		for range 1000 {
			cells++
			cell := fmt.Sprintf("r := sc.Range(0, 100).KeyBy(func(n int) int { return n %% %d }).GroupByKey()\nr.Count()", cells)
			if err := s.Run(b.Context(), cell); err != nil {
				b.Fatal(err)
			}
		}
	}
	b.ReportMetric((liveMiB()-before)/float64(cells)*1000, "MiB-kept/op")
}

func BenchmarkTenThousandPartitions(b *testing.B) {
	s := benchSession(b)
	const cell = `sc.Range(0, 1_000_000, 10_000).Map(func(n int) (int, int) { return n % 50_000, 1 }).ReduceByKey(func(a, b int) int { return a + b }).Count()`
	if err := s.Run(b.Context(), cell); err != nil { // compiles
		b.Fatal(err)
	}
	for b.Loop() {
		if err := s.Run(b.Context(), cell); err != nil {
			b.Fatal(err)
		}
	}
}
