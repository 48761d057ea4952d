// Package outbox queues messages for one reader, so that a slow reader holds up
// nobody else.
package outbox

import (
	"context"
	"sync"

	"github.com/rddsh/rddsh/kernel/internal/wire"
)

// Capacity is how many bytes of messages may wait for one reader.
const Capacity = 64 << 20

// An Outbox is a bounded queue with many writers and one reader at a time.
type Outbox struct {
	mu       sync.Mutex
	messages []wire.Message
	size     int
	arrived  chan struct{}
}

// New returns an empty outbox.
func New() *Outbox { return &Outbox{arrived: make(chan struct{}, 1)} }

// Put adds m without waiting, and reports whether there was room.
func (o *Outbox) Put(m wire.Message) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.size+m.Size() > Capacity {
		return false
	}
	o.messages = append(o.messages, m)
	o.size += m.Size()
	select {
	case o.arrived <- struct{}{}:
	default:
	}
	return true
}

// Len is the number of messages that wait, with the one being delivered.
func (o *Outbox) Len() int {
	o.mu.Lock()
	defer o.mu.Unlock()
	return len(o.messages)
}

// Deliver hands messages to send, in order, until send fails, or ctx has ended
// and none is left. A message that failed stays first in the queue.
func (o *Outbox) Deliver(ctx context.Context, send func(wire.Message) error) error {
	for {
		if m, ok := o.first(); ok {
			if err := send(m); err != nil {
				return err
			}
			o.dropFirst()
			continue
		}
		select {
		case <-o.arrived:
		case <-ctx.Done():
			if o.Len() == 0 {
				return nil
			}
		}
	}
}

func (o *Outbox) first() (wire.Message, bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if len(o.messages) == 0 {
		return wire.Message{}, false
	}
	return o.messages[0], true
}

func (o *Outbox) dropFirst() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.size -= o.messages[0].Size()
	o.messages[0] = wire.Message{}
	o.messages = o.messages[1:]
}
