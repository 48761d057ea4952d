//go:build unix

package main

import "golang.org/x/sys/unix"

// outputIsClosed reports whether standard output has lost its reader.
func outputIsClosed() bool {
	stdout := []unix.PollFd{{Fd: 1, Events: unix.POLLOUT}}
	_, err := unix.Poll(stdout, 0)
	return err == nil && stdout[0].Revents&(unix.POLLERR|unix.POLLHUP) != 0
}
