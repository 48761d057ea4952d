// Package jsonfile reads JSON Lines or one array of objects, and writes JSON Lines.
package jsonfile

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"

	"github.com/rddsh/rddsh/internal/files/record"
	"github.com/rddsh/rddsh/internal/files/scan"
	"github.com/rddsh/rddsh/internal/files/text"
)

// Read adds the records of a split to a batch of structs or of map[string]any.
func Read(task *scan.Task, split scan.Split, batch *scan.Batch) error {
	t := batch.Records.Type().Elem()
	var fields []record.Field
	if t.Kind() == reflect.Struct {
		fields = record.Fields(t, "json")
	}
	seen := make([]bool, len(fields))
	decode := validated((&decoders{dateLayout: task.DateLayout, made: map[reflect.Type]*Decoder{}, seen: seen}).of(t))
	read := 0
	err := each(task, split, func(value string) error {
		err := decode(value, batch.Slot())
		if err == nil && strings.TrimSpace(value) == "null" {
			err = fmt.Errorf("the record is null, not an object")
		}
		if err != nil {
			return task.Bad(err)
		}
		read++
		return batch.Keep()
	})
	if err == nil && read > 0 && split.Start == 0 && !readsJSON(t) {
		for i, f := range fields {
			if !seen[i] && f.Type.Kind() != reflect.Pointer {
				task.Warn(fmt.Sprintf("%s: no key in the first records matches field %s, so it is left zero; name its key in a tag, as in `json:\"name\"`, or make it a pointer", split.File.Name, f.GoName))
			}
		}
	}
	return err
}

// each calls use with the text of each record in a split.
func each(task *scan.Task, split scan.Split, use func(value string) error) error {
	return text.With(task, split.File, func(f *text.File) error {
		lines, err := isLines(f)
		switch {
		case err != nil:
			return err
		case lines:
			return eachLine(f, task, split, use)
		case split.Start > 0:
			return nil // its records cannot be found from the middle, so the first split has all
		}
		r, err := f.Stream()
		if err != nil {
			return err
		}
		s := &stream{file: f, r: bufio.NewReaderSize(r, 64<<10), line: 1}
		task.Where = func() scan.Place { return scan.Place{File: f.Name, Line: s.recordLine} }
		return s.each(use)
	})
}

// isLines tells JSON Lines from an array, and from objects printed over several lines.
func isLines(f *text.File) (bool, error) {
	r, err := f.Peek()
	if err != nil {
		return false, err
	}
	head := make([]byte, 4<<10)
	n, err := io.ReadFull(r, head)
	if err != nil && err != io.EOF && err != io.ErrUnexpectedEOF {
		return false, f.Unreadable(err)
	}
	first, rest := text.CutLine(string(bytes.TrimSpace(head[:n])))
	first = strings.TrimSpace(first)
	goesOn := strings.HasPrefix(first, "{") && strings.ContainsAny(first[len(first)-1:], ",[{") && strings.IndexAny(rest, " \t\"") == 0
	return !strings.HasPrefix(first, "[") && first != "{" && !goesOn, nil
}

func eachLine(f *text.File, task *scan.Task, split scan.Split, use func(string) error) error {
	start, end, err := f.Bounds(split)
	if err != nil {
		return err
	}
	blocks := f.Blocks(start, end)
	unread := 0
	task.Where = func() scan.Place { return blocks.Place(unread) }
	for {
		block, err := blocks.Next()
		if block == "" {
			return err
		}
		for block != "" {
			var line string
			unread = len(block)
			if line, block = text.CutLine(block); strings.TrimSpace(line) == "" {
				continue
			}
			if err := use(line); err != nil {
				return err
			}
		}
	}
}

// A stream cuts out values by their brackets, holding one at a time.
type stream struct {
	file             *text.File
	r                *bufio.Reader
	line, recordLine int64
	previous         byte
	value            []byte
}

func (s *stream) each(use func(string) error) error {
	for {
		c, err := s.peek()
		if err == io.EOF {
			return nil
		}
		if err == nil && c == '[' {
			s.skip()
			err = s.array(use)
		} else if err == nil {
			err = s.next(use)
		}
		if err == io.EOF {
			return fmt.Errorf("%s:%d: the file ends before its JSON does; is it cut short?", s.file.Name, s.line)
		}
		if err != nil {
			return err
		}
	}
}

func (s *stream) array(use func(string) error) error {
	for {
		c, err := s.peek()
		if err == nil && c == ']' {
			s.skip()
			return nil
		}
		if err == nil {
			err = s.next(use)
		}
		if err == nil {
			c, err = s.peek()
		}
		switch {
		case err != nil:
			return err
		case c == ',':
			s.skip()
		case c != ']':
			return fmt.Errorf("%s:%d: found %q where the array needs a comma or its closing bracket", s.file.Name, s.line, c)
		}
	}
}

func (s *stream) look() (byte, error) {
	b, err := s.r.Peek(1)
	if err == nil {
		return b[0], nil
	}
	if err != io.EOF {
		err = s.file.Unreadable(err)
	}
	return 0, err
}

// skip passes a byte that has been looked at.
func (s *stream) skip() {
	c, _ := s.r.ReadByte()
	if c == '\r' || c == '\n' && s.previous != '\r' {
		s.line++
	}
	s.previous = c
}

// peek passes white space, and looks at the byte after it.
func (s *stream) peek() (byte, error) {
	for {
		c, err := s.look()
		if err != nil || c > ' ' {
			return c, err
		}
		s.skip()
	}
}

func (s *stream) next(use func(string) error) error {
	s.value, s.recordLine = s.value[:0], s.line
	depth, quoted, escaped := 0, false, false
	for done := false; !done; {
		c, err := s.look()
		if err != nil {
			return err
		}
		if depth == 0 && !quoted && (c <= ' ' || slices.Contains([]byte(",]}"), c)) {
			if len(s.value) == 0 {
				return fmt.Errorf("%s:%d: found %q where a record should start", s.file.Name, s.line, c)
			}
			break
		}
		s.skip()
		if s.value = append(s.value, c); len(s.value) > text.MaxLine {
			return fmt.Errorf("%s:%d: the record is longer than the limit of %d MiB", s.file.Name, s.recordLine, text.MaxLine>>20)
		}
		switch {
		case escaped:
			escaped = false
		case quoted:
			quoted, escaped = c != '"', c == '\\'
		case c == '"':
			quoted = true
		case c == '{' || c == '[':
			depth++
		case c == '}' || c == ']':
			depth--
			done = depth == 0
		}
	}
	value := string(s.value)
	s.file.CheckText(value)
	return use(value)
}
