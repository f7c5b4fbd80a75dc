package cli

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mcpotel/mcpotel/internal/dev/testkit"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"mcpotel": func() { os.Exit(Main()) }})
}

// TestScripts runs testdata/*.txtar. A file NAME.script in one becomes the recording NAME.jsonl.
// A file NAME.agent becomes the recordings NAME/N.jsonl and the transcript NAME.transcript.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:           "testdata",
		UpdateScripts: *testkit.Update,
		Setup: func(env *testscript.Env) error {
			env.Setenv("MCPOTEL_HOME", filepath.Join(env.WorkDir, "home"))
			env.Setenv("FORMATS", testkit.Path("testdata/formats"))
			env.Setenv("TZ", "UTC")
			env.Setenv("HOME", env.WorkDir)
			env.Setenv("USERPROFILE", env.WorkDir)
			return filepath.WalkDir(env.WorkDir, func(path string, _ os.DirEntry, err error) error {
				switch name := strings.TrimSuffix(path, filepath.Ext(path)); {
				case err != nil || !strings.HasSuffix(path, ".script") && !strings.HasSuffix(path, ".agent"):
					return err
				case strings.HasSuffix(path, ".script"):
					testkit.Write(t, name+".jsonl", testkit.Recording(t, testkit.Read(path)))
				default:
					wire, transcript := testkit.Agent(t, testkit.Read(path))
					testkit.Write(t, name+".transcript", transcript)
					for i, session := range testkit.Sessions(testkit.Recording(t, wire)) {
						testkit.Write(t, filepath.Join(name, fmt.Sprint(i, ".jsonl")), session)
					}
				}
				return os.Remove(path)
			})
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			// status N ARG... runs mcpotel and checks its exit status.
			"status": func(ts *testscript.TestScript, _ bool, args []string) {
				got := "0"
				if err := ts.Exec("mcpotel", args[1:]...); err != nil {
					got = strings.TrimPrefix(err.Error(), "exit status ")
				}
				if got != args[0] {
					ts.Fatalf("exit status %s, want %s", got, args[0])
				}
			},
			// capture NAME PATH sets a variable from the last output.
			"capture": func(ts *testscript.TestScript, _ bool, args []string) {
				ts.Setenv(args[0], gjson.Get(ts.ReadFile("stdout"), args[1]).String())
			},
			// json PATH VALUE checks a gjson path in the last output.
			"json": func(ts *testscript.TestScript, _ bool, args []string) {
				out := ts.ReadFile("stdout")
				if got := gjson.Get(out, args[0]+"|@ugly").Raw; got != args[1] || !gjson.Valid(out) && !strings.HasPrefix(args[0], "..") {
					ts.Fatalf("%s is %s, want %s", args[0], got, args[1])
				}
			},
		},
	})
}

// backend is a plain OTLP endpoint.
type backend struct {
	*httptest.Server
	mu  sync.Mutex
	got strings.Builder
}

func newBackend(t *testing.T) *backend {
	b := new(backend)
	b.Server = httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, req *http.Request) {
		body, _ := io.ReadAll(req.Body)
		td, err := new(ptrace.ProtoUnmarshaler).UnmarshalTraces(body)
		assert.NoError(t, err)
		doc, _ := new(ptrace.JSONMarshaler).MarshalTraces(td)
		b.mu.Lock()
		defer b.mu.Unlock()
		b.got.WriteString(req.URL.Path + " " + req.Header.Get("X-Key") + " " + string(doc) + "\n")
	}))
	t.Cleanup(b.Close)
	return b
}

func (b *backend) has(text string) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return strings.Contains(b.got.String(), text)
}

func TestSendFollowsTheOTELVariables(t *testing.T) {
	testkit.Home(t)
	b := newBackend(t)
	t.Setenv("OTEL_EXPORTER_OTLP_ENDPOINT", b.URL)
	t.Setenv("OTEL_EXPORTER_OTLP_HEADERS", "x-key=k1")
	t.Setenv("OTEL_RESOURCE_ATTRIBUTES", "team=blue,service.name=ambient")
	cmd := exec.Command("mcpotel", "send", "-")
	cmd.Stdin = strings.NewReader(testkit.Recording(t, testkit.Calls(2, 9)+"end"))
	out, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", out)
	require.Equal(t, "mcpotel: sent 3 spans\n", string(out))
	require.True(t, b.has("/v1/traces k1") && b.has("tools/call read") && b.has("blue"))
	require.False(t, b.has("ambient") || b.has("xxxxxxxxx"))
}

