package main

import (
	"context"

	"github.com/rddsh/rddsh/interp"
)

// runSparkWorker is the mode in which Spark's executors run this binary. People have no use for it, so --help leaves it out.
func runSparkWorker(ctx context.Context) error { return interp.ServeSpark(ctx) }
