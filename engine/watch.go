package engine

// This file lets views see records move, at no cost to a job that no one watches.

import (
	"context"
	"errors"
	"fmt"

	"github.com/rddsh/rddsh/internal/running"
)

// A Watcher sees a task's records, one at a time. It is called as the task
// starts to read a partition, and returns the Yield to use in place of yield.
type Watcher func(node *Node, partition int, yield Yield) Yield

// watch gives a task that is about to start its Watcher, if the job has one for it.
func (r *stageRunner) watch(t *Task, partition int) {
	if r.job.Watch == nil {
		return
	}
	if t.watcher = r.job.Watch(r.Stage, partition); t.watcher != nil {
		t.bulkSize = 1
	}
}

// Started reports whether a task has ever begun to compute n.
func (n *Node) Started() bool { return n.started.Load() }

// Aside runs work as a task that belongs to no job, and waits for it. Nothing
// of the task is committed, so it leaves no trace in accumulators, totals or
// history. When ctx ends, a task that is blocked is left behind.
func (e *Engine) Aside(ctx context.Context, work func(*Task) error) error {
	ended := make(chan error, 1)
	go func() {
		t, err := e.newTask(ctx, BatchSize), errors.New("a function ended its goroutine")
		defer func() {
			if value := recover(); value != nil {
				err = fmt.Errorf("internal error: %v", value)
			}
			t.free(nil)
			ended <- err
		}()
		running.Bind(t.Context)
		err = work(t)
	}()
	select {
	case err := <-ended:
		return err
	case <-ctx.Done():
		running.Alert()
		return context.Cause(ctx)
	}
}
