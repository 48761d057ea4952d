package decl

import (
	"strings"
	"sync"
)

// Sources holds the text of a session's cells and files, for error messages.
// The zero value is ready to use, from any goroutine.
type Sources struct {
	files sync.Map // name to []string
}

// Add records a cell's or file's text, and returns the name that positions in
// it will carry.
func (s *Sources) Add(name, text string) string {
	name = directiveName(name)
	s.files.Store(name, strings.Split(text, "\n"))
	return name
}

// Has reports whether file is one of the user's cells or files.
func (s *Sources) Has(file string) bool {
	_, ok := s.files.Load(file)
	return ok
}

// Line returns a line's text, or "" if it is not known.
func (s *Sources) Line(file string, line int) string {
	stored, _ := s.files.Load(file)
	lines, _ := stored.([]string)
	if line < 1 || line > len(lines) {
		return ""
	}
	return strings.TrimSuffix(lines[line-1], "\r")
}
