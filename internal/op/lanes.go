package op

// A table that outgrows the processor's cache misses it for nearly every record.
// A map task that meets so many keys splits its aggregation into lanes, by the
// partition that a key is bound for. Records queue in their lanes, and then go
// through one small table at a time. Each key's values are folded in the same
// order as without lanes, and each partition gets its keys in the same order.

import (
	"github.com/rddsh/rddsh/internal/column"
	"github.com/rddsh/rddsh/internal/engine"
)

const (
	// Fewer lanes gain too little, and more would split a batch too finely.
	minLanes, maxLanes = 4, 32
	// cacheBytes is about the largest aggregation that is faster without lanes.
	cacheBytes = 4 << 20
	// maxQueued is enough bytes of records that a table is used well each time it is fetched.
	maxQueued = 64 << 20
)

// wantsLanes reports whether an aggregation that has taken in some records, the
// last of them b, has outgrown the cache while nearly every key is still new.
func (g *aggregation) wantsLanes(records int, b column.Batch) bool {
	return g.held() > cacheBytes && g.index.Len() > records-records/8 && b.Flat() && g.states.Flat()
}

type lane struct {
	*aggregation
	queue  column.Batch
	chosen []int32 // positions in the batch last routed
}

type lanedAggregation struct {
	p      engine.Part
	lanes  []lane
	keys   column.Keys
	homes  []int32
	laneOf []uint8 // by partition
	queued int64
}

// intoLanes moves g's keys and states into lanes, which take records like empty.
func (g *aggregation) intoLanes(partitions int, empty column.Batch) (*lanedAggregation, error) {
	l := &lanedAggregation{p: g.p, lanes: make([]lane, min(partitions, maxLanes)), laneOf: make([]uint8, partitions)}
	for i := range l.laneOf {
		l.laneOf[i] = uint8(i % maxLanes)
	}
	for i := range l.lanes {
		own, err := g.byKey(g.p)
		if err != nil {
			return nil, err
		}
		own.index.Slack /= int64(len(l.lanes))
		l.lanes[i] = lane{aggregation: own, queue: empty.Scratch()}
		l.lanes[i].queue.Reserve(int(l.queueBytes()/2/empty.RecordBytes()) / len(l.lanes))
	}
	return l, g.drain(g.index.Len(), func(b column.Batch) error {
		l.route(b[0])
		for _, lane := range l.lanes {
			lane.keys.Gather(b[:1], lane.chosen)
			lane.states.Gather(b[1:], lane.chosen)
			lane.index.insert(lane.keys[0])
			lane.bytes = int64(len(lane.chosen)) * b.RecordBytes()
		}
		return nil
	})
}

func (l *lanedAggregation) queueBytes() int64 { return min(maxQueued, l.p.Memory()/8) }

func (l *lanedAggregation) route(keys column.Column) {
	lanes := l.lanes
	for i := range lanes {
		lanes[i].chosen = lanes[i].chosen[:0]
	}
	l.keys.Load(keys)
	l.homes = l.keys.HashPartitions(l.homes[:0], len(l.laneOf))
	for i, home := range l.homes {
		lane := &lanes[l.laneOf[home]]
		lane.chosen = append(lane.chosen, int32(i))
	}
}

// combine queues b, and folds the queues once they are long. If that takes too
// much memory, it yields what it has and starts afresh.
func (l *lanedAggregation) combine(b column.Batch, yield engine.Yield) error {
	l.route(b[0])
	for _, lane := range l.lanes {
		lane.queue.Gather(b, lane.chosen)
	}
	if l.queued += int64(b.Len()) * b.RecordBytes(); l.queued < l.queueBytes() {
		return nil
	}
	l.queued = 0
	var held int64
	for _, lane := range l.lanes {
		if err := lane.catchUp(); err != nil {
			return err
		}
		if held += lane.held(); held > l.p.Memory()/2 {
			return l.finish(yield)
		}
	}
	return nil
}

// finish drains each lane before it fills the next, which can then have the same memory.
func (l *lanedAggregation) finish(yield engine.Yield) error {
	for _, lane := range l.lanes {
		if err := lane.catchUp(); err != nil {
			return err
		}
		if err := lane.aggregation.finish(yield); err != nil {
			return err
		}
	}
	return nil
}

func (l lane) catchUp() error {
	defer l.queue.Release()
	return l.queue.Chunks(engine.BatchSize, l.insert)
}
