package files

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"reflect"

	"github.com/rddsh/rddsh/internal/column"
	"github.com/rddsh/rddsh/internal/engine"
	"github.com/rddsh/rddsh/internal/files/csvfile"
	"github.com/rddsh/rddsh/internal/files/jsonfile"
	"github.com/rddsh/rddsh/internal/files/parquetfile"
	"github.com/rddsh/rddsh/internal/files/scan"
	"github.com/rddsh/rddsh/internal/files/storage"
	"github.com/rddsh/rddsh/internal/files/text"
)

// A Sink is the Op that saves its parent. Each partition writes a part file,
// and yields one int: how many cells it escaped.
type Sink struct {
	Format      Format
	Staging     string
	Names       []string // of the parent's columns
	Compression string
	SingleFile  bool
	RawCSV      bool
	scan.Options
}

// A recordWriter writes one file.
type recordWriter interface {
	Write(batch []reflect.Value) error
	Close() error
}

// Partitions gives a part for each of the parent's, and one even if it has none.
func (s *Sink) Partitions(l engine.Listing) ([]engine.Partition, error) {
	count := l.Parents[0]
	if s.SingleFile || count == 0 {
		all := make([]int, count)
		for i := range all {
			all[i] = i
		}
		return []engine.Partition{{Detail: all}}, nil
	}
	return engine.Plain(count), nil
}

// Sources lists the parent's partitions that go into a part.
func (s *Sink) Sources(p engine.Partition, _ int) []int {
	if all, ok := p.Detail.([]int); ok {
		return all
	}
	return []int{p.Index}
}

func (s *Sink) partName(i int) string {
	name := fmt.Sprintf("part-%05d", i)
	if s.Format != Text {
		name += "." + string(s.Format)
	}
	if s.Format != Parquet {
		name += map[string]string{"gzip": ".gz", "zstd": ".zst"}[s.Compression]
	}
	return name
}

func (s *Sink) newWriter(out io.Writer, types []reflect.Type) (recordWriter, error) {
	switch s.Format {
	case CSV:
		return csvfile.NewWriter(out, types, s.Names, s.Options, s.RawCSV)
	case JSON:
		return jsonfile.NewWriter(out, types, s.Names)
	case Parquet:
		return parquetfile.NewWriter(out, types, s.Names, s.Compression)
	}
	return newLineWriter(out, types), nil
}

// Compute writes one part.
func (s *Sink) Compute(p engine.Part, yield engine.Yield) error {
	escaped := 0
	err := storage.Write(p.Context, s.Staging, s.partName(p.Index), func(file io.Writer) error {
		buffered, compression := bufio.NewWriterSize(file, 64<<10), s.Compression
		if s.Format == Parquet {
			compression = "" // it compresses its own pages
		}
		out, err := text.Compress(compression, buffered)
		if err != nil {
			return err
		}
		w, err := s.newWriter(out, p.Plan.Deps[0].Parent.Types)
		if err != nil {
			return err
		}
		err = p.Whole(0)(func(b column.Batch) error {
			slices := make([]reflect.Value, len(b))
			for i, c := range b {
				slices[i] = c.Slice()
			}
			return engine.Permanent(w.Write(slices))
		})
		if err != nil {
			return err
		}
		err = cmp.Or(w.Close(), out.Close(), buffered.Flush())
		if csv, ok := w.(*csvfile.Writer); ok {
			escaped = csv.Escaped
		}
		return engine.Permanent(err)
	})
	if err != nil {
		return err
	}
	return yield(column.Batch{column.From([]int{escaped})})
}

// Save writes parent to a target. Run runs the job, with the sink as its last
// step, and returns what the partitions yielded or panics.
func (s *Sink) Save(ctx context.Context, parent *engine.Node, target storage.Target, run func() []int) (escaped int, err error) {
	if err := s.settleCompression(target); err != nil {
		return 0, err
	}
	if _, err := s.newWriter(io.Discard, parent.Types); err != nil {
		return 0, err
	}
	target.Inputs = func() []storage.File { return inputs(ctx, parent) }
	output, err := storage.Begin(ctx, target)
	if err != nil {
		return 0, err
	}
	defer func() {
		if leftover := output.Discard(ctx); err == nil {
			err = leftover
		}
	}()
	s.Staging = output.Staging
	for _, n := range run() {
		escaped += n
	}
	return escaped, output.Commit(ctx, s.partName(0))
}

// settleCompression makes a single file's content agree with its name, by which it will be read.
func (s *Sink) settleCompression(target storage.Target) error {
	if s.Format == Parquet {
		return nil
	}
	if named := text.Compression(target.Name); target.SingleFile {
		if s.Compression = cmp.Or(s.Compression, named, "none"); s.Compression != cmp.Or(named, "none") {
			return fmt.Errorf(`%s would not read back with compression %q: files are read by their ending, .gz for "gzip" and .zst for "zstd"`, target.Name, s.Compression)
		}
	}
	switch s.Compression {
	case "", "none", "gzip", "zstd":
		return nil
	}
	return fmt.Errorf(`a save is compressed with "gzip", "zstd" or "none", not %q`, s.Compression)
}

// inputs lists the files that a node's lineage reads.
func inputs(ctx context.Context, node *engine.Node) []storage.File {
	var files []storage.File
	for _, n := range engine.Walk(node, nil) {
		source, ok := n.Plan().Op.(*Source)
		if !ok {
			continue
		}
		if n.Listed() == nil {
			listed, _ := source.List(ctx) // the job will fail, and say why
			files = append(files, listed...)
		}
		for _, p := range n.Listed() {
			for _, split := range p.Detail.([]scan.Split) {
				files = append(files, split.File)
			}
		}
	}
	return files
}
