package spark

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"time"

	"github.com/rddsh/rddsh/internal/column"
	"github.com/rddsh/rddsh/internal/engine"
)

// A Worker computes partitions for the Spark executor that started it.
type Worker struct {
	exchange exchange
	engine   *engine.Engine
	floats   map[int]bool
	adders   map[int]*engine.Accumulator
	// environment is what the executor gave it, which overrules the driver's.
	environment []string

	// The step that it last ran.
	plan  plan
	stage engine.Submission
	err   error // why that cannot run
}

type (
	intAdder   struct{ sum *engine.Accumulator }
	floatAdder struct{ sum *engine.Accumulator }
)

func (a intAdder) Add(n int)       { a.sum.Add(engine.Sum{Int: n}) }
func (a floatAdder) Add(x float64) { a.sum.Add(engine.Sum{Float: x}) }

// NewWorker returns a worker that is ready to Serve.
func NewWorker() *Worker {
	return &Worker{floats: map[int]bool{}, adders: map[int]*engine.Accumulator{}, environment: os.Environ()}
}

// Accumulator returns what stands for one of the driver's accumulators.
func (w *Worker) Accumulator(id int) any {
	if w.adders[id] == nil {
		w.adders[id] = &engine.Accumulator{ID: id}
	}
	if w.floats[id] {
		return floatAdder{w.adders[id]}
	}
	return intAdder{w.adders[id]}
}

// Serve talks to the executor over standard input and output, which it takes
// away from the user's functions. It returns when the executor has gone, even in
// the middle of a task, and the process must then end.
func (w *Worker) Serve(ctx context.Context, importer Importer) error {
	requests, gone := make(chan message), make(chan struct{})
	w.exchange = exchange{in: requests, out: bufio.NewWriterSize(os.Stdout, 64<<10)}
	if _, err := os.Stdout.Write([]byte{greeting}); err != nil {
		return err
	}
	go func(r *bufio.Reader) {
		defer close(gone)
		for m, err := readMessage(r); err == nil; m, err = readMessage(r) {
			requests <- m
		}
	}(bufio.NewReaderSize(os.Stdin, 64<<10))
	defer func(stderr *os.File) { os.Stderr = stderr }(os.Stderr)
	stdout, stderr, err := takeStandardFiles()
	if err != nil {
		return err
	}
	defer func() {
		if w.engine != nil {
			_ = w.engine.Close()
		}
	}()
	for {
		var begin message
		select {
		case begin = <-requests:
		case <-gone:
			return nil
		}
		if begin.kind != beginTask || len(begin.numbers) != 2 {
			return errors.New("spark-worker is for Spark's executors to run")
		}
		start := time.Now()
		if len(begin.blobs) == 2 {
			w.err = w.load(importer, begin.blobs[0], string(begin.blobs[1]))
		}
		ended := make(chan report, 1)
		go w.compute(ctx, int(begin.numbers[0]), int(begin.numbers[1]), ended)
		select {
		case r := <-ended:
			r.Duration, r.Stdout, r.Stderr = time.Since(start), drain(stdout), drain(stderr)
			if w.plan.Kind == engine.SampleStage && r.Failure == nil {
				// The map task will compute the partition again, and that is the run that counts.
				r.Outcome.Added, r.Outcome.SkippedRecords, r.Stdout, r.Stderr = nil, 0, nil, nil
			}
			if err := w.end(r); err != nil {
				return err
			}
		case <-gone:
			return nil
		case <-ctx.Done():
			return nil
		}
	}
}

func (w *Worker) load(importer Importer, data []byte, dir string) (err error) {
	w.plan = plan{}
	if err := decode(data, &w.plan); err != nil {
		return err
	}
	if w.engine == nil {
		w.engine = engine.New(engine.Config{Memory: w.plan.Memory})
	}
	if err := w.plan.ObjectStore.Adopt(w.environment); err != nil {
		return err
	}
	for _, id := range w.plan.FloatAdders {
		w.floats[id] = true
	}
	w.stage, err = w.plan.rebuild(importer, &w.exchange, dir)
	return err
}

// compute runs a task on a goroutine of its own, since a user's function may end that.
func (w *Worker) compute(ctx context.Context, partition, limit int, ended chan<- report) {
	r := report{Partition: partition, Filled: w.plan.Fills}
	err := errors.New("a function ended its goroutine")
	defer func() {
		if err != nil {
			r.Failure = newFailure(err)
		}
		ended <- r
	}()
	if w.err != nil {
		err = engine.Permanent(w.err)
		return
	}
	stage, out := w.stage, &output{exchange: &w.exchange, partition: partition, sizes: map[int]int64{}}
	if w.plan.Fills == 0 {
		stage.Limit = limit
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	w.exchange.peeked = map[[2]int]*stream{}
	write, file := out.write, engine.CheckpointPart{}
	if stage.Kind == engine.CheckpointStage {
		write = func(_ int, b column.Batch) error {
			data, err := file.Add(stage.Node, b)
			if err != nil {
				return err
			}
			return out.send(0, data)
		}
	}
	r.Outcome, err = w.engine.RunTask(ctx, stage, partition, write)
	if r.Outcome.File = file; err == nil && stage.Kind == engine.MapStage {
		r.Shuffle = stage.Dep.Shuffle.ID
		r.Outcome.ShuffleBytes, err = out.sendSizes()
	}
}

func (w *Worker) end(r report) error {
	data, err := encode(r)
	if err != nil {
		return err
	}
	m := &message{endTask, []int64{0}, [][]byte{data}}
	if r.Failure != nil {
		m.numbers[0] = 1
	}
	return m.write(w.exchange.out)
}

// maxPrinted is the most of a partition's output that is sent to the cell.
const maxPrinted = 256 << 10

// takeStandardFiles points os.Stdout and os.Stderr at temporary files, and os.Stdin at nothing.
func takeStandardFiles() (stdout, stderr *os.File, err error) {
	for _, standard := range []**os.File{&os.Stdout, &os.Stderr, &os.Stdin} {
		if *standard, err = os.CreateTemp("", "rddsh-worker-"); err != nil {
			return nil, nil, err
		}
		_ = os.Remove((*standard).Name())
	}
	log.SetOutput(os.Stderr)
	return os.Stdout, os.Stderr, nil
}

// drain empties f, and returns what had been written to it.
func drain(f *os.File) []byte {
	size, _ := f.Seek(0, io.SeekCurrent)
	if size == 0 {
		return nil
	}
	text := make([]byte, min(size, maxPrinted))
	_, _ = f.ReadAt(text, 0)
	if size > maxPrinted {
		text = fmt.Appendf(text, "\n[%s more of this partition's output was left on the executor and dropped]\n", engine.Size(size-maxPrinted))
	}
	_, _ = f.Seek(0, io.SeekStart)
	_ = f.Truncate(0)
	return text
}
