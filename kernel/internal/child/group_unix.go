//go:build unix

package child

import (
	"context"
	"os"
	"syscall"
	"time"
)

// ownGroup keeps Ctrl-C in the server's terminal from the kernel, and puts the
// programs that the kernel starts where killGroup finds them.
func ownGroup() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }

func killGroup(leader *os.Process) { _ = syscall.Kill(-leader.Pid, syscall.SIGKILL) }

// AdoptDescendants is called by a kernel as it starts. It calls end last of all
// if its server may be gone, so that no program it started outlives it.
func AdoptDescendants() (end func(), err error) {
	return func() {
		if syscall.Getpgrp() == os.Getpid() {
			_ = syscall.Kill(0, syscall.SIGKILL)
		}
	}, nil
}

// AwaitOrphaned returns true when the Jupyter that started this process has
// ended, or false when ctx does.
func AwaitOrphaned(ctx context.Context, _ int) bool {
	for parent := os.Getppid(); os.Getppid() == parent; {
		select {
		case <-ctx.Done():
			return false
		case <-time.After(time.Second):
		}
	}
	return true
}
