package rdd

import (
	"fmt"
	"reflect"

	"github.com/rddsh/rddsh/internal/column"
	"github.com/rddsh/rddsh/internal/engine"
	"github.com/rddsh/rddsh/internal/fn"
	"github.com/rddsh/rddsh/internal/op"
	"github.com/rddsh/rddsh/internal/running"
)

// A step is one call of an API method. The nodes that it adds to the plan, the
// jobs that it runs and the errors that it raises all carry its name and line.
type step struct {
	sc     *Context
	method string
	site   fn.Position
	// hidden is set for an action, whose own nodes are no part of any lineage.
	hidden bool
}

func (sc *Context) step(method string) step {
	s := step{sc: sc, method: method, site: sc.caller()}
	if sc == nil {
		s.failf("the RDD or context is nil; get one from a source such as sc.Parallelize")
	}
	if engine.CurrentTask() != nil {
		s.failf("a task's function cannot use sc or an RDD; Collect or Broadcast the data first, or use Join")
	}
	return s
}

func (r *RDD) step(method string) step {
	if r == nil {
		return (*Context)(nil).step(method)
	}
	return r.sc.step(method)
}

func (r *RDD) action(method string) step {
	s := r.step(method)
	s.hidden = true
	return s
}

func (s step) check(err error) {
	if err != nil {
		s.raise(err)
	}
}

func (s step) raise(err error) {
	// An interrupt is no failure of the method, and Try must not keep it.
	running.Check()
	panic(newError(s.method, s.site, err))
}

func (s step) failf(format string, args ...any) { s.raise(fmt.Errorf(format, args...)) }

// add returns a new RDD. Its kind is Spark's name for the class that would do its work.
func (s step) add(kind string, operator engine.Op, types []reflect.Type, p *engine.Partitioner, deps ...engine.Dependency) *RDD {
	node := (&engine.Node{Kind: kind, Operator: s.method, Site: s.site, Types: types, Partitioner: p}).SetPlan(operator, deps...)
	if !s.hidden {
		s.sc.engine.Add(node)
	}
	return &RDD{sc: s.sc, node: node}
}

// derive returns an RDD whose partition i is made from r's.
func (s step) derive(r *RDD, operator engine.Op, types ...reflect.Type) *RDD {
	return s.add("MapPartitionsRDD", operator, types, nil, r.narrow())
}

// deriveKeyed is derive for an operator that leaves keys as they are, and so keeps the partitioner.
func (s step) deriveKeyed(r *RDD, operator engine.Op, types ...reflect.Type) *RDD {
	return s.add("MapPartitionsRDD", operator, types, r.node.Partitioner, r.narrow())
}

// subset is derive for an operator that only drops or repeats records.
func (s step) subset(r *RDD, operator engine.Op) *RDD {
	return s.deriveKeyed(r, operator, r.types()...).like(r)
}

func (s step) project(r *RDD, columns ...int) *RDD {
	var types []reflect.Type
	for _, j := range columns {
		types = append(types, r.types()[j])
	}
	return s.derive(r, op.Project{Columns: columns}, types...)
}

// pack returns r with each whole record in one column.
func (s step) pack(r *RDD) *RDD {
	if len(r.types()) == 1 {
		return r
	}
	return s.derive(r, op.Pack{}, column.RecordType(r.types()))
}

// unpack returns packed with the columns of the original.
func (s step) unpack(packed, original *RDD) *RDD {
	if len(original.types()) == 1 {
		return packed.like(original)
	}
	return s.derive(packed, op.Unpack{}, original.types()...).like(original)
}

// run runs a job that gives r's records.
func (s step) run(r *RDD, request engine.Request) column.Batch {
	request.Action, request.Site, request.Node = s.method, s.site, r.node
	records, err := s.sc.engine.Run(running.Context(), request)
	s.check(err)
	return records
}

// summarise runs a job that gives what operator makes of each of r's partitions.
func (s step) summarise(r *RDD, operator engine.Op, types ...reflect.Type) column.Batch {
	return s.run(s.derive(r, operator, types...), engine.Request{})
}

// merge applies operator to the summaries of a job, here and not as a job.
func (s step) merge(summaries column.Batch, operator engine.Op) column.Batch {
	all := s.add("", op.Collection{Records: summaries, N: 1}, summaries.Types(), nil)
	merged, err := s.sc.engine.Apply(running.Context(), s.derive(all, operator, summaries.Types()...).node)
	s.check(err)
	return merged
}

func (s step) partitions(r *RDD) []engine.Partition {
	partitions, err := s.sc.engine.Partitions(running.Context(), r.node)
	s.check(err)
	return partitions
}

// partitionCount checks an optional n.
func (s step) partitionCount(n []int, otherwise func() int) int {
	if len(n) == 0 {
		return otherwise()
	}
	if len(n) > 1 || n[0] < 1 || n[0] > op.MaxPartitions {
		s.failf("got the partition count %v; give one number from 1 to %d", n, op.MaxPartitions)
	}
	return n[0]
}

func (s step) checkPartition(r *RDD, i int) {
	if n := len(s.partitions(r)); i < 0 || i >= n {
		s.failf("there is no partition %d; this RDD has %d, numbered from 0", i, n)
	}
}

func (s step) checkCount(k int) {
	if k < 0 {
		s.failf("got %d records; the number cannot be negative", k)
	}
}

func (s step) checkOther(other *RDD) {
	if other == nil || other.sc != s.sc {
		s.failf("the other RDD is nil, or belongs to another context")
	}
}

// optional returns the one optional argument, or nil.
func (s step) optional(what string, args []any) any {
	if len(args) > 1 {
		s.failf("takes at most one %s, and got %d", what, len(args))
	}
	if len(args) == 0 {
		return nil
	}
	return args[0]
}
