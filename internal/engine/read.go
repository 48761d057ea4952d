package engine

import (
	"context"
	"fmt"

	"github.com/rddsh/rddsh/internal/column"
	"github.com/rddsh/rddsh/internal/store"
)

// A Part is one partition of one node, as a task computes it.
type Part struct {
	*Task
	Partition
	Node *Node
	Plan Plan
	// BatchSize is the most records to yield at once. It is 1 where laziness
	// must show record by record, as in Take.
	BatchSize int
	// Pull, if set, reads the partitions of narrow parents in place of Read, for a replay.
	Pull func(parent *Node, partition, batchSize int, yield Yield) error
}

// Read passes a partition's records to yield. It is the only way to get them:
// from the cache if they are there, and otherwise by the node's plan, which
// after a checkpoint is to read that.
func (t *Task) Read(node *Node, partition, batchSize int, yield Yield) error {
	if t.watcher != nil {
		yield = t.watcher(node, partition, yield)
	}
	if node.takeFault(partition) {
		// Do some of the work first, as a real failure would.
		injected := fmt.Errorf("partition %d of %s failed because of FailTask", partition, node)
		if err := t.cachedOrComputed(node, partition, batchSize, func(column.Batch) error { return injected }); err != nil {
			return err
		}
		return injected
	}
	return t.cachedOrComputed(node, partition, batchSize, yield)
}

func (t *Task) cachedOrComputed(node *Node, partition, batchSize int, yield Yield) error {
	level := node.Level()
	if level == (store.Level{}) {
		return t.compute(node, partition, batchSize, yield)
	}
	id, buffer := store.BlockID{RDD: node.ID, Partition: partition}, column.NewBatch(node.Types)
	chunks := t.Chunked(batchSize, yield)
	if found, err := t.engine.store.Read(id, buffer, chunks); found {
		t.CacheHits++
		return err
	}
	t.CacheMisses++
	return t.engine.store.Fill(id, level, buffer, func(keep Yield) error {
		return t.compute(node, partition, t.bulkSize, keep)
	}, chunks)
}

func (t *Task) compute(node *Node, partition, batchSize int, yield Yield) error {
	p := Part{Task: t, Partition: node.Listed()[partition], Node: node, Plan: node.Plan(), BatchSize: batchSize}
	node.started.Store(true)
	records := int64(0)
	err := p.Plan.Op.Compute(p, func(b column.Batch) error {
		if t.Context.Err() != nil {
			return context.Cause(t.Context)
		}
		records += int64(b.Len())
		return yield(b)
	})
	if err == nil {
		t.computed = append(t.computed, computedPart{node, partition, records})
	}
	return err
}

// Chunked returns a Yield that takes batches of any size, and passes them on in pieces.
func (t *Task) Chunked(batchSize int, yield Yield) Yield {
	return func(b column.Batch) error {
		if t.Context.Err() != nil {
			return context.Cause(t.Context)
		}
		return b.Chunks(batchSize, yield)
	}
}

// Input returns the records that this partition takes from dependency dep.
func (p Part) Input(dep int) Stream {
	return func(yield Yield) error {
		d := p.Plan.Deps[dep]
		for _, source := range p.Plan.Sources(p.Partition, dep) {
			var err error
			if d.Shuffle != nil {
				err = d.Shuffle.read(source, p.Chunked(p.BatchSize, yield))
			} else if p.Pull != nil {
				err = p.Pull(d.Parent, source, p.BatchSize, yield)
			} else {
				err = p.Read(d.Parent, source, p.BatchSize, yield)
			}
			if err != nil {
				return err
			}
		}
		return nil
	}
}

// Whole is Input for an Op that needs every record before it can yield one, and
// so gains nothing from small batches.
func (p Part) Whole(dep int) Stream {
	p.BatchSize = p.bulkSize
	return p.Input(dep)
}

// InputBytes returns the size of a shuffled input, or -1 if dep is narrow.
func (p Part) InputBytes(dep int) int64 {
	if shuffle := p.Plan.Deps[dep].Shuffle; shuffle != nil {
		return shuffle.size(p.Index)
	}
	return -1
}
