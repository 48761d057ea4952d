package why

import (
	"slices"

	"github.com/rddsh/rddsh/internal/column"
	"github.com/rddsh/rddsh/internal/engine"
	"github.com/rddsh/rddsh/internal/store"
)

// read is the engine's Read, except that it stores nothing and counts nothing.
func (s *search) read(t *engine.Task, n *engine.Node, partition, batchSize int, yield engine.Yield) error {
	chunks := t.Chunked(batchSize, yield)
	if found, err := s.engine.Store().Read(store.BlockID{RDD: n.ID, Partition: partition}, column.NewBatch(n.Types), chunks); found {
		return err
	}
	p := s.part(t, n, partition, batchSize)
	return p.Plan.Op.Compute(p, chunks)
}

func (s *search) part(t *engine.Task, n *engine.Node, partition, batchSize int) engine.Part {
	return engine.Part{
		Task: t, Partition: n.Listed()[partition], Node: n, Plan: n.Plan(), BatchSize: batchSize,
		Pull: func(parent *engine.Node, partition, batchSize int, yield engine.Yield) error {
			return s.read(t, parent, partition, batchSize, yield)
		},
	}
}

// A frame is a partition that is being computed, one record at a time.
type frame struct {
	engine.Part
	position int          // of the current record
	current  column.Batch // nil between records
	inputs   []*frame     // the parents' partitions that it has open, if it streams

	askedWhole outputs // that its parents have been told their whole partitions are behind
}

// replay computes a partition, and follows each record that wanted picks.
func (s *search) replay(t *engine.Task, n *engine.Node, partition int, wanted func(column.Batch) (outputs, error)) error {
	top := &frame{Part: s.part(t, n, partition, 1)}
	return s.run(top, func(b column.Batch) error {
		behind, err := wanted(b)
		if behind == 0 || err != nil {
			return err
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		s.follow(top, behind)
		return s.checkMemory()
	})
}

// run computes f's partition even if that is cached, since the cache does not
// know where records came from. The two must then agree.
func (s *search) run(f *frame, yield engine.Yield) error {
	if streams(f.Plan) {
		f.Pull = func(parent *engine.Node, partition, _ int, yield engine.Yield) error {
			input := &frame{Part: s.part(f.Task, parent, partition, 1)}
			f.inputs = append(f.inputs, input)
			defer func() { f.inputs = slices.DeleteFunc(f.inputs, func(open *frame) bool { return open == input }) }()
			return s.run(input, yield)
		}
	}
	var stored, replayed uint64
	id := store.BlockID{RDD: f.Node.ID, Partition: f.Index}
	cached, err := s.engine.Store().Read(id, column.NewBatch(f.Node.Types), func(b column.Batch) error {
		for i := range b.Len() {
			stored += fingerprint(b, i)
		}
		return f.Context.Err()
	})
	if err != nil {
		return err
	}
	err = f.Plan.Op.Compute(f.Part, f.Chunked(1, func(b column.Batch) error {
		if cached {
			replayed += fingerprint(b, 0)
		}
		f.current = b
		err := yield(b)
		f.current, f.position = nil, f.position+1
		return err
	}))
	if err == nil && replayed != stored {
		return unrepeatable(f.Node)
	}
	return err
}

// follow notes that f's current record is behind some outputs.
func (s *search) follow(f *frame, behind outputs) {
	if len(f.Plan.Deps) == 0 {
		s.mark(f, behind)
		return
	}
	for _, input := range f.inputs {
		if input.current != nil {
			s.follow(input, behind)
		}
	}
	s.askParents(f, behind)
}