func TestLiveSessionIsFollowedAndNotJudgedEarly(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs sh and signals")
	}
	testkit.Home(t)
	b := newBackend(t)
	shim := testkit.Start(t, exec.Command("mcpotel", "proxy", "--", "sh", "-c", "read x; echo >&2; read y"))
	shim.Send(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"read"}}`)
	testkit.Wait(t, "the request to arrive", func() bool { return shim.Errors() != "" })

	out, err := exec.Command("mcpotel", "analyze", "--json", "--hung-after", "1h").Output()
	require.NoError(t, err)
	require.Equal(t, `[1,1,0,0]`, gjson.GetBytes(out, "[totals.live_sessions,totals.tool_calls,totals.unanswered,findings.#]").Raw)

	send := testkit.Start(t, exec.Command("mcpotel", "send", "--otlp", b.URL, "--follow", "--hung-after", "1s"))
	testkit.Wait(t, "the hung span", func() bool { return b.has("hung: tools/call read") })
	require.NoError(t, shim.Process.Kill())
	testkit.Wait(t, "the verdict", func() bool { return b.has("call.unanswered") })
	require.NoError(t, send.Process.Signal(os.Interrupt))
	require.Equal(t, "exit status 0", send.Status())
	require.True(t, b.has("agent run"))
}

func TestShowFollowsEveryShimWhicheverStartedFirst(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs sh and signals")
	}
	testkit.Home(t)
	shim := func(flags ...string) *testkit.Process {
		p := testkit.Start(t, exec.Command("mcpotel", append(append([]string{"proxy"}, flags...), "--", "sh", "-c", `while read x; do echo '{"jsonrpc":"2.0","id":1,"result":{}}'; done`)...))
		p.Send(`{"jsonrpc":"2.0","id":1,"method":"ping"}`)
		p.Line()
		return p
	}
	out := filepath.Join(t.TempDir(), "run.jsonl")
	for _, over := range []*testkit.Process{shim("--label", "over"), shim("--label", "over", "--out", out)} {
		require.NoError(t, over.In.Close())
		over.Status()
	}
	shim("--label", "before")
	shim("--label", "elsewhere", "--out", out)

	show := testkit.Start(t, exec.Command("mcpotel", "show", "--follow", "--json"))
	var servers []string
	await := func(calls int) {
		for len(servers) < calls {
			if row := gjson.Parse(show.Line()); row.Get("name").Str == "ping" {
				servers = append(servers, row.Get("server").Str)
			}
		}
	}
	await(2)
	shim("--label", "after")
	shim("--label", "later", "--out", t.TempDir())
	await(4)
	require.ElementsMatch(t, []string{"before", "elsewhere", "after", "later"}, servers)
	require.NoError(t, show.Process.Signal(os.Interrupt))
	require.Equal(t, "exit status 0", show.Status())
}

func TestShowFollowsATranscript(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs signals")
	}
	testkit.Home(t)
	dir := t.TempDir()
	show := testkit.Start(t, exec.Command("mcpotel", "show", "--follow", "--json", dir))
	_, transcript := testkit.Agent(t, "3x Read {} => a")
	testkit.Write(t, filepath.Join(dir, "s.jsonl"), transcript)
	for _, rule := range []string{"", "", "loop.repeat"} {
		require.Equal(t, rule, gjson.Get(show.Line(), "findings.0.rule").Str)
	}
	require.NoError(t, show.Process.Signal(os.Interrupt))
	require.Equal(t, "exit status 0", show.Status())
	require.NotContains(t, show.Errors(), "s.jsonl")
}

func TestEveryCommandHasExamples(t *testing.T) {
	help := func(args ...string) string {
		out, err := exec.Command("mcpotel", append(args, "--help")...).Output()
		require.NoError(t, err)
		return string(out)
	}
	_, commands, _ := strings.Cut(help(), "Available Commands:\n")
	commands, _, _ = strings.Cut(commands, "\n\n")
	require.Contains(t, commands, "proxy")
	for line := range strings.Lines(commands) {
		if name := strings.Fields(line)[0]; name != "help" {
			require.Regexp(t, `Examples:\n.*mcpotel `+name, help(name))
		}
	}
}
