package shim

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/mcpotel/mcpotel/internal/capture/process"
)

// drainWait is how long a read must wait before its pipe counts as empty.
const drainWait = 250 * time.Millisecond

// newCommand runs a batch file, such as npx.cmd, through cmd.exe with that program's own quoting.
func newCommand(command []string) (*exec.Cmd, error) {
	path, _ := exec.LookPath(command[0]) // if this fails, so does starting the command
	if !isBatchFile(path) {
		return exec.Command(command[0], command[1:]...), nil
	}

	line, err := process.BatchCommandLine(path, command[1:])
	if err != nil {
		return nil, err
	}
	systemRoot := cmp.Or(os.Getenv("SystemRoot"), `C:\Windows`)
	cmd := exec.Command(filepath.Join(systemRoot, "System32", "cmd.exe"))
	cmd.SysProcAttr = &syscall.SysProcAttr{CmdLine: line}
	return cmd, nil
}

func isBatchFile(path string) bool {
	ext := strings.ToLower(filepath.Ext(path))
	return ext == ".cmd" || ext == ".bat"
}

// closeStdStream closes a standard stream for the other side.
func closeStdStream(f *os.File) { _ = f.Close() }

// outputPipe is a pipe from the server.
type outputPipe struct {
	*os.File
	// reading says that a read is in progress, and finished counts those that are over.
	reading  atomic.Bool
	finished atomic.Int64
}

func (o *outputPipe) Read(p []byte) (int, error) {
	o.reading.Store(true)
	n, err := o.File.Read(p)
	o.reading.Store(false)
	o.finished.Add(1)
	return n, err
}

// drain makes Read end at what the pipe holds, instead of waiting for its last writer.
// Anonymous pipes have no deadlines, so it closes the pipe under a read that has waited for drainWait.
func (o *outputPipe) drain() {
	go func() {
		for {
			finishedBefore := o.finished.Load()
			wasReading := o.reading.Load()
			time.Sleep(drainWait)
			if wasReading && o.finished.Load() == finishedBefore {
				_ = o.Close()
				return
			}
		}
	}()
}
