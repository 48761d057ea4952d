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
	"strings"
	"time"
)

// A bench is the setting that every system runs in.
type bench struct {
	rddsh         string
	threads, runs int
	data, scratch string
	cluster       string // a Spark master
	log           io.Writer
}

type result struct {
	seconds float64
	peak    int64 // bytes; 0 if not measured
	answer  string
}

type results map[string]result // by workload

type system struct {
	name    string
	measure func(context.Context, []workload) (results, error)
}

var errMissing = errors.New("not installed")

// systems lists what can be timed. Go and rddsh are timed as whole processes.
// The others time themselves once started and warm, which favours them.
func (b *bench) systems() []system {
	return []system{
		{"go", b.each(b.handWritten)},
		{"warm", b.each(b.warm)},
		{"cold", b.each(b.cold)},
		{"interpreted", b.each(func(ctx context.Context, w workload) (result, error) { return b.shell(ctx, w, "never") })},
		{"duckdb", b.duckDB},
		{"scala", b.scala},
		{"pyspark", b.pySpark},
		{"cluster", b.onCluster},
		{"pyspark-cluster", b.pySparkOnCluster},
	}
}

func (b *bench) prepare(ctx context.Context, workloads []workload, scale float64) (err error) {
	if err := errors.Join(os.MkdirAll(b.data, 0o750), os.CopyFS(b.scratch, scripts)); err != nil {
		return err
	}
	for _, w := range workloads {
		for _, in := range w.inputs {
			if err := cmp.Or(ctx.Err(), in.generate(b.data, scale)); err != nil {
				return err
			}
		}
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

func (b *bench) script(name string) string { return filepath.Join(b.scratch, "workloads", name) }

// execute runs a program in the data's folder. Its answer is all that it prints.
func (b *bench) execute(ctx context.Context, program string, args ...string) (result, error) {
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = b.data, &stdout, &stderr
	cmd.Env = append(cmd.Environ(), "GOMAXPROCS="+strconv.Itoa(b.threads), "SPARK_LOCAL_IP=127.0.0.1")
	start := time.Now()
	if err := cmd.Run(); err != nil {
		return result{}, fmt.Errorf("%s: %w\n%s", filepath.Base(program), err, stderr.Bytes()[max(0, stderr.Len()-2000):])
	}
	return result{time.Since(start).Seconds(), peakMemory(cmd.ProcessState), stdout.String()}, nil
}

// each measures a system one workload at a time.
func (b *bench) each(measure func(context.Context, workload) (result, error)) func(context.Context, []workload) (results, error) {
	return func(ctx context.Context, workloads []workload) (results, error) {
		all := results{}
		for _, w := range workloads {
			r, err := measure(ctx, w)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", w.name, err)
			}
			all[w.name] = r
			fmt.Fprintf(b.log, "%s %.2f s\n", w.name, r.seconds)
		}
		return all, nil
	}
}

// median runs once to fill the caches, and returns the middle of the runs after that.
func (b *bench) median(run func() (result, error)) (result, error) {
	all := make([]result, 1+b.runs)
	for i := range all {
		var err error
		if all[i], err = run(); err != nil {
			return result{}, err
		}
	}
	all = all[1:]
	slices.SortFunc(all, func(a, b result) int { return cmp.Compare(a.seconds, b.seconds) })
	return all[len(all)/2], nil
}

func (b *bench) handWritten(ctx context.Context, w workload) (result, error) {
	self, err := os.Executable()
	if err != nil {
		return result{}, err
	}
	return b.median(func() (result, error) {
		return b.execute(ctx, self, "-by-hand", "-threads", strconv.Itoa(b.threads), w.name)
	})
}

func (b *bench) master() string { return fmt.Sprintf("local[%d]", b.threads) }

func (b *bench) shell(ctx context.Context, w workload, compile string) (result, error) {
	return b.execute(ctx, b.rddsh, "run", "--master", b.master(), "--compile", compile, b.script(w.name+".rdd"))
}

func (b *bench) warm(ctx context.Context, w workload) (result, error) {
	return b.median(func() (result, error) { return b.shell(ctx, w, "auto") })
}

// cold times functions that are new to the plugin cache and to Go's own, by
// putting a comment of its own in each. The standard library is compiled already.
func (b *bench) cold(ctx context.Context, w workload) (result, error) {
	text, err := os.ReadFile(b.script(w.name + ".rdd"))
	if err != nil {
		return result{}, err
	}
	w.name += "-new"
	return b.median(func() (result, error) {
		marked := strings.ReplaceAll(string(text), "func(", fmt.Sprintf("func( /* %d */ ", time.Now().UnixNano()))
		if err := os.WriteFile(b.script(w.name+".rdd"), []byte(marked), 0o600); err != nil {
			return result{}, err
		}
		return b.shell(ctx, w, "auto")
	})
}

func (b *bench) duckDB(ctx context.Context, workloads []workload) (results, error) {
	names := namesOf(workloads, func(name string) bool {
		_, err := os.Stat(b.script(name + ".sql"))
		return err == nil
	})
	return b.python(ctx, "duckdb", "duck.py", strconv.Itoa(b.threads), names)
}

// onRDDs leaves out CSV, which Spark reads only into data frames.
func onRDDs(name string) bool { return name != "csv" }

func (b *bench) pySpark(ctx context.Context, workloads []workload) (results, error) {
	return b.python(ctx, "pyspark", "spark.py", b.master(), namesOf(workloads, onRDDs))
}

func (b *bench) python(ctx context.Context, module, script, setting string, names []string) (results, error) {
	if _, err := b.execute(ctx, "python3", "-c", "import "+module); err != nil {
		return nil, fmt.Errorf("%s is %w for the python3 on PATH", module, errMissing)
	}
	return b.selfTimed(ctx, names, "python3", slices.Concat([]string{b.script(script), setting}, names)...)
}

func (b *bench) scala(ctx context.Context, workloads []workload) (results, error) {
	if _, err := exec.LookPath("spark-shell"); err != nil {
		return nil, fmt.Errorf("spark-shell is %w on PATH", errMissing)
	}
	names := namesOf(workloads, onRDDs)
	return b.selfTimed(ctx, names, "spark-shell", "--master", b.master(), "--driver-memory", "2g", "--conf", "spark.ui.enabled=false",
		"--conf", "spark.rddbench="+strings.Join(names, ","), "-I", b.script("spark.scala"))
}

func namesOf(workloads []workload, supported func(name string) bool) (names []string) {
	for _, w := range workloads {
		if supported(w.name) {
			names = append(names, w.name)
		}
	}
	return names
}

// selfTimed runs a program that prints "RESULT name seconds answer" for each workload.
func (b *bench) selfTimed(ctx context.Context, names []string, program string, args ...string) (results, error) {
	all := results{}
	if len(names) == 0 {
		return all, nil
	}
	output, err := b.execute(ctx, program, args...)
	if err != nil {
		return nil, err
	}
	for line := range strings.Lines(output.answer) {
		_, line, _ = strings.Cut(line, "RESULT ")
		if fields := strings.Fields(line); len(fields) > 2 {
			if seconds, err := strconv.ParseFloat(fields[1], 64); err == nil {
				all[fields[0]] = result{seconds: seconds, answer: strings.Join(fields[2:], " ")}
			}
		}
	}
	if len(all) != len(names) {
		return nil, fmt.Errorf("%s finished %d of %d workloads:\n%s", program, len(all), len(names), output.answer)
	}
	return all, nil
}
