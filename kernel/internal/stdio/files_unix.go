//go:build unix

package stdio

import (
	"os"

	"golang.org/x/sys/unix"
)

// Detach returns the process's standard input and output under descriptors
// that neither user code nor the programs it starts will use.
func Detach() (in, out *os.File, err error) {
	if in, err = duplicate(os.Stdin); err != nil {
		return nil, nil, err
	}
	if out, err = duplicate(os.Stdout); err != nil {
		return nil, nil, err
	}
	null, err := os.Open(os.DevNull)
	if err != nil {
		return nil, nil, err
	}
	defer null.Close() //nolint:errcheck // never written
	return in, out, unix.Dup2(int(null.Fd()), unix.Stdin)
}

func duplicate(file *os.File) (*os.File, error) {
	fd, err := unix.FcntlInt(file.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fd), file.Name()), nil
}

// redirectStdout also catches what is written to /dev/stdout.
func redirectStdout(pipe *os.File) error { return unix.Dup2(int(pipe.Fd()), unix.Stdout) }

func hasData(fd uintptr) bool {
	ready, err := unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}, 0)
	return err != nil || ready > 0
}
