package e2e

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"go.yaml.in/yaml/v3"

	"github.com/mcpotel/mcpotel/internal/dev/testkit"
	"github.com/mcpotel/mcpotel/testdata/e2e/stack"
)

// TestPodDrainsWhenItIsDeleted does what the kubelet would with deploy/kubernetes.yaml, with its paths below a folder.
func TestPodDrainsWhenItIsDeleted(t *testing.T) {
	testkit.Home(t)
	root := t.TempDir()
	local := strings.NewReplacer(
		"/usr/local/bin", testkit.Path("bin"),
		"/etc/mcpotel", testkit.Path("config"),
		"/opt/", root+"/opt/",
		"/var/lib/", root+"/var/lib/",
		`"your-server"`, `"`+mcpotel+`", "demo-server", "recipes"`)
	var documents []gjson.Result
	for document := range strings.SplitSeq(local.Replace(testkit.Read(testkit.Path("deploy/kubernetes.yaml"))), "\n---\n") {
		var value any
		require.NoError(t, yaml.Unmarshal([]byte(document), &value))
		encoded, err := json.Marshal(value)
		require.NoError(t, err)
		documents = append(documents, gjson.ParseBytes(encoded))
	}
	words := func(list gjson.Result) (all []string) {
		for word := range list.Values() {
			all = append(all, word.Str)
		}
		return all
	}
	pod := documents[1].Get("spec.template.spec")
	server := gjson.Get(documents[0].Get(`data.mcp\.json`).Str, "mcpServers.recipes")
	for _, mount := range words(pod.Get("containers.0.volumeMounts.#.mountPath"))[:2] {
		require.NoError(t, os.MkdirAll(mount, 0o777))
	}
	output(t, words(pod.Get("initContainers.0.command"))...)

	// A backend that is some way off, so that spans are still queued at the end.
	j := stack.NewJaeger(t).Start()
	forward := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: j.OTLP})
	backend := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		time.Sleep(100 * time.Millisecond)
		forward.ServeHTTP(w, req)
	}))
	defer backend.Close()
	sidecar := pod.Get("initContainers.1")
	command := words(sidecar.Get("command"))
	home := sidecar.Get(`env.#(name=="MCPOTEL_HOME").value`).Str
	require.Equal(t, "Always", sidecar.Get("restartPolicy").Str)
	require.Contains(t, testkit.Read(command[2]), "MCPOTEL_HEALTH:-0.0.0.0:"+sidecar.Get("startupProbe.httpGet.port").Raw)
	t.Setenv("MCPOTEL_HOME", home)
	c := stack.StartCollector(t, command[0], command[2], backend.Listener.Addr().String())
	_, healthy := stack.Get("http://" + c.Health + sidecar.Get("startupProbe.httpGet.path").Str)
	require.True(t, healthy)

	// The shim has no environment and no home that it could write. It is killed, as is all in a container that stops.
	cmd := exec.Command(server.Get("command").Str, words(server.Get("args"))...)
	cmd.Env = []string{"HOME=" + os.DevNull}
	shim := testkit.Start(t, cmd)
	handshake(shim)
	for _, id := range []string{"1", "2", "3"} {
		shim.Send(`{"jsonrpc":"2.0","id":` + id + `,"method":"tools/call","params":{"name":"search","arguments":{"text":"truffle"}}}`)
		shim.Line()
	}
	require.NoError(t, shim.Process.Kill())
	require.Equal(t, "signal: killed", shim.Status())
	require.Empty(t, shim.Errors())
	c.Stop(t)

	c.RequireCopies(t, filepath.Join(home, "sessions"))
	tr := j.Search("recipes", "mcpotel.finding.rule", "loop.repeat", "agent run", "initialize")
	tr.RequireWhole(t)
	require.Len(t, tr.All("tools/call search"), 3)
}
