package child

import (
	"bytes"
	"strings"
)

// A crashReport reads a kernel's real standard error, and keeps the line that
// says why it ended. The stack dump after that line is of no use to a user.
type crashReport struct {
	line  []byte
	found string
}

func (c *crashReport) Write(p []byte) (int, error) {
	const longestLine = 500
	for part := range bytes.Lines(p) {
		c.line = append(c.line, part[:min(len(part), longestLine-len(c.line))]...)
		if !bytes.HasSuffix(part, []byte("\n")) {
			break
		}
		for _, prefix := range []string{"fatal error: ", "panic: ", "rddsh: "} {
			if c.found == "" && bytes.HasPrefix(c.line, []byte(prefix)) {
				c.found = string(c.line)
			}
		}
		c.line = c.line[:0]
	}
	return len(p), nil
}

func (c *crashReport) cause() string { return strings.TrimSpace(c.found) }
