package store

import (
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/rddsh/rddsh/internal/column"
)

func TestAFullDiskIsExplained(t *testing.T) {
	full, err := os.OpenFile("/dev/full", os.O_WRONLY, 0)
	if err != nil {
		t.Skip("needs /dev/full")
	}
	s := New(1 << 20)
	defer func() { _ = errors.Join(s.Close(), full.Close()) }()
	spool := s.NewDiskSpool()
	spool.file = full
	err = spool.Write(0, column.Batch{column.From([]int{1})})
	if !errors.Is(err, ErrDiskFull) || !strings.Contains(err.Error(), "TMPDIR") {
		t.Errorf("got %v", err)
	}
}

func TestADamagedSpillIsNeverRead(t *testing.T) {
	s := New(1 << 20)
	defer func() { _ = s.Close() }()
	spool, records := s.NewDiskSpool(), column.Batch{column.From([]int{1, 2})}
	if err := errors.Join(spool.Write(0, records), spool.Seal(), os.WriteFile(spool.path, make([]byte, spool.Bytes), 0o600)); err != nil {
		t.Fatal(err)
	}
	err := spool.Read(spool.Pieces, records.Empty(), func(column.Batch) error { return errors.New("it was read") })
	if !spool.Lost(err) || spool.Intact() {
		t.Errorf("got %v", err)
	}
}
