//go:build !unix

package editor

import "errors"

const hasRawMode = false

func makeRaw() (func() error, error) { return nil, errors.ErrUnsupported }
func readRaw([]byte) (int, error)    { return 0, errors.ErrUnsupported }
func stopProcess() error             { return errors.ErrUnsupported }
