package spark

// This file asks Spark what it holds. A driver that is nil or has stopped holds nothing.

import (
	"context"
	"slices"

	"github.com/rddsh/rddsh/internal/engine"
	"github.com/rddsh/rddsh/internal/store"
)

// A boundary is where Spark holds records: a persisted node, a shuffle, or a
// node's checkpoint. One of the IDs is set.
type boundary struct{ node, shuffle, checkpoint int }

// inquire puts a question about a boundary's step, and returns an empty answer if there is none.
func (d *driver) inquire(kind byte, b boundary, numbers ...int) (answer message) {
	if d == nil {
		return answer
	}
	if step, ok := d.mirrors.Load(b); ok {
		answer, _ = d.ask(context.Background(), (&message{kind: kind}).add(step.(int)).add(numbers...), nil)
	}
	return answer
}

func (d *driver) stored(b boundary) (blocks []store.BlockInfo) {
	for held := range slices.Chunk(d.inquire(listStored, b).numbers, 3) {
		block := store.BlockInfo{BlockID: store.BlockID{RDD: b.node, Partition: int(held[0])}, State: store.InMemory, Bytes: held[1]}
		if held[1] == 0 && held[2] > 0 {
			block.State, block.Bytes = store.OnDisk, held[2]
		}
		blocks = append(blocks, block)
	}
	return blocks
}

// Blocks implements engine.Backend.
func (c *Cluster) Blocks(n *engine.Node) (blocks []store.BlockInfo) {
	d := c.running.Load()
	if d == nil {
		return nil
	}
	held := d.stored(boundary{node: n.ID})
	for i := range n.Listed() {
		block := store.BlockInfo{BlockID: store.BlockID{RDD: n.ID, Partition: i}, State: store.Dropped}
		if len(held) > 0 && held[0].Partition == i {
			block, held = held[0], held[1:]
		} else if _, filled := d.filled.Load(block.BlockID); !filled {
			continue
		}
		block.Records = n.History(i).Records
		blocks = append(blocks, block)
	}
	return blocks
}

// Forget implements engine.Backend.
func (c *Cluster) Forget(n *engine.Node) {
	d := c.running.Load()
	if d == nil {
		return
	}
	if step, ok := d.mirrors.LoadAndDelete(boundary{node: n.ID}); ok {
		d.tell((&message{kind: releaseStep}).add(step.(int)))
	}
	for i := range n.Listed() {
		d.filled.Delete(store.BlockID{RDD: n.ID, Partition: i})
	}
}

// Mapped implements engine.Backend.
func (c *Cluster) Mapped(shuffle int) (partitions []int) {
	for _, b := range c.running.Load().stored(boundary{shuffle: shuffle}) {
		partitions = append(partitions, b.Partition)
	}
	return partitions
}

// Locations implements engine.Backend.
func (c *Cluster) Locations(n *engine.Node, partition int) []string {
	if hosts := c.hosts(boundary{node: n.ID}, partition); hosts != nil {
		return hosts
	}
	return c.hosts(boundary{checkpoint: n.ID}, partition)
}

// ShuffleLocations implements engine.Backend.
func (c *Cluster) ShuffleLocations(shuffle, bucket int) []string {
	return c.hosts(boundary{shuffle: shuffle}, bucket)
}

func (c *Cluster) hosts(b boundary, partition int) (hosts []string) {
	for _, host := range c.running.Load().inquire(listHosts, b, partition).blobs {
		hosts = append(hosts, string(host))
	}
	slices.Sort(hosts)
	return slices.Compact(hosts)
}
