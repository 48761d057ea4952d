package stdio

import (
	"os"

	"golang.org/x/sys/windows"
)

// Detach returns the process's standard input and output. On Windows user code
// reaches them only through the variables that Start and Repair replace.
func Detach() (in, out *os.File, err error) { return os.Stdin, os.Stdout, nil }

func duplicate(file *os.File) (*os.File, error) {
	var handle windows.Handle
	self := windows.CurrentProcess()
	err := windows.DuplicateHandle(self, windows.Handle(file.Fd()), self, &handle, 0, false, windows.DUPLICATE_SAME_ACCESS)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(handle), file.Name()), nil
}

func redirectStdout(pipe *os.File) error {
	return windows.SetStdHandle(windows.STD_OUTPUT_HANDLE, windows.Handle(pipe.Fd()))
}

// hasData is false: peeking into a pipe waits for any read in progress, and a
// read is in progress only while the pipe is empty.
func hasData(uintptr) bool { return false }
