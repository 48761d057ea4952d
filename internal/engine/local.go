package engine

import (
	"context"

	"github.com/rddsh/rddsh/internal/column"
)

// Apply computes the first partition of a small plan that has no shuffle, on
// the calling goroutine and not as a job. Actions merge their tasks' results so.
func (e *Engine) Apply(ctx context.Context, node *Node) (column.Batch, error) {
	if _, err := e.Partitions(ctx, node); err != nil {
		return nil, err
	}
	t, records := e.newTask(ctx, BatchSize), column.NewBatch(node.Types)
	defer t.free(nil)
	err := t.Read(node, 0, BatchSize, func(b column.Batch) error {
		_, err := records.Keep(b)
		return err
	})
	return records, err
}

// Locate returns the one partition of node that can hold key, or nil if any might.
func (e *Engine) Locate(ctx context.Context, node *Node, key column.Column) ([]int, error) {
	if node.Partitioner == nil {
		return nil, nil
	}
	router := Router{Task: e.newTask(ctx, BatchSize), Node: node, Partitioner: node.Partitioner}
	if node.Partitioner.Placement == ByRange {
		for _, n := range Walk(node, Narrow) {
			for _, dep := range n.Plan().Deps {
				if dep.Shuffle != nil && dep.Shuffle.Partitioner == node.Partitioner {
					router.Bounds = dep.Shuffle.Bounds()
				}
			}
		}
		if router.Bounds == nil {
			return nil, nil
		}
	}
	partition, err := router.Route(nil, column.Batch{key})
	if err != nil {
		return nil, err
	}
	return []int{int(partition[0])}, nil
}
