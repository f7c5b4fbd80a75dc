//go:build unix

package cli

// These tests run the commands that wrap and doctor print, in a shell, as a user would.

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mcpotel/mcpotel/internal/dev/testkit"
)

// awkwardUser gives the test a home, and a copy of mcpotel that is not in PATH. A shell needs quotes for either path.
func awkwardUser(t *testing.T) (mcpotel string) {
	testkit.Home(t)
	dir := filepath.Join(t.TempDir(), `it's a \ $home`)
	for _, variable := range testkit.HostVariables {
		t.Setenv(variable, "")
	}
	t.Setenv("HOME", dir)
	t.Setenv("MCPOTEL_HOME", "")

	inPATH, err := exec.LookPath("mcpotel")
	require.NoError(t, err)
	mcpotel = filepath.Join(dir, "Zq8xK2mP9vL4nR7tW3yB6cF1hJ5s", "mcpotel") // such a name looks like a secret
	testkit.Write(t, mcpotel, testkit.Read(inPATH))
	require.NoError(t, os.Chmod(mcpotel, 0o700))
	t.Setenv("PATH", "/usr/bin:/bin")
	t.Chdir(dir)
	return mcpotel
}

// said returns all that a command prints, whatever its status.
func said(command ...string) string {
	out, _ := exec.Command(command[0], command[1:]...).CombinedOutput()
	return string(out)
}

// runQuoted runs the first command in backquotes that has this word, and returns what that prints.
func runQuoted(t *testing.T, output, word string) string {
	match := regexp.MustCompile("`([^`\n]* " + word + " [^`\n]*)`").FindStringSubmatch(output)
	require.NotNil(t, match, output)
	out, err := exec.Command("sh", "-c", match[1]).CombinedOutput()
	require.NoError(t, err, "%s: %s", match[1], out)
	return string(out)
}

func TestPrintedProxyCommandsRun(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		_, _ = io.WriteString(w, req.RequestURI)
	}))
	t.Cleanup(server.Close)
	mcpotel := awkwardUser(t)
	t.Setenv("ORIGIN", server.URL)
	t.Setenv("KEY", "hunter3")
	testkit.Write(t, ".cursor/mcp.json", strings.ReplaceAll(`{"mcpServers": {
		"it's plain": {"url": "SERVER/plain"},
		"--":         {"url": "SERVER/a$b!"},
		"secret":     {"url": "SERVER/mcp?key=hunter2&b=1"},
		"variables":  {"url": "${env:ORIGIN}/${UNSET:-v1}/mcp?key=${KEY}"},
		"both":       {"url": "${ORIGIN}/mcp?key=${UNSET:-hunter2}"}}}`, "SERVER", server.URL))
	want := []string{"/plain", "/a$b!", "/mcp?key=hunter2&b=1", "/v1/mcp?key=hunter3", "/mcp?key=hunter2"}

	output := said(mcpotel, "wrap", "--all")
	require.NotContains(t, output, "hunter")
	commands := regexp.MustCompile(`(?m)^ +(.* proxy --label.* --listen (\d+))$`).FindAllStringSubmatch(output, -1)
	require.Len(t, commands, len(want), output)

	// All run at once, as they would for a host.
	for i, command := range commands {
		proxy := testkit.Start(t, exec.Command("sh", "-c", "exec "+command[1]))
		testkit.Wait(t, "the proxy's address", func() bool { return strings.Contains(proxy.Errors(), "point the client at") })
		address := regexp.MustCompile(`point the client at (\S+)`).FindStringSubmatch(proxy.Errors())[1]

		response, err := http.Get(address)
		require.NoError(t, err)
		body, err := io.ReadAll(response.Body)
		require.NoError(t, errors.Join(err, response.Body.Close()))
		require.Equal(t, want[i], string(body), command[1])
	}

	testkit.Write(t, ".cursor/mcp.json", `{"mcpServers": {"secret": {"url": "http://127.0.0.1:`+commands[2][2]+`/mcp"}}}`)
	require.Contains(t, said(mcpotel, "wrap", "--all"), "has its proxy's address already")
}

func TestPrintedAdviceRuns(t *testing.T) {
	const config = "my servers.json"
	const plain = `{"mcpServers": {"-a b": {"command": "db"}}}`
	mcpotel := awkwardUser(t)

	testkit.Write(t, config, plain)
	listing := runQuoted(t, said(mcpotel, "doctor", "--host-config", config), "wrap")
	wrapping := runQuoted(t, listing, "wrap")
	require.Contains(t, wrapping, "`"+shellWord(mcpotel)+" ui`")
	require.Contains(t, testkit.Read(config), `"--label=-a b"`)

	testkit.Write(t, config, `{"mcpServers": {"-a b": {"command": "/gone/mcpotel", "args": [ "proxy", "--", "db" ]}}}`)
	runQuoted(t, said(mcpotel, "doctor"), "wrap")
	require.NotContains(t, testkit.Read(config), "/gone/")

	testkit.Write(t, config, strings.Replace(testkit.Read(config), `"db"`, `"db -v"`, 1))
	runQuoted(t, said(mcpotel, "doctor"), "unwrap")
	require.Equal(t, strings.Replace(plain, "db", "db -v", 1), testkit.Read(config))
}

func TestThePrintedRecordCommandStartsTheHost(t *testing.T) {
	mcpotel := awkwardUser(t)
	testkit.Write(t, ".mcp.json", `{"mcpServers": {"a": {"type": "http", "url": "http://`+testkit.FreeAddress(t)+`/mcp"}}}`)
	host := filepath.Join(t.TempDir(), "claude")
	testkit.Write(t, host, "#!/bin/sh\necho the host ran")
	require.NoError(t, os.Chmod(host, 0o700))
	t.Setenv("PATH", filepath.Dir(host)+":"+os.Getenv("PATH"))

	command := regexp.MustCompile(`.* record -- claude`).FindString(said(mcpotel, "wrap", "a"))
	require.Contains(t, said("sh", "-c", command), "the host ran")
}

func TestAdviceForARemoteServerIsOnlyWhatWorks(t *testing.T) {
	mcpotel := awkwardUser(t)
	for _, test := range []struct{ file, url, has, lacks string }{
		{file: ".mcp.json", url: "http://a.test/mcp", has: "record -- claude", lacks: "--https-proxy"},
		{file: "other/.mcp.json", url: "https://a.test/mcp", has: "--https-proxy", lacks: "record --"},
		{file: ".mcp.json", url: "https://a.test/mcp?SECRETbare", has: "$(cat ", lacks: "SECRETbare"},
	} {
		testkit.Write(t, test.file, `{"mcpServers": {"a": {"type": "http", "url": "`+test.url+`"}}}`)
		advice := said(mcpotel, "wrap", "a", "--host-config", test.file)
		require.Contains(t, advice, test.has)
		require.NotContains(t, advice, test.lacks)
	}
}
