package testkit

import (
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// Path is the path of a file of this project.
func Path(name string) string {
	_, here, _, _ := runtime.Caller(0)
	return filepath.Join(here, "..", "..", "..", "..", name)
}

// Read returns a file's content, or "" if there is none yet.
func Read(path string) string {
	data, _ := os.ReadFile(path)
	return string(data)
}

// Write creates a file, and its folder.
func Write(t testing.TB, path, content string) {
	t.Helper()
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
}

// ReadAll returns the contents of the recordings in a folder, by name.
func ReadAll(dir string) (contents []string) {
	paths, _ := filepath.Glob(filepath.Join(dir, "*.jsonl"))
	for _, path := range paths {
		contents = append(contents, Read(path))
	}
	return contents
}

// Ports are taken in turn from below the range that the system hands out,
// so that none is used again before its program listens.
const (
	firstPort    = 10_000
	portCount    = 22_000
	portAttempts = 100
)

var (
	portOffset = rand.Int64N(portCount)
	portsTaken atomic.Int64
)

// FreeAddress returns a loopback address on which nothing listens.
func FreeAddress(t testing.TB) string {
	t.Helper()
	for range portAttempts {
		port := firstPort + (portOffset+portsTaken.Add(1))%portCount
		listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", port))
		if err == nil {
			require.NoError(t, listener.Close())
			return listener.Addr().String()
		}
	}
	t.Fatalf("none of %d ports was free", portAttempts)
	return ""
}

// Wait polls until done. Its deadline is only there to end a failing test.
func Wait(t testing.TB, what string, done func() bool) {
	t.Helper()
	deadline := time.Now().Add(time.Minute)
	for !done() {
		require.False(t, time.Now().After(deadline), "still waiting for %s", what)
		time.Sleep(10 * time.Millisecond)
	}
}
