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
	p := Start(t, exec.Command(binary, append([]string{"proxy", "--listen", "127.0.0.1:0"}, flags...)...))
	Wait(t, "the shim's address", func() bool { return shimAddress.MatchString(p.Errors()) })
	return p, shimAddress.FindStringSubmatch(p.Errors())[1]
}
