package main

import (
	"context"
	"fmt"
	"os"
	"strconv"
	"strings"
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
		text, err := os.ReadFile(b.script(w.name + ".rdd"))
		if err != nil {
			return nil, err
		}
		script += "began := time.Now()\n" + string(text) + "\nfmt.Printf(\"TOOK%vTOOK\", time.Since(began).Seconds())\n"
	}
	path := b.script("cluster.rdd")
	if err := os.WriteFile(path, []byte(script), 0o600); err != nil {
		return nil, err
	}
	output, err := b.execute(ctx, b.rddsh, "run", "--master", b.cluster, path)
	if err != nil {
		return nil, err
	}
	all, parts := results{}, strings.Split(output.answer, "TOOK")
	for i, w := range workloads {
		seconds, err := strconv.ParseFloat(parts[2*i+1], 64)
		if err != nil {
			return nil, err
		}
		all[w.name] = result{seconds: seconds, answer: parts[2*i]}
	}
	return all, nil
}
