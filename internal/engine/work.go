package engine

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/rddsh/rddsh/internal/column"
	"github.com/rddsh/rddsh/internal/store"
)

// This file is what each kind of task does.

// A product is what a task made. The scheduler commits it if the attempt succeeds.
type product struct {
	spool   *store.Spool
	sample  Sample
	records column.Batch
	bytes   int64
	file    CheckpointPart
}

// work runs on the task's own goroutine.
func (r *stageRunner) work(t *Task, a *attempt) error {
	switch r.Kind {
	case SampleStage:
		a.spool = t.own(t.engine.store.NewSpool())
		var err error
		a.sample, err = t.sampleKeys(r.Dep, a.Partition, func(b column.Batch) error { return a.spool.Write(0, b) })
		return cmp.Or(err, a.spool.Seal())
	case MapStage:
		a.spool = t.own(t.engine.store.NewSpool())
		err := t.writeMapOutput(r.Child, r.Dep, a.Partition, a.spool.Write)
		t.ShuffleBytes += a.spool.Bytes
		return cmp.Or(err, a.spool.Seal())
	case CheckpointStage:
		var err error
		a.file, err = t.writeCheckpointPart(r.checkpointDir, r.Node, a.Partition)
		return err
	}
	batchSize, yield := t.bulkSize, r.collect(t, a)
	if r.job.Each != nil {
		yield = r.deliver(t, a)
	}
	if r.job.Limit > 0 {
		batchSize = 1
	}
	err := t.Read(r.Node, a.Partition, batchSize, yield)
	if a.enough = errors.Is(err, Enough); a.enough {
		return nil
	}
	return err
}

// collect copies a result task's records, and refuses more than the budget holds.
func (r *stageRunner) collect(t *Task, a *attempt) Yield {
	a.records = column.NewBatch(r.Node.Types)
	return func(b column.Batch) error {
		bytes, err := a.records.Keep(b)
		if err != nil {
			return Permanent(err)
		}
		a.bytes += bytes
		// The records are copied once more on their way to the caller.
		if r.job.collected.Add(bytes) > t.Budget()/2 {
			return Permanent(fmt.Errorf("the result does not fit: it may take half of the memory budget of %s. "+
				"Use Take or Top for some records, Each to stream them, a Save action to write them, or raise --memory", Size(t.Budget())))
		}
		if a.records.Len() == a.wanted {
			return Enough
		}
		return nil
	}
}

// A delivery hands a batch to the goroutine that called Run, and waits for its answer.
type delivery struct {
	batch column.Batch
	reply chan error
}

// deliver streams a result task's records, leaving out those that an earlier attempt delivered.
func (r *stageRunner) deliver(t *Task, a *attempt) Yield {
	skip, reply := a.delivered, make(chan error, 1)
	return func(b column.Batch) error {
		n := b.Len()
		b, skip = b.Cut(min(skip, n), n), max(0, skip-n)
		if b.Len() == 0 {
			return nil
		}
		private, _, err := b.Detach()
		if err != nil {
			return Permanent(err)
		}
		select {
		case r.deliveries <- delivery{private, reply}:
		case <-t.Context.Done():
			return t.Context.Err()
		}
		select {
		case err := <-reply:
			return Permanent(err)
		case <-t.Context.Done():
			return t.Context.Err()
		}
	}
}

// commit runs on the scheduler's goroutine.
func (r *stageRunner) commit(a *attempt) {
	switch j := r.job; r.Kind {
	case SampleStage:
		r.Dep.Shuffle.registerSample(a.Partition, a.sample, a.spool)
	case MapStage:
		r.Dep.Shuffle.register(a.Partition, a.spool)
	case CheckpointStage:
		r.checkpointParts[a.Partition] = a.file
	case ResultStage:
		j.results[a.Partition], j.delivered, j.finished = a.records, 0, a.enough
		j.taken += a.records.Len()
	}
	a.product = product{}
}

// Size returns a number of bytes as people read it.
func Size(bytes int64) string {
	value, unit := float64(bytes), 0
	for ; value >= 1024 && unit < 4; unit++ {
		value /= 1024
	}
	if unit == 0 {
		return fmt.Sprintf("%d B", bytes)
	}
	return fmt.Sprintf("%.1f %ciB", value, " KMGT"[unit])
}
