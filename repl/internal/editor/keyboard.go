package editor

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"math"
	"os"
	"strings"
	"time"
	"unicode/utf8"

	prompt "github.com/c-bata/go-prompt"
)

// An event is why the editing of a line ended.
type event struct {
	kind eventKind
	text string // what was pasted
}

type eventKind int

const (
	finished eventKind = iota // Ctrl-D on an empty line, which go-prompt handles itself
	entered
	pasted // text with a newline in it
	cancelled
	resized
	suspended
	closed
)

const (
	escape     = "\x1b"
	pasteStart = "\x1b[200~"
	pasteEnd   = "\x1b[201~"
	pastesOn   = "\x1b[?2004h"
	pastesOff  = "\x1b[?2004l"
	ctrlLeft   = "\x1b[1;5D"
	ctrlRight  = "\x1b[1;5C"

	leastWidth = 8               // go-prompt refuses to draw in fewer columns
	patience   = 1 * time.Second // for the rest of an escape sequence or a paste
)

// A keyboard is go-prompt's source of keys. go-prompt takes each Read as one
// key, so the keyboard splits what the terminal sends, and keeps what follows
// Enter for the next line.
type keyboard struct {
	ctx     context.Context
	restore func() error
	pending []byte
	arrived time.Time // when pending last grew
	width   int
	event   event
}

func (k *keyboard) open(ctx context.Context) (err error) {
	k.ctx = ctx
	if k.restore, err = makeRaw(); err != nil {
		return fmt.Errorf("cannot set up the terminal: %w", err)
	}
	fmt.Print(pastesOn)
	known := len(k.pending)
	if k.fill() == nil {
		// Linux hands over as NUL a Ctrl-D typed before the terminal became raw.
		copy(k.pending[known:], bytes.ReplaceAll(k.pending[known:], []byte{0}, []byte{4}))
	}
	return nil
}

func (k *keyboard) close() error {
	fmt.Print(pastesOff)
	return k.restore()
}

func (k *keyboard) suspend() error {
	if err := k.close(); err != nil {
		return err
	}
	if err := stopProcess(); err != nil {
		return err
	}
	return k.open(k.ctx)
}

// fill takes in all that the terminal has, without waiting.
func (k *keyboard) fill() error {
	var buffer [4096]byte
	for {
		n, err := readRaw(buffer[:])
		if n <= 0 {
			return err
		}
		k.pending, k.arrived = append(k.pending, buffer[:n]...), time.Now()
	}
}

// wholeLine takes a line that is waiting and needs no editing, as when a
// terminal pastes without saying so. Only tabs that indent count as text.
func (k *keyboard) wholeLine() (string, bool) {
	if k.fill() != nil {
		return "", false
	}
	end := len(k.pending) - len(bytes.TrimLeft(k.pending, "\t "))
	end += textLength(k.pending[end:])
	key, size := nextKey(k.pending[end:])
	if key != "\r" {
		return "", false
	}
	line := string(k.pending[:end])
	k.pending = k.pending[end+size:]
	return line, true
}

// Setup starts a line.
func (k *keyboard) Setup() error {
	k.event, k.width = event{}, Width(os.Stdout)
	return nil
}

func (*keyboard) TearDown() error { return nil }

// GetWinSize claims many rows, or go-prompt would refuse to draw a long line.
func (k *keyboard) GetWinSize() *prompt.WinSize {
	return &prompt.WinSize{Row: math.MaxUint16, Col: uint16(max(k.width, leastWidth))}
}

// Read returns one key or one run of text, or an error if there is none yet.
func (k *keyboard) Read() ([]byte, error) {
	switch {
	case k.event.kind != finished:
		return nil, io.ErrNoProgress
	case k.ctx.Err() != nil || k.fill() != nil:
		return k.end(event{kind: closed})
	case Width(os.Stdout) != k.width:
		return k.end(event{kind: resized})
	}
	key, size := nextKey(k.pending)
	if size == 0 && time.Since(k.arrived) > patience {
		k.pending = nil
	}
	k.pending = k.pending[size:]
	if text, ok := strings.CutPrefix(key, pasteStart); ok {
		text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
		if strings.Contains(text, "\n") {
			return k.end(event{pasted, text})
		}
		return []byte(fold(text)), nil
	}
	switch key {
	case "":
		return nil, io.ErrNoProgress
	case "\r":
		return k.end(event{kind: entered})
	case "\x03":
		return k.end(event{kind: cancelled})
	case "\x1a":
		return k.end(event{kind: suspended})
	}
	return []byte(key), nil
}

func (k *keyboard) end(why event) ([]byte, error) {
	k.event = why
	return []byte("\r"), nil
}

// nextKey returns the first key in input, and how many bytes it takes: 0 if it
// has not all arrived. A key with no meaning is "". A paste is one key, which
// begins with pasteStart.
func nextKey(input []byte) (key string, size int) {
	if n := textLength(input); n > 0 || len(input) == 0 || input[0] >= utf8.RuneSelf {
		return string(input[:n]), n
	}
	switch {
	case bytes.HasPrefix(input, []byte("\r\n")):
		return "\r", 2
	case input[0] == '\n':
		return "\r", 1
	case bytes.HasPrefix(input, []byte(pasteStart)):
		if end := bytes.Index(input, []byte(pasteEnd)); end >= 0 {
			return string(input[:end]), end + len(pasteEnd)
		}
		return "", 0
	case input[0] == escape[0]:
		size = sequenceLength(input)
		return knownSequence(string(input[:size])), size
	}
	return string(input[:1]), 1
}

// textLength returns the length of the whole printable characters that input starts with.
func textLength(input []byte) int {
	n := 0
	for n < len(input) && input[n] >= ' ' && input[n] != 0x7f && utf8.FullRune(input[n:]) {
		_, size := utf8.DecodeRune(input[n:])
		n += size
	}
	return n
}

// sequenceLength measures the escape sequence that input starts with, or returns 0 if it is unfinished.
func sequenceLength(input []byte) int {
	switch {
	case len(input) < 2:
		return 0
	case input[1] == '[' || input[1] == 'O':
		if end := bytes.IndexFunc(input[2:], func(r rune) bool { return r >= '@' || r < ' ' }); end >= 0 {
			return end + 3
		}
		return 0
	case input[1] == 'b' || input[1] == 'f' || input[1] == 0x7f:
		return 2
	}
	return 1
}

// knownSequence returns a sequence that go-prompt will not insert as text.
func knownSequence(sequence string) string {
	switch sequence {
	case escape + "b", escape + "[1;3D":
		return ctrlLeft
	case escape + "f", escape + "[1;3C":
		return ctrlRight
	case escape + "\x7f":
		return "\x17"
	case escape + "OH":
		return "\x01"
	case escape + "OF":
		return "\x05"
	}
	if prompt.GetKey([]byte(sequence)) == prompt.NotDefined {
		return ""
	}
	return sequence
}
