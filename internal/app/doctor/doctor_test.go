//go:build unix

package doctor

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mcpotel/mcpotel/internal/app/hosts"
	"github.com/mcpotel/mcpotel/internal/base/ids"
	"github.com/mcpotel/mcpotel/internal/capture/shipper"
	"github.com/mcpotel/mcpotel/internal/dev/testkit"
)

// greeter is a server that answers a handshake.
const greeter = `read -r request
id=$(echo "$request" | sed 's/.*"id":\("[^"]*"\).*/\1/')
echo '{"jsonrpc":"2.0","id":'"$id"',"result":{"protocolVersion":"2025-11-25","capabilities":{}}}'
cat >/dev/null
`

// newUser gives the test an empty home folder to work in, with bin/mcpotel and greeter.sh.
// It returns the folder of recordings.
func newUser(t *testing.T) string {
	testkit.Home(t)
	dir := t.TempDir()
	t.Setenv("MCPOTEL_HOME", "")
	t.Setenv("HOME", dir)
	t.Chdir(dir)

	testkit.Write(t, "greeter.sh", greeter)
	testkit.Write(t, "bin/mcpotel", "")
	require.NoError(t, os.Chmod("bin/mcpotel", 0o700))
	return filepath.Join(dir, ".local", "state", "mcpotel", "sessions")
}

// configOf writes and reads a config of Claude Desktop, whose one server, a, has these members.
func configOf(t *testing.T, members string) []*hosts.Config {
	return readConfig(t, `{"mcpServers": {"a": {`+members+`}}}`)
}

func readConfig(t *testing.T, text string) []*hosts.Config {
	testkit.Write(t, "claude_desktop_config.json", text)
	configs, errs := hosts.FindConfigs(hosts.All, "claude_desktop_config.json")
	require.Empty(t, errs)
	return configs
}

// wrapped is the members of an entry whose shim has these further arguments.
func wrapped(args string) string { return `"command": "bin/mcpotel", "args": ["proxy", ` + args + `]` }

// examine runs d, and returns a line for each check with this subject.
func examine(t *testing.T, d Doctor, subject string) string {
	var found []string
	d.Report = func(c Check) {
		if c.Subject == subject {
			found = append(found, fmt.Sprint(c.Status, ": ", c.Message))
		}
	}
	d.Run(t.Context())
	return strings.Join(found, "\n")
}

func TestServers(t *testing.T) {
	const greet = `"--", "sh", "greeter.sh"`
	for name, test := range map[string]struct{ members, want string }{
		"not wrapped": {members: `"command": "db"`, want: "^note: it is not wrapped"},
		"remote":      {members: `"url": "https://a.test"`, want: "^$"},
		"disabled":    {members: wrapped(greet) + `, "disabled": true`, want: "^note: it is disabled$"},
		"it starts":   {members: wrapped(greet), want: "^ok: the server starts; nothing has been recorded of it yet: restart Claude Desktop"},
		"a stale shim": {
			members: `"command": "gone/mcpotel", "args": ["proxy", "--", "db"]`,
			want:    `^problem: the shim gone/mcpotel is stale: there is no such program\. .*json:1\)\.$`,
		},
		"another home": {
			members: wrapped(greet) + `, "env": {"MCPOTEL_HOME": "/elsewhere"}`,
			want:    "^problem: its shim records in /elsewhere, but this shell reads .*\nok: ",
		},
		"a file of its own": {
			members: wrapped(`"--out", "a.jsonl", `+greet) + `, "env": {"MCPOTEL_HOME": "/elsewhere"}`,
			want:    "^ok: the server starts; it records in a.jsonl$",
		},
		"a placeholder of the host's": {
			members: wrapped(`"--", "db", "${input:key}"`),
			want:    `^note: only the host can fill in .*input:key.*; it was not started; nothing has`,
		},
		"no such program": {members: wrapped(`"--", "no-such-program"`), want: "^problem: .*no-such-program: it is not in PATH"},
		"it fails and quotes a secret": {
			members: wrapped(`"--", "sh", "-c", "echo Error: $K is not $N >&2; exit 3"`) + `, "env": {"K": "hunter2", "N": "1"}`,
			want:    `^problem: the server does not start in Claude Desktop's environment: .*it said "Error: \[redacted\] is not 1"`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			newUser(t)
			d := Doctor{Configs: configOf(t, test.members), StartTimeout: time.Minute}
			require.Regexp(t, test.want, examine(t, d, "Claude Desktop: a"))
		})
	}
}

