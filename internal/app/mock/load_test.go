package mock

import (
	"fmt"
	"strings"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"

	"github.com/mcpotel/mcpotel/internal/dev/testkit"
)

var twoServers = "start {\"label\":\"shop\"}\n" + answered("m", "{}", 1) +
	"start {\"label\":\"news\"}\n" + answered("m", "{}", 2)

func TestOpenServesOnlyThePickedServer(t *testing.T) {
	m := openScript(t, twoServers, Options{Server: "news"})
	require.Equal(t, "news", m.Label)

	output, _ := m.serve(request("m", "{}"))
	require.Equal(t, "[2]", numbers(output))
}

func TestOpenFails(t *testing.T) {
	const nothingToServe = "the input has no request to files, so there is nothing to serve"
	for name, test := range map[string]struct{ script, server, want string }{
		"with several servers": {script: twoServers, want: "the input has 2 servers; pick one with --server: news, shop"},
		"for an unknown server": {
			script: twoServers, server: "shpo", want: `the input has no server "shpo"; it has news, shop`,
		},
		"without requests":       {script: "< a banner\n< {~\"method\":\"notifications/message\"}", want: nothingToServe},
		"with only a lost reply": {script: "> {~\"id\":1,\"method\":\"a\"}\nlose\n< lost\nend", want: nothingToServe},
	} {
		t.Run(name, func(t *testing.T) {
			path := save(t, testkit.Recording(t, test.script))
			_, err := Open(fileInput(path), Options{Server: test.server})
			require.EqualError(t, err, test.want)
		})
	}
}

func TestACrashBringsTheLastLinesOfStderr(t *testing.T) {
	var script strings.Builder
	script.WriteString(`> {~"id":1,"method":"m"}` + "\n")
	for n := 1; n <= 25; n++ {
		fmt.Fprintf(&script, "! line %d\n", n)
	}
	m := openScript(t, script.String()+`end {"code":3}`, Options{})
	m.serve(request("m", "{}"))

	stderr := m.notes()[1:]
	require.Len(t, stderr, 20)
	require.Equal(t, "it had said: line 6", stderr[0])
	require.Equal(t, "it had said: line 25", stderr[19])
}

func TestAPlainRecordingStaysInPlace(t *testing.T) {
	m := openScript(t, testkit.Calls(2, 10)+`
		> [{~"id":3,"method":"a"},{~"id":4,"method":"b"}]
		< [{~"id":4,"result":{}},{~"id":3,"result":{}}]`, Options{})

	require.Len(t, m.Calls, 4)
	require.Nil(t, m.store.spool)
	require.LessOrEqual(t, unsafe.Sizeof(recordedCall{}), uintptr(128), "the cost of each call in memory")
}
