package main

import (
	"context"
	"fmt"
)

func (b *bench) checkCluster() error {
	if b.cluster == "" {
		return fmt.Errorf("a cluster is %w, or not named by -cluster", errMissing)
	}
	return nil
}

func (b *bench) pySparkOnCluster(ctx context.Context, workloads []workload) (results, error) {
	if err := b.checkCluster(); err != nil {
		return nil, err
	}
	return b.python(ctx, "pyspark", "spark.py", b.cluster, namesOf(workloads, onRDDs))
}

// onCluster times rddsh on Spark as PySpark is timed: each workload once, after a small job that starts the workers.
func (b *bench) onCluster(ctx context.Context, workloads []workload) (results, error) {
	if err := b.checkCluster(); err != nil {
		return nil, err
	}
	script := "sc.Range(0, 1000).Map(func(x int) (int, int) { return x % 7, x }).ReduceByKey(func(a, b int) int { return a + b }).Count()\n"
	for _, w := range workloads {
		text, err := b.timedScript(w)
		if err != nil {
			return nil, err
		}
		script += text
	}
	timed, err := b.runScript(ctx, script, "--master", b.cluster)
	all := results{}
	for i, r := range timed {
		all[workloads[i].name] = result{seconds: r.script, answer: r.answer}
	}
	return all, err
}
