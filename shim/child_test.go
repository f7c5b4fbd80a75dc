package shim

import (
	"io/fs"
	"os"
	"os/exec"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mcpotel/mcpotel/internal/wire/frame"
)

func TestStartFailureHasTheStatusOfAShell(t *testing.T) {
	for cause, want := range map[error]frame.Exit{
		exec.ErrNotFound: {Code: 127, Error: `cannot start "srv": not found in PATH`},
		fs.ErrNotExist:   {Code: 127, Error: `cannot start "srv": file does not exist`},
		fs.ErrPermission: {Code: 126, Error: `cannot start "srv": permission denied`},
	} {
		require.Equal(t, &want, startFailure("srv", &fs.PathError{Op: "exec", Path: "srv", Err: cause}))
	}
}

func TestOnlyARecentSignalExplainsAnExit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var stop lastStop
		require.Empty(t, stop.recent())

		stop.note(os.Interrupt)
		time.Sleep(maxStopTime)
		require.Equal(t, "SIGINT", stop.recent())

		time.Sleep(time.Millisecond)
		require.Empty(t, stop.recent())
	})
}

func TestAStopSignalShortensAWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		signals := make(chan os.Signal, 1)
		time.AfterFunc(time.Minute, func() { signals <- os.Interrupt })

		start := time.Now()
		awaitUnlessStopped(make(chan struct{}), signals)
		require.Equal(t, time.Minute+stopGrace, time.Since(start))
	})
}
