package zeromq

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"net"

	"github.com/rddsh/rddsh/kernel/internal/wire"
)

var errTooLarge = fmt.Errorf("its message is larger than the limit of %d MiB", wire.MaxSize>>20)

// The layout of ZMTP 3: a greeting, then frames of flags, a length and a body.
const (
	greetingSize = 64
	flagMore     = 1
	flagLong     = 2
	shortHeader  = 2
	longHeader   = 9
)

// A limitedConn fails before it hands on the header of a frame that makes its
// message too large, since zmq4 allocates whatever a header announces.
type limitedConn struct {
	net.Conn
	reader      *bufio.Reader
	checked     uint64 // bytes that may be read before the next header
	messageSize uint64
}

func limitFrames(conn net.Conn) net.Conn {
	return &limitedConn{Conn: conn, reader: bufio.NewReader(conn), checked: greetingSize}
}

func (c *limitedConn) Read(p []byte) (int, error) {
	if c.checked == 0 {
		if err := c.checkFrame(); err != nil {
			return 0, err
		}
	}
	n, err := c.reader.Read(p[:min(uint64(len(p)), c.checked)])
	c.checked -= uint64(n)
	return n, err
}

func (c *limitedConn) checkFrame() error {
	header, err := c.reader.Peek(shortHeader)
	if err != nil {
		return err
	}
	size := uint64(header[1])
	if header[0]&flagLong != 0 {
		if header, err = c.reader.Peek(longHeader); err != nil {
			return err
		}
		size = binary.BigEndian.Uint64(header[1:])
	}
	if size > wire.MaxSize || c.messageSize+size > wire.MaxSize {
		return errTooLarge
	}
	c.checked = uint64(len(header)) + size
	c.messageSize += c.checked
	if header[0]&flagMore == 0 {
		c.messageSize = 0
	}
	return nil
}
