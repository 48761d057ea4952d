package files

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/rddsh/rddsh/internal/files/csvfile"
	"github.com/rddsh/rddsh/internal/files/jsonfile"
	"github.com/rddsh/rddsh/internal/files/parquetfile"
	"github.com/rddsh/rddsh/internal/files/record"
	"github.com/rddsh/rddsh/internal/files/scan"
	"github.com/rddsh/rddsh/internal/files/storage"
	"github.com/rddsh/rddsh/internal/files/text"
)

// Schema looks at up to sampleRecords records, in up to sampleFiles files.
const (
	sampleRecords = 20_000
	sampleFiles   = 100
)

// Schema returns the declaration of a struct that fits the source's first records.
func (s *Source) Schema(ctx context.Context, warn func(string)) (string, error) {
	listed, err := s.List(ctx)
	if err != nil {
		return "", err
	}
	task := scan.Aside(ctx, s.Options)
	task.Warn, task.FirstBadText = warn, func() bool { return !s.warnedOfText.Swap(true) }
	listed = slices.DeleteFunc(listed, func(f storage.File) bool { return f.Size == 0 })
	listed = listed[:min(len(listed), sampleFiles)]
	var fields []record.Proposal
	format := CSV
	if len(listed) > 0 {
		if format, err = formatOf(task, listed[0]); err != nil {
			return "", err
		}
	}
	switch format {
	case Parquet:
		fields, err = parquetfile.Propose(task, listed)
	case JSON:
		fields, err = jsonfile.Propose(task, listed, sampleRecords)
	default:
		fields, err = csvfile.Propose(task, listed, sampleRecords)
	}
	if err != nil {
		return "", err
	}
	if len(fields) == 0 {
		return "", fmt.Errorf("%s has no columns to make a struct of", s.Path)
	}
	return record.Declare("Record", record.Struct(fields, string(format)))
}

// formatOf goes by a file's extension or, if that says nothing, by its first bytes.
func formatOf(task *scan.Task, file storage.File) (format Format, err error) {
	switch text.Extension(file.Path) {
	case ".csv", ".tsv", ".tab":
		return CSV, nil
	case ".json", ".jsonl", ".ndjson":
		return JSON, nil
	case ".parquet":
		return Parquet, nil
	}
	err = text.With(task, file, func(f *text.File) error {
		r, err := f.Peek()
		if err != nil {
			return err
		}
		head, err := io.ReadAll(io.LimitReader(r, 512))
		switch start := strings.TrimSpace(string(head)); {
		case strings.HasPrefix(start, "PAR1\x15"):
			format = Parquet
		case strings.HasPrefix(start, "{") || strings.HasPrefix(start, "["):
			format = JSON
		default:
			format = CSV
		}
		return err
	})
	return format, err
}
