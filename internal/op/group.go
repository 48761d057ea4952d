package op

import (
	"github.com/rddsh/rddsh/internal/column"
	"github.com/rddsh/rddsh/internal/engine"
)

// Group gives each key once, with a slice of its values from each dependency.
// If Limit is positive, only that many of a key's first values are kept.
type Group struct {
	Aligned
	Limit int
}

// Compute implements engine.Op.
func (g Group) Compute(p engine.Part, yield engine.Yield) error {
	var inputs []input
	for dep := range p.Plan.Deps {
		inputs = append(inputs, inputOf(p, dep))
	}
	return g.group(p, inputs, 0, yield)
}

func (g Group) group(p engine.Part, inputs []input, depth int, yield engine.Yield) error {
	l := loader{p: p, depth: depth, limit: g.Limit, firsts: column.NewBatch(p.Node.Types[:1]).Scratch()}
	defer l.release()
	if err := l.load(inputs...); err != nil {
		return err
	}
	if l.spills != nil {
		return inParts(p, l.spills, func(parts []input) error { return g.group(p, parts, depth+1, yield) })
	}
	out := column.NewBatch(p.Node.Types)
	out[0] = l.firsts[0]
	for i, rows := range l.rows {
		order, ends := column.Bucket(l.slots(i), l.index.Len(), column.Borrow[int32](rows.Len()), nil)
		out[1+i].AppendRuns(rows[1:].Pick(order)[0], 0, ends)
		column.Release(order)
	}
	return out.Chunks(p.BatchSize, yield)
}