func TestAProgramThatOnlyTheShellFinds(t *testing.T) {
	newUser(t)
	bin := filepath.Join(os.Getenv("HOME"), "bin")
	t.Setenv("PATH", bin)

	l := launch{config: configOf(t, wrapped(`"--", "db"`))[0], env: map[string]string{"PATH": "/nowhere"}}
	_, err := l.lookPath("mcpotel")
	require.EqualError(t, err, "it is not in the host's PATH, /nowhere; write "+bin+"/mcpotel instead")
}

func TestTheLatestRecordingOfAServerIsNamed(t *testing.T) {
	sessions := newUser(t)
	testkit.Write(t, filepath.Join(sessions, "1.jsonl"), testkit.Recording(t, `start {"label":"db","after":"1h"}`))
	testkit.Write(t, filepath.Join(sessions, "2.jsonl"), testkit.Recording(t, `start {"label":"db"}`))
	d := Doctor{Configs: configOf(t, wrapped(`"--label", "db", "--", "db"`))}

	latest := testkit.Epoch.Add(time.Hour).Local().Format(time.DateTime)
	require.Equal(t, "note: it was not started; it was last recorded at "+latest, examine(t, d, "Claude Desktop: a"))
	require.Regexp(t, "^ok: .* holds 2 recordings$", examine(t, d, "home"))
}

func TestNoServerIsWrapped(t *testing.T) {
	sessions := newUser(t)
	require.Regexp(t, "^note: no server", examine(t, Doctor{}, "hosts"))
	require.Regexp(t, "^problem: no server", examine(t, Doctor{Configs: configOf(t, `"command": "db"`)}, "hosts"))
	require.Empty(t, examine(t, Doctor{Configs: configOf(t, wrapped(`"--", "db"`))}, "hosts"))

	testkit.Write(t, filepath.Join(sessions, "1.jsonl"), testkit.Recording(t, "end"))
	require.Empty(t, examine(t, Doctor{}, "hosts"), "this user records in another way")
}

func TestFilesThatAreInTheWay(t *testing.T) {
	newUser(t)
	d := Doctor{Configs: readConfig(t, "\ufeff{}"), LoadErrors: []error{os.ErrInvalid}}
	t.Setenv("MCPOTEL_HOME", "greeter.sh")

	require.Regexp(t, "^problem: .* cannot be written", examine(t, d, "home"))
	require.Equal(t, "problem: invalid argument", examine(t, d, "config"))
	require.Regexp(t, "^problem: .* starts with a byte order mark", examine(t, d, "Claude Desktop"))
}

func TestCollectors(t *testing.T) {
	newUser(t)
	for status, want := range map[int]string{
		http.StatusOK:       "^ok: .* takes frames$",
		http.StatusNotFound: "^problem: .*Frames are recorded all the same",
	} {
		collector := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) }))
		t.Cleanup(collector.Close)
		require.Regexp(t, want, examine(t, Doctor{Collector: collector.URL}, "collector"))
	}
	require.Empty(t, examine(t, Doctor{}, "collector"))
}

func TestATokenIsOnlyForItsOwnCollector(t *testing.T) {
	newUser(t)
	usual := shipper.Access{CA: "ca.pem", TokenFile: "token"}
	d := Doctor{Collector: "usual", Access: usual, Configs: configOf(t, wrapped(`"--collector", "other", "--", "db"`))}
	require.Equal(t, map[string]shipper.Access{"usual": usual, "other": {CA: "ca.pem"}}, d.collectors())
}

func TestBacklog(t *testing.T) {
	const collector = "http://collector.test"
	sessions := newUser(t)
	for session, done := range map[string]bool{"a": false, "b": false, "shipped": true, "deleted": false} {
		file := filepath.Join(sessions, session+".jsonl")
		if session != "deleted" {
			testkit.Write(t, file, testkit.Recording(t, "end"))
		}
		cursor := fmt.Sprintf(`{"version":1,"session":%q,"file":%q,"collector":%q,"done":%t}`, session, file, collector, done)
		testkit.Write(t, filepath.Join(sessions, "..", "cursors", session+"."+ids.Short(collector)+".json"), cursor)
	}

	want := "problem: frames of 2 sessions are waiting to be shipped; `mcpotel send --collector " + collector + "` delivers them"
	require.Equal(t, want, examine(t, Doctor{}, "shipping"))
}
