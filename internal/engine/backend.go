package engine

// On a cluster, the engine still plans the stages and keeps the job's record. A
// Backend runs the tasks (each through RunTask, in another process), and holds
// shuffle output and cached partitions.

import (
	"context"
	"slices"
	"time"

	"github.com/rddsh/rddsh/internal/column"
	"github.com/rddsh/rddsh/internal/store"
)

// A Backend runs tasks on other machines.
type Backend interface {
	// Parallelism returns the number of tasks that run at once.
	Parallelism(ctx context.Context) (int, error)
	// Run runs a stage that is not a map stage, after the map tasks that it needs.
	// It calls report for every attempt, and deliver with each partition's
	// batches, on the calling goroutine. An error from either ends it.
	Run(ctx context.Context, s Submission, report func(Report) error, deliver func(partition int, b column.Batch) error) error
	// Blocks lists the partitions of a persisted node that are or were stored.
	Blocks(n *Node) []store.BlockInfo
	// Forget drops them.
	Forget(n *Node)
	// Mapped lists the map partitions whose output is stored.
	Mapped(shuffle int) []int
	// Locations lists the hosts that hold a persisted node's partition, if any do.
	Locations(n *Node, partition int) []string
	// ShuffleLocations lists the hosts that hold much of a shuffle's bucket.
	ShuffleLocations(shuffle, bucket int) []string
	// Publish ends a checkpoint that Run has written, and Discard removes one that failed.
	Publish(ctx context.Context, dir string, manifest []byte) error
	Discard(dir string)
	// Manifests returns, by folder, the manifest of the checkpoint dir, or else of those in it.
	Manifests(ctx context.Context, dir string) (map[string][]byte, error)
	// Accumulator finds an accumulator by its ID, or returns nil.
	Accumulator(id int) *Accumulator
}

// A Submission is a stage for a Backend to run.
type Submission struct {
	Stage
	Label string // for the cluster's own displays
	Limit int    // if positive, the most records wanted of a partition
	Dir   string // where a checkpoint's parts go
}

// A Report is one attempt, as a Backend saw it.
type Report struct {
	Shuffle   int // whose map task it was; 0 for the submitted stage
	Partition int
	Worker    int
	Duration  time.Duration
	Outcome
	Err error
}

// Parallelism returns the number of tasks that run at once. Unlike Cores, it asks the cluster if there is one.
func (e *Engine) Parallelism(ctx context.Context) (int, error) {
	if e.config.Backend == nil {
		return e.Cores(), nil
	}
	return e.config.Backend.Parallelism(ctx)
}

func partitionsOf(blocks []store.BlockInfo) []int {
	partitions := []int{}
	for _, b := range blocks {
		if b.Stored() {
			partitions = append(partitions, b.Partition)
		}
	}
	return partitions
}

// unmapped is Missing for a shuffle whose output a Backend holds.
func unmapped(mapped []int, n int) (missing []int) {
	for i := range n {
		if _, found := slices.BinarySearch(mapped, i); !found {
			missing = append(missing, i)
		}
	}
	return missing
}
