package engine

import (
	"fmt"
	"reflect"
	"runtime"
	"sync"

	"github.com/rddsh/rddsh/internal/column"
	"github.com/rddsh/rddsh/internal/store"
)

// A Shuffle regroups a parent's records. One map task for each parent
// partition sorts its records into buckets; partition i of the result is
// bucket i of every map task, in their order. The output is kept for later
// jobs until the Shuffle becomes unreachable.
type Shuffle struct {
	ID          int
	Partitioner *Partitioner
	Combiner    Combiner       // nil if records are written as they are
	Types       []reflect.Type // of the records written

	*mapOutputs
}

// A Combiner shrinks a map task's records before they are written.
type Combiner interface {
	// Combine reads input, which is partition p.Index of p.Node's parent.
	Combine(p Part, input Stream, yield Yield) error
}

// mapOutputs is apart from its Shuffle so that it can be freed after that is collected.
type mapOutputs struct {
	mu      sync.Mutex
	spools  map[int]*store.Spool // by map partition
	maps    int                  // the number needed
	buckets map[int][]run        // an index of spools, made once they are all there
	ranges  rangeState

	// On a cluster, the driver has mapped and an executor has source.
	mapped func() []int
	source ShuffleSource
}

// A run is the pieces of one bucket in one map task's output.
type run struct {
	mapPartition int
	spool        *store.Spool
	pieces       []store.Piece
}

// NewShuffle returns a dependency on parent through a new shuffle.
func (e *Engine) NewShuffle(parent *Node, p *Partitioner, combiner Combiner, types []reflect.Type) Dependency {
	s := &Shuffle{e.next(&e.lastID.shuffle), p, combiner, types, &mapOutputs{spools: map[int]*store.Spool{}, maps: -1}}
	if backend, id := e.config.Backend, s.ID; backend != nil {
		s.mapped = func() []int { return backend.Mapped(id) }
	}
	runtime.AddCleanup(s, func(o *mapOutputs) { o.Lose() }, s.mapOutputs)
	return Dependency{parent, s}
}

// Lose drops all of the output, and returns the number of map partitions that had some.
func (o *mapOutputs) Lose() int {
	o.mu.Lock()
	defer o.mu.Unlock()
	lost := len(o.spools)
	for _, spools := range []map[int]*store.Spool{o.spools, o.ranges.staged} {
		for _, spool := range spools {
			spool.Free()
		}
		clear(spools)
	}
	o.buckets = nil
	return lost
}

// Missing returns the map partitions, out of n, that have no output.
func (o *mapOutputs) Missing(n int) (missing []int) {
	if o.mapped != nil {
		return unmapped(o.mapped(), n)
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	o.maps = n
	for i := 0; i < n && len(o.spools) < n; i++ {
		if o.spools[i] == nil {
			missing = append(missing, i)
		}
	}
	return missing
}

func (o *mapOutputs) register(mapPartition int, spool *store.Spool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.spools[mapPartition] != nil {
		spool.Free() // a concurrent job got there first
		return
	}
	o.spools[mapPartition], o.buckets = spool, nil
}

// runs returns a bucket's pieces in map order, or false if some output is missing.
func (o *mapOutputs) runs(bucket int) ([]run, bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if len(o.spools) != o.maps {
		return nil, false
	}
	if o.buckets == nil {
		o.buckets = map[int][]run{}
		for m := range o.maps {
			for _, piece := range o.spools[m].Pieces {
				runs := o.buckets[piece.Bucket]
				if len(runs) == 0 || runs[len(runs)-1].mapPartition != m {
					runs = append(runs, run{mapPartition: m, spool: o.spools[m]})
				}
				runs[len(runs)-1].pieces = append(runs[len(runs)-1].pieces, piece)
				o.buckets[piece.Bucket] = runs
			}
		}
	}
	return o.buckets[bucket], true
}

func (o *mapOutputs) size(bucket int) (bytes int64) {
	if o.source != nil {
		return o.source.Size(bucket)
	}
	runs, _ := o.runs(bucket)
	for _, r := range runs {
		for _, piece := range r.pieces {
			bytes += int64(piece.Size)
		}
	}
	return bytes
}

// A fetchError tells the scheduler to plan again, since map output is missing.
type fetchError struct {
	shuffle, mapPartition int
	cause                 error
}

func (e *fetchError) Error() string { return fmt.Sprintf("reading shuffle %d: %v", e.shuffle, e.cause) }

func (s *Shuffle) read(bucket int, yield Yield) error {
	if s.source != nil {
		return s.source.Read(bucket, yield)
	}
	runs, complete := s.runs(bucket)
	if !complete {
		return &fetchError{s.ID, -1, store.ErrLost}
	}
	buffer := column.NewBatch(s.Types)
	for _, r := range runs {
		err := r.spool.Read(r.pieces, buffer, yield)
		if r.spool.Lost(err) {
			s.dropDamaged()
			return &fetchError{s.ID, r.mapPartition, err}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// dropDamaged checks every output once one is found bad, since files tend to
// go together, and finding them one job attempt at a time would be slow.
func (o *mapOutputs) dropDamaged() {
	o.mu.Lock()
	defer o.mu.Unlock()
	for m, spool := range o.spools {
		if !spool.Intact() {
			spool.Free()
			delete(o.spools, m)
			o.buckets = nil
		}
	}
}

// writeMapOutput is a shuffle-map task: it sorts one partition of the parent into buckets.
func (t *Task) writeMapOutput(child *Node, dep Dependency, partition int, write func(bucket int, b column.Batch) error) error {
	s := dep.Shuffle
	input := s.mapInput(t, dep.Parent, partition)
	router := Router{Task: t, Node: child, Partitioner: s.Partitioner, Bounds: s.Bounds(), Next: int(column.Mix(uint64(partition)) >> 40)}
	scatter := NewScatter(t, s.Types, s.Partitioner.N, router.Route, write)
	var err error
	if s.Combiner != nil {
		err = s.Combiner.Combine(Part{Task: t, Partition: Partition{Index: partition}, Node: child, BatchSize: BatchSize}, input, scatter.Add)
	} else {
		err = input(scatter.Add)
	}
	if err != nil {
		return err
	}
	return scatter.Flush()
}
