package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"time"
)

// A bench is the setting that every system runs in.
type bench struct {
	rddsh         string
	threads, runs int
	scale         float64
	data, scratch string
	cluster       string // a Spark master
	twin          string // tells apart the scripts of runs at the same time
	log           io.Writer
}

type result struct {
	seconds float64
	script  float64 // of those, the ones after rddsh had started
	peak    int64   // bytes; 0 if not measured
	answer  string
}

type results map[string]result // by workload

// A system has once if it is timed as a process, and all if it times itself.
type system struct {
	name string
	once func(context.Context, workload) (result, error)
	all  func(context.Context, []workload) (results, error)
}

var errMissing = errors.New("not installed")

func (b *bench) systems() []system {
	return []system{
		{name: "go", once: b.handWritten},
		{name: "warm", once: b.warm},
		{name: "cold", once: b.cold},
		{name: "interpreted", once: b.interpreted},
		{name: "go-1", once: b.onOneThread().handWritten},
		{name: "warm-1", once: b.onOneThread().warm},
		{name: "twins", once: b.onOneThread().twins},
		{name: "tenfold", once: b.tenfold((*bench).warm)},
		{name: "go-tenfold", once: b.tenfold((*bench).handWritten)},
		{name: "duckdb", all: b.duckDB},
		{name: "scala", all: b.scala},
		{name: "pyspark", all: b.pySpark},
		{name: "cluster", all: b.onCluster},
		{name: "pyspark-cluster", all: b.pySparkOnCluster},
	}
}

// measure returns a column for each system that is installed.
func (b *bench) measure(ctx context.Context, systems []system, workloads []workload) (columns []column, _ error) {
	processes := slices.DeleteFunc(slices.Clone(systems), func(s system) bool { return s.once == nil })
	for _, s := range processes {
		columns = append(columns, column{s.name, results{}})
	}
	for _, w := range workloads {
		fmt.Fprintln(b.log, w.name)
		if err := b.generate(ctx, w); err != nil {
			return nil, err
		}
		medians, err := b.takeTurns(ctx, processes, w)
		if err != nil {
			return nil, err
		}
		for i, r := range medians {
			columns[i].results[w.name] = r
		}
	}
	for _, s := range systems {
		if s.all == nil {
			continue
		}
		fmt.Fprintln(b.log, s.name)
		switch results, err := s.all(ctx, workloads); {
		case errors.Is(err, errMissing):
			fmt.Fprintf(b.log, "%s is left out: %v\n", s.name, err)
		case err != nil:
			return nil, fmt.Errorf("%s: %w", s.name, err)
		default:
			columns = append(columns, column{s.name, results})
		}
	}
	return columns, nil
}

// prepare unpacks the scripts, and builds rddsh unless it has been named.
func (b *bench) prepare(ctx context.Context) (err error) {
	if err := os.CopyFS(b.scratch, scripts); err != nil {
		return err
	}
	if b.rddsh != "" {
		b.rddsh, err = filepath.Abs(b.rddsh)
		return err
	}
	b.rddsh = filepath.Join(b.scratch, "rddsh")
	if output, err := exec.CommandContext(ctx, "go", "build", "-o", b.rddsh, "github.com/rddsh/rddsh/cmd/rddsh").CombinedOutput(); err != nil {
		return fmt.Errorf("cannot build rddsh; run this in its checkout, or give -rddsh: %w\n%s", err, output)
	}
	return nil
}

func (b *bench) dataDir() string { return filepath.Join(b.data, fmt.Sprint("scale-", b.scale)) }

func (b *bench) generate(ctx context.Context, w workload) error {
	err := os.MkdirAll(b.dataDir(), 0o750)
	for _, in := range w.inputs {
		if err = cmp.Or(err, ctx.Err()); err == nil {
			err = in.generate(b.dataDir(), b.scale)
		}
	}
	return err
}

func (b *bench) script(name string) string { return filepath.Join(b.scratch, "workloads", name) }

// execute runs a program in the data's folder. Its answer is all that it prints.
func (b *bench) execute(ctx context.Context, program string, args ...string) (result, error) {
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = b.dataDir(), &stdout, &stderr
	cmd.Env = append(cmd.Environ(), "GOMAXPROCS="+strconv.Itoa(b.threads), "SPARK_LOCAL_IP=127.0.0.1")
	start := time.Now()
	if err := cmd.Run(); err != nil {
		return result{}, fmt.Errorf("%s: %w\n%s", filepath.Base(program), err, stderr.Bytes()[max(0, stderr.Len()-2000):])
	}
	return result{seconds: time.Since(start).Seconds(), peak: peakMemory(cmd.ProcessState), answer: stdout.String()}, nil
}
