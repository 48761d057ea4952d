package engine

import (
	"github.com/rddsh/rddsh/internal/column"
	"github.com/rddsh/rddsh/internal/store"
)

// A range partitioner needs bounds before any map task can run, so a sampling
// stage goes first. It keeps the records that it reads, for the map stage,
// so that unlike in Spark the parent is computed only once.
type rangeState struct {
	samples map[int]Sample
	staged  map[int]*store.Spool
	bounds  *column.Keys
}

// A Sample is some of a partition's keys, each of which stands for Weight records.
type Sample struct {
	Keys   column.Batch
	Weight int
}

// Bounds returns the keys at which a range partitioner's partitions end, or nil
// until they have been sampled.
func (o *mapOutputs) Bounds() *column.Keys {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.ranges.bounds
}

// sampleKeys reads a partition, passing it to keep. It takes one key from each
// stretch of records, and doubles the stretch whenever it has too many.
func (t *Task) sampleKeys(dep Dependency, partition int, keep Yield) (Sample, error) {
	wanted := 16 + min(200*dep.Shuffle.Partitioner.N, 1<<18)/len(dep.Parent.Listed())
	sample := Sample{column.NewBatch(dep.Parent.Types[:1]), 1}
	seen, stretch, next := 0, 0, 0
	err := t.Read(dep.Parent, partition, t.bulkSize, func(b column.Batch) error {
		var positions []int32
		for ; next < seen+b.Len(); next = stretch + int(column.Mix(uint64(stretch))%uint64(sample.Weight)) {
			positions = append(positions, int32(next-seen))
			stretch += sample.Weight
		}
		seen += b.Len()
		chosen := sample.Keys.Empty()
		chosen.Gather(b[:1], positions)
		if _, err := sample.Keys.Keep(chosen); err != nil {
			return err
		}
		for sample.Keys.Len() > 2*wanted {
			positions = positions[:0]
			for i := 0; i < sample.Keys.Len(); i += 2 {
				positions = append(positions, int32(i))
			}
			halved := sample.Keys.Empty()
			halved.Gather(sample.Keys, positions)
			sample = Sample{halved, 2 * sample.Weight}
		}
		return keep(b)
	})
	return sample, err
}

func (o *mapOutputs) registerSample(partition int, sample Sample, staged *store.Spool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.ranges.samples == nil {
		o.ranges.samples, o.ranges.staged = map[int]Sample{}, map[int]*store.Spool{}
	}
	if old := o.ranges.staged[partition]; old != nil {
		old.Free()
	}
	o.ranges.samples[partition], o.ranges.staged[partition] = sample, staged
}

// chooseBounds cuts the sampled keys into ranges of equal weight.
func (s *Shuffle) chooseBounds() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ranges.bounds != nil {
		return
	}
	all, total := column.NewBatch(s.Types[:1]), 0
	var weights []int
	for partition := range len(s.ranges.samples) {
		sample := s.ranges.samples[partition]
		all.Append(sample.Keys)
		for range sample.Keys.Len() {
			weights, total = append(weights, sample.Weight), total+sample.Weight
		}
	}
	var keys column.Keys
	keys.Load(all[0])
	var chosen []int32
	sum, n := 0, s.Partitioner.N
	for _, i := range keys.Order(false) {
		sum += weights[i]
		if last := len(chosen) - 1; len(chosen) < n-1 && sum*n >= total*(len(chosen)+1) &&
			(last < 0 || keys.Compare(int(i), &keys, int(chosen[last])) > 0) {
			chosen = append(chosen, i)
		}
	}
	bounds := all.Empty()
	bounds.Gather(all, chosen)
	s.ranges.bounds, s.ranges.samples = new(column.Keys), nil
	s.ranges.bounds.Load(bounds[0])
}

// mapInput returns a map task's records: those that sampling kept, or else the parent's.
func (s *Shuffle) mapInput(t *Task, parent *Node, partition int) Stream {
	s.mu.Lock()
	defer s.mu.Unlock()
	staged := s.ranges.staged[partition]
	if staged == nil {
		return func(yield Yield) error { return t.Read(parent, partition, t.bulkSize, yield) }
	}
	delete(s.ranges.staged, partition)
	return func(yield Yield) error {
		return staged.Consume(column.NewBatch(s.Types), t.Chunked(BatchSize, yield))
	}
}
