package storage

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"sync"
)

// A Spool keeps a copy of input that can be read only once, so that its
// partitions can be computed again.
type Spool struct {
	// Stdin is nil where standard input carries something other than data.
	Stdin io.Reader

	mu     sync.Mutex
	copies map[string]*spooled
}

type spooled struct {
	file *os.File
	done chan struct{}
	err  error
}

func (s *Spool) stdin(ctx context.Context) (File, error) {
	if s.Stdin == nil {
		return File{}, errors.New(`standard input carries the cells here, so it cannot be read as data; use rddsh -e or rddsh run, as in: cat x | rddsh -e 'sc.TextFile("-").Count()'`)
	}
	return s.keep(ctx, File{Name: "standard input", Path: "-"}, func(w io.Writer) error {
		_, err := io.Copy(w, s.Stdin)
		return err
	})
}

func (s *Spool) pipe(ctx context.Context, f File) (File, error) {
	if info, err := os.Stat(f.Path); err == nil && info.Mode()&fs.ModeNamedPipe == 0 && f.Path != os.DevNull {
		return File{}, fmt.Errorf("%s is a device or a socket, not a file", f.Name)
	}
	return s.keep(ctx, f, func(w io.Writer) error {
		pipe, err := os.Open(f.Path)
		if err != nil {
			return err
		}
		_, err = io.Copy(w, pipe)
		return errors.Join(err, pipe.Close())
	})
}

// keep copies in the background, so that an interrupt loses none of the input.
func (s *Spool) keep(ctx context.Context, f File, fill func(io.Writer) error) (File, error) {
	c, err := s.start(f.Path, fill)
	if err != nil {
		return File{}, err
	}
	select {
	case <-c.done:
	case <-ctx.Done():
		return File{}, context.Cause(ctx)
	}
	if c.err != nil {
		return File{}, named(f.Name, c.err)
	}
	e, err := local{}.stat(ctx, c.file.Name())
	e.Name = f.Name
	return e.File, err
}

func (s *Spool) start(path string, fill func(io.Writer) error) (*spooled, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if c := s.copies[path]; c != nil {
		return c, nil
	}
	file, err := os.CreateTemp("", "rddsh-input-")
	if err != nil {
		return nil, err
	}
	c := &spooled{file: file, done: make(chan struct{})}
	if s.copies == nil {
		s.copies = map[string]*spooled{}
	}
	s.copies[path] = c
	go func() {
		defer close(c.done)
		c.err = errors.Join(fill(file), file.Close())
	}()
	return c, nil
}

// Close removes the copies.
func (s *Spool) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	var err error
	for _, c := range s.copies {
		err = errors.Join(err, os.Remove(c.file.Name()))
	}
	s.copies = nil
	return err
}
