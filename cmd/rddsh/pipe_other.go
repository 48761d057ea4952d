//go:build !unix

package main

// outputIsClosed is never asked on a system without SIGPIPE.
func outputIsClosed() bool { return false }
