package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"
)

// untilTerminated returns a context that ends when the process is told to go,
// or when nobody reads its output any more. Its cause is then the exit status.
// Catching these signals is what lets a session remove its temporary files.
func untilTerminated() (ctx context.Context, stop func()) {
	ctx, cancel := context.WithCancelCause(context.Background())
	signals := make(chan os.Signal, 4)
	signal.Notify(signals, syscall.SIGTERM, syscall.SIGPIPE)
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signal.Notify(signals, syscall.SIGHUP)
	}
	go func() {
		for received := range signals {
			// A write to any closed pipe or socket raises SIGPIPE.
			if received != syscall.SIGPIPE || outputIsClosed() {
				cancel(status(128 + received.(syscall.Signal)))
			}
		}
	}()
	return ctx, func() {
		signal.Stop(signals)
		close(signals)
	}
}
