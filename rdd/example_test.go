package rdd_test

import (
	"errors"
	"fmt"
	"log"
	"strconv"
	"strings"

	"github.com/rddsh/rddsh/rdd"
)

func exampleContext() (sc *rdd.Context, done func()) {
	sc, err := rdd.NewContext(rdd.Master("local[2]"))
	if err != nil {
		log.Fatal(err)
	}
	return sc, func() { _ = sc.Close() }
}

func Example() {
	sc, err := rdd.NewContext()
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = sc.Close() }()

	counts := sc.Parallelize([]string{"to be or", "not to be", "to"}).
		FlatMap(strings.Fields).
		Map(func(w string) (string, int) { return w, 1 }).
		ReduceByKey(func(a, b int) int { return a + b })
	fmt.Println("jobs so far:", sc.Stats().Jobs)
	fmt.Println(counts.Top(2, func(_ string, n int) int { return n }))
	// Output:
	// jobs so far: 0
	// [{to 3} {be 2}]
}

func ExampleRDD_Cache() {
	sc, done := exampleContext()
	defer done()

	squares := sc.Range(0, 100, 4).Map(func(n int) int { return n * n }).Cache()
	fmt.Println(squares.CachedPartitions())
	fmt.Println(squares.Max(), squares.CachedPartitions())
	sc.LosePartition(squares, 1)
	fmt.Println(squares.Count(), sc.Stats().CacheHits)
	// Output:
	// []
	// 9801 [0 1 2 3]
	// 100 3
}

func ExampleRDD_Join() {
	sc, done := exampleContext()
	defer done()

	cities := sc.ParallelizePairs([]int{1, 2}, []string{"Oslo", "Lima"})
	sales := sc.ParallelizePairs([]int{2, 1, 2}, []float64{10, 20, 5})
	totals := cities.Join(sales).Values().ReduceByKey(func(a, b float64) float64 { return a + b })
	for city, total := range rdd.All2[string, float64](totals.SortByKey()) {
		fmt.Println(city, total)
	}
	// Output:
	// Lima 15
	// Oslo 20
}

func ExampleTry() {
	sc, done := exampleContext()
	defer done()

	numbers := sc.Parallelize([]string{"1", "two"}).Map(strconv.Atoi)
	err := rdd.Try(func() { numbers.Sum() })
	fmt.Println(errors.Is(err, strconv.ErrSyntax))
	// Output: true
}
