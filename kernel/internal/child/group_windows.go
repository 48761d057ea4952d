package child

import (
	"context"
	"os"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// ownGroup keeps Ctrl-C in the server's console from the kernel.
func ownGroup() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP}
}

// killGroup kills the kernel, whose job object takes the rest with it.
func killGroup(leader *os.Process) { _ = leader.Kill() }

// AdoptDescendants is called by a kernel as it starts. The programs that it
// starts then end when it does, so end has nothing left to do.
func AdoptDescendants() (end func(), err error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, err
	}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	if _, err := windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits))); err != nil {
		return nil, err
	}
	return func() {}, windows.AssignProcessToJobObject(job, windows.CurrentProcess())
}

// AwaitOrphaned returns true when the Jupyter that started this process has
// ended, or false when ctx does. On Windows, Jupyter passes a handle to itself.
func AwaitOrphaned(ctx context.Context, parent int) bool {
	for ctx.Err() == nil {
		event, err := windows.WaitForSingleObject(windows.Handle(parent), 1000)
		if err != nil || event == windows.WAIT_OBJECT_0 {
			return err == nil
		}
	}
	return false
}
