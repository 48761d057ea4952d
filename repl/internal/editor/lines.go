package editor

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
)

// A lineReader reads cells where there is no screen to edit on.
type lineReader struct {
	isComplete func(string) bool
	input      *bufio.Reader
	reading    chan readResult // set while a read is under way
}

type readResult struct {
	line string
	err  error
}

func newLineReader(config Config) *lineReader {
	return &lineReader{isComplete: config.IsComplete, input: bufio.NewReader(os.Stdin)}
}

func (r *lineReader) ReadCell(ctx context.Context) (string, error) {
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt)
	defer signal.Stop(interrupts)
	var lines []string
	for {
		fmt.Fprint(os.Stderr, prefixAt(len(lines)))
		select {
		case <-ctx.Done():
			return "", io.EOF
		case <-interrupts:
			fmt.Fprintln(os.Stderr)
			lines = nil
		case result := <-r.read():
			r.reading = nil
			if result.line == "" && len(lines) == 0 {
				fmt.Fprintln(os.Stderr)
				return "", result.err
			}
			lines = append(lines, strings.TrimRight(result.line, "\r\n"))
			if cell := strings.Join(lines, "\n"); result.err != nil || r.isComplete(cell) {
				return cell, nil
			}
		}
	}
}

// read starts reading a line, unless one is being read. Nothing reads ahead,
// since a cell may want standard input for itself.
func (r *lineReader) read() <-chan readResult {
	if r.reading == nil {
		results := make(chan readResult, 1)
		r.reading = results
		go func() {
			line, err := r.input.ReadString('\n')
			results <- readResult{line, err}
		}()
	}
	return r.reading
}
