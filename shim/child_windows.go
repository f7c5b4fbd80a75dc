package shim

import (
	"cmp"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"

	"github.com/mcpotel/mcpotel/internal/capture/process"
)

// newCommand runs a batch file, such as npx.cmd, through cmd.exe with that program's own quoting.
func newCommand(command []string) (*exec.Cmd, error) {
	cmd := exec.Command(command[0], command[1:]...)
	if path, _ := exec.LookPath(command[0]); isBatchFile(path) {
		line, err := process.BatchCommandLine(path, command[1:])
		cmd = exec.Command(filepath.Join(cmp.Or(os.Getenv("SystemRoot"), `C:\Windows`), "System32", "cmd.exe"))
		cmd.SysProcAttr = &syscall.SysProcAttr{CmdLine: line}
		return cmd, err
	}
	return cmd, nil
}

func isBatchFile(path string) bool {
	ext := strings.ToLower(filepath.Ext(path))
	return ext == ".cmd" || ext == ".bat"
}

// catchSignals keeps the shim alive through console events, which the server gets by itself.
func catchSignals() <-chan os.Signal {
	signals := make(chan os.Signal, 16)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	return signals
}

func isStopSignal(os.Signal) bool { return true }

func signalName(sig os.Signal) string {
	if sig == os.Interrupt {
		return "SIGINT"
	}
	return "SIGTERM"
}

func exitStatus(state *os.ProcessState) (code int, signal string) { return state.ExitCode(), "" }

func dieOfSignal(int) {}

func closeStdStream(f *os.File) { _ = f.Close() }

// guard is a job object that ends the server if the shim is terminated.
type guard struct{ job windows.Handle }

func newGuard(server *os.Process) *guard {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return &guard{}
	}
	g := &guard{job}
	g.limit(windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE)
	_ = server.WithHandle(func(handle uintptr) { _ = windows.AssignProcessToJobObject(job, windows.Handle(handle)) })
	return g
}

func (g *guard) limit(flags uint32) {
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = flags | windows.JOB_OBJECT_LIMIT_BREAKAWAY_OK
	_, _ = windows.SetInformationJobObject(g.job, windows.JobObjectExtendedLimitInformation, uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
}

func (*guard) forward(os.Signal) {}

// dismiss spares what a server that exited by itself left running.
func (g *guard) dismiss() { g.limit(0) }

// outputPipe is a pipe from the server.
type outputPipe struct {
	*os.File
	// reads is odd while a read waits.
	reads atomic.Int64
}

func (o *outputPipe) Read(p []byte) (int, error) {
	o.reads.Add(1)
	defer o.reads.Add(1)
	return o.File.Read(p)
}

// drain closes the pipe once a read finds it empty. Anonymous pipes have no deadlines.
func (o *outputPipe) drain() {
	go func() {
		for {
			before := o.reads.Load()
			time.Sleep(250 * time.Millisecond)
			if before%2 == 1 && o.reads.Load() == before {
				_ = o.Close()
				return
			}
		}
	}()
}
