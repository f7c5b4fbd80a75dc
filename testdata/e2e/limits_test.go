package e2e

import (
	"crypto/sha256"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mcpotel/mcpotel/internal/dev/testkit"
	"github.com/mcpotel/mcpotel/internal/wire/frame"
)

// capped has 1.5 GB of memory and two minutes of processor time.
func capped(args ...string) *exec.Cmd {
	return exec.Command("sh", append([]string{"-c", `ulimit -d 1500000 && ulimit -t 120 && exec "$0" "$@"`, mcpotel}, args...)...)
}

func TestEachLimitAtItsValueAndJustPastIt(t *testing.T) {
	const request = `> {~"id":1,"method":"tools/call","params":{"name":"read"}}` + "\n"
	scripted := func(script func(n int) string) func(*testing.T, string, int) {
		return func(t *testing.T, file string, n int) { testkit.Write(t, file, testkit.Recording(t, script(n))) }
	}
	for name, limit := range map[string]struct {
		value   int
		finding string
		record  func(t *testing.T, file string, n int)
	}{
		"frame size": {frame.DefaultMaxSize, "capture.cut", func(t *testing.T, file string, n int) {
			const before, after = `{"jsonrpc":"2.0","method":"notifications/message","params":{"data":"`, `"}}`
			sent := before + strings.Repeat("x", n-len(before+after)) + after + "\n"
			shim := capped("proxy", "--out", file, "--", "cat")
			shim.Stdin = strings.NewReader(sent)
			got, err := shim.Output()
			require.NoError(t, err)
			require.Equal(t, sha256.Sum256([]byte(sent)), sha256.Sum256(got), "a digest keeps 32 MiB out of the log")
		}},
		"nesting": {1000, "capture.too_deep", scripted(func(n int) string {
			return request + `< {~"id":1,"result":{"a":` + strings.Repeat("[", n-2) + strings.Repeat("]", n-2) + "}}\nend"
		})},
		"open calls": {100_000, "capture.evicted", scripted(func(n int) string {
			var script strings.Builder
			for id := range n {
				fmt.Fprintf(&script, `> {~"id":%d,"method":"ping"}`+"\n", id)
			}
			return script.String() + "end"
		})},
		"sessions": {50_000, "capture.evicted", scripted(func(n int) string {
			return strings.Repeat(`start {"run":"all"}`+"\n"+request, n)
		})},
	} {
		t.Run(name, func(t *testing.T) {
			testkit.Home(t)
			for _, n := range []int{limit.value, limit.value + 1} {
				file := filepath.Join(t.TempDir(), "run.jsonl")
				limit.record(t, file, n)
				var stderr strings.Builder
				analyze := capped("analyze", "--json", "--fail-on", "none", file)
				analyze.Stderr = &stderr
				report, err := analyze.Output()
				require.NoError(t, err, "%.500s", &stderr)
				require.Equal(t, n > limit.value, strings.Contains(string(report), `"rule": "`+limit.finding+`"`), n)
			}
		})
	}
}
