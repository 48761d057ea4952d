package viz_test

import (
	"fmt"

	"github.com/rddsh/rddsh/viz"
)

func ExampleTable() {
	fmt.Println(viz.Table(map[string]int{"the": 12, "cat": 3}))
	// Output:
	// ┌─────┬───────┐
	// │ Key │ Value │
	// ├─────┼───────┤
	// │ cat │     3 │
	// │ the │    12 │
	// └─────┴───────┘
}

func ExampleBar() {
	fmt.Println(viz.Bar(map[string]int{"the": 10, "cat": 1}).Title("Words").Labels("word", "count"))
	// Output:
	// Words
	// cat █████ 1
	// the ██████████████████████████████████████████████████ 10
	// count by word
}
