//go:build unix

package editor

import (
	"errors"
	"os"
	"os/signal"
	"time"

	"github.com/pkg/term/termios"
	"golang.org/x/sys/unix"
)

const hasRawMode = true

// makeRaw has standard input deliver each key at once, and never wait for one.
// Output is left as it is, for goroutines that print while the user types.
func makeRaw() (restore func() error, err error) {
	stdin := uintptr(unix.Stdin)
	saved, err := termios.Tcgetattr(stdin)
	if err != nil {
		return nil, err
	}
	raw := *saved
	raw.Iflag &^= unix.ICRNL | unix.INLCR | unix.IGNCR | unix.ISTRIP | unix.IXON
	raw.Lflag &^= unix.ECHO | unix.ECHONL | unix.ICANON | unix.IEXTEN | unix.ISIG
	raw.Cc[unix.VMIN], raw.Cc[unix.VTIME] = 0, 0
	restore = func() error { return termios.Tcsetattr(stdin, termios.TCSANOW, saved) }
	return restore, termios.Tcsetattr(stdin, termios.TCSANOW, &raw)
}

func readRaw(buffer []byte) (int, error) {
	n, err := unix.Read(unix.Stdin, buffer)
	if n == 0 || errors.Is(err, unix.EINTR) || errors.Is(err, unix.EAGAIN) {
		// A terminal that has hung up reads as one with no key waiting.
		_, err = termios.Tcgetattr(uintptr(unix.Stdin))
	}
	return n, err
}

// stopProcess does what Ctrl-Z does, and returns when the process goes on.
func stopProcess() error {
	resumed := make(chan os.Signal, 1)
	signal.Notify(resumed, unix.SIGCONT)
	defer signal.Stop(resumed)
	err := unix.Kill(0, unix.SIGTSTP)
	select {
	case <-resumed:
	case <-time.After(200 * time.Millisecond): // with no job control, nothing stops
	}
	return err
}
