//go:build !unix

package compile

import "os/exec"

// cancelWithChildren has nothing to do where there are no plugins to build.
func cancelWithChildren(*exec.Cmd) {}
