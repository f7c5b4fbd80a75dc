//go:build unix

package shim

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"time"

	"golang.org/x/sys/unix"
)

// maxPipeSize is the most that a pipe holds unless root raises the limit.
const maxPipeSize = 1 << 20

// newCommand leaves the child in the shim's process group, where it would have been without the shim.
func newCommand(command []string) (*exec.Cmd, error) {
	cmd := exec.Command(command[0], command[1:]...)
	if _, hasPath := os.LookupEnv("PATH"); !hasPath && cmd.Err != nil {
		// Without PATH, execvp looks here.
		for _, dir := range []string{"/bin/", "/usr/bin/"} {
			if path, err := exec.LookPath(dir + command[0]); err == nil {
				cmd.Path = path
				cmd.Err = nil
			}
		}
	}
	cmd.SysProcAttr = dieWithParent()
	return cmd, nil
}

// closeStdStream closes a standard stream for the other side, by putting /dev/null in its place.
// The descriptor thus stays taken, and no later file gets it.
func closeStdStream(f *os.File) {
	null, err := os.OpenFile(os.DevNull, os.O_RDWR, 0)
	if err != nil {
		return
	}
	defer null.Close()

	withDescriptor(f, func(fd int) { _ = unix.Dup2(int(null.Fd()), fd) })
}

// withDescriptor calls use, unless f is closed. Unlike f.Fd, it leaves f in non-blocking mode.
func withDescriptor(f *os.File, use func(fd int)) {
	if conn, err := f.SyscallConn(); err == nil {
		_ = conn.Control(func(fd uintptr) { use(int(fd)) })
	}
}

// outputPipe is a pipe from the server.
type outputPipe struct {
	*os.File
	// drained counts the bytes read since drain. It ends the reading if a grandchild keeps writing.
	drained int
}

// drain makes Read end at what the pipe holds, instead of waiting for its last writer.
func (o *outputPipe) drain() {
	longAgo := time.Unix(1, 0)
	_ = o.SetReadDeadline(longAgo)
}

func (o *outputPipe) Read(p []byte) (int, error) {
	n, err := o.File.Read(p)
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return o.readLeftover(p)
	}
	return n, err
}

// readLeftover reads the descriptor itself, since a File past its deadline no longer does. It never blocks.
func (o *outputPipe) readLeftover(p []byte) (int, error) {
	if o.drained >= maxPipeSize {
		return 0, io.EOF
	}

	var n int
	withDescriptor(o.File, func(fd int) { n, _ = unix.Read(fd, p) })
	if n <= 0 {
		return 0, io.EOF
	}
	o.drained += n
	return n, nil
}
