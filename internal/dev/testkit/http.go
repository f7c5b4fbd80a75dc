package testkit

import (
	"os/exec"
	"regexp"
	"testing"
)

var shimAddress = regexp.MustCompile(`(?:client at http://|proxy on )([\d.:]+)`)

// StartHTTPShim runs `mcpotel proxy` on a free port, and returns its address. The flags must name a target.
func StartHTTPShim(t *testing.T, binary string, flags ...string) (*Process, string) {
	t.Helper()
	return listening(t, binary, "proxy", flags)
}

// StartMock runs `mcpotel mock` on a free port, and returns its URL.
func StartMock(t *testing.T, binary string, args ...string) (*Process, string) {
	t.Helper()
	p, address := listening(t, binary, "mock", args)
	return p, "http://" + address + "/mcp"
}

func listening(t *testing.T, binary, command string, args []string) (*Process, string) {
	p := Start(t, exec.Command(binary, append([]string{command, "--listen", "127.0.0.1:0"}, args...)...))
	Wait(t, "the address", func() bool { return shimAddress.MatchString(p.Errors()) })
	return p, shimAddress.FindStringSubmatch(p.Errors())[1]
}
