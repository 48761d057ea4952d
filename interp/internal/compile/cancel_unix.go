//go:build unix

package compile

import (
	"os/exec"
	"syscall"
)

// cancelWithChildren makes cancelling go stop the compilers that it started too.
func cancelWithChildren(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
