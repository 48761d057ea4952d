package editor

import (
	"os"
	"strings"
	"unicode"

	prompt "github.com/c-bata/go-prompt"
	"golang.org/x/term"
)

// prefixColor is used for nothing else, so it tells the screen that a redraw starts.
const prefixColor = prompt.DarkGreen

// Width returns the columns of a terminal, or 80 if it does not say.
func Width(terminal *os.File) int {
	if width, _, err := term.GetSize(int(terminal.Fd())); err == nil && width > 0 {
		return width
	}
	return 80
}

// FreshLine returns what takes the cursor to the start of an empty line, and
// keeps anything printed without a newline: the spaces wrap only if there is some.
func FreshLine(width int) string { return strings.Repeat(" ", width) + "\r" }

// A screen is go-prompt's writer, corrected.
type screen struct {
	prompt.ConsoleWriter
	color bool
}

func (s *screen) SetColor(text, ground prompt.Color, bold bool) {
	if text == prefixColor {
		s.WriteRawStr("\r") // go-prompt miscounts when a wide character wraps
	}
	if s.color {
		s.ConsoleWriter.SetColor(text, ground, bold)
	}
}

func (s *screen) WriteStr(text string) {
	if !strings.HasSuffix(text, "\n") { // the editor echoes finished lines itself
		s.ConsoleWriter.WriteStr(strings.Map(visible, text))
	}
}

// ClearTitle leaves the user's window title alone.
func (*screen) ClearTitle() {}

// Control characters would corrupt go-prompt's redraws. While a line is edited,
// the 32 code points that Unicode reserves for a program's own use stand for them.
const standIns = 0xFDD0

func fold(text string) string {
	return strings.Map(func(r rune) rune {
		if r < ' ' {
			return standIns + r
		}
		return r
	}, text)
}

func unfold(text string) string { return strings.Map(unfoldRune, text) }

func unfoldRune(r rune) rune {
	if r >= standIns && r < standIns+' ' {
		return r - standIns
	}
	return r
}

// visible returns what to draw for r, as wide as go-prompt takes r to be.
func visible(r rune) rune {
	switch original := unfoldRune(r); {
	case original == '\n':
		return '↵'
	case original == '\t':
		return ' '
	case original != r:
		return '?'
	case unicode.IsControl(r):
		return -1
	}
	return r
}
