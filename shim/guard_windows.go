package shim

import (
	"os"
	"unsafe"

	"golang.org/x/sys/windows"
)

// guard is a job object that ends the server if the shim is terminated.
// The shim holds its only handle, which Windows closes when the shim ends.
type guard struct {
	job windows.Handle
}

// newGuard does without the job where none can be made.
func newGuard(server *os.Process) *guard {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return &guard{}
	}

	g := &guard{job: job}
	g.setLimits(windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE)
	_ = server.WithHandle(func(handle uintptr) {
		_ = windows.AssignProcessToJobObject(job, windows.Handle(handle))
	})
	return g
}

// setLimits always lets a process leave the job, as one that starts a daemon asks to.
func (g *guard) setLimits(flags uint32) {
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = flags | windows.JOB_OBJECT_LIMIT_BREAKAWAY_OK
	_, _ = windows.SetInformationJobObject(g.job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
}

// forward does nothing, since a console event reaches every process of the console.
func (*guard) forward(os.Signal) {}

// sawInterrupt is false, since Windows has no signals to a group. Ctrl-C shows as the signal that the shim received.
func (*guard) sawInterrupt() bool { return false }

// dismiss spares what a server that exited by itself left running.
func (g *guard) dismiss() { g.setLimits(0) }
