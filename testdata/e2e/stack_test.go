// Package e2e tests the built binaries against real SDKs, servers and Jaeger. `make e2e` runs it.
package e2e

import (
	"net"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/mcpotel/mcpotel/internal/dev/testkit"
)

var (
	mcpotel = testkit.Path("bin/mcpotel")
	otelcol = testkit.Path("bin/otelcol-mcp")
)

func output(t *testing.T, command ...string) string {
	t.Helper()
	cmd := exec.Command(command[0], command[1:]...)
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	require.NoError(t, err, "%s\n%s%s", command, out, &stderr)
	return string(out)
}

// mcpotelSays runs the CLI and returns its stdout, whatever its exit status: findings are status 1.
func mcpotelSays(args ...string) gjson.Result {
	out, _ := exec.Command(mcpotel, args...).Output()
	return gjson.ParseBytes(out)
}

// awaitListener waits until something takes connections at the address.
func awaitListener(t *testing.T, what, address string) {
	t.Helper()
	testkit.Wait(t, what, func() bool {
		conn, err := net.Dial("tcp", address)
		return err == nil && conn.Close() == nil
	})
}

// interrupt stops a program as Ctrl-C would, and requires a clean exit.
func interrupt(t *testing.T, p *testkit.Process) {
	t.Helper()
	require.NoError(t, p.Process.Signal(os.Interrupt))
	require.Equal(t, "exit status 0", p.Status())
}

// hangUp closes a program's input, and requires a clean exit.
func hangUp(t *testing.T, p *testkit.Process) {
	t.Helper()
	require.NoError(t, p.In.Close())
	require.Equal(t, "exit status 0", p.Status())
}

// handshake opens a session as a client of 2025-11-25 does.
func handshake(server *testkit.Process) {
	server.Send(`{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-11-25",` +
		`"capabilities":{},"clientInfo":{"name":"agent","version":"1"}}}`)
	server.Line()
	server.Send(`{"jsonrpc":"2.0","method":"notifications/initialized"}`)
}
