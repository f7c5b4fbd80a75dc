//go:build unix

package shim_test

import (
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/mcpotel/mcpotel/internal/dev/testkit"
)

// requireRecorded checks that the messages which a side received are the first of that direction in the recording.
// One that lacks only its newline counts as received. It returns how many there were.
func requireRecorded(t *testing.T, received, recording, dir string) int {
	var recorded []string
	for line := range strings.Lines(recording) {
		start := line[:min(len(line), 200)]
		if strings.Contains(start, `"dir":"`+dir+`"`) && gjson.Valid(line) {
			recorded = append(recorded, gjson.Get(line, "message").Raw)
		}
	}

	count := 0
	for line := range strings.Lines(received) {
		message := strings.TrimSpace(line)
		if !strings.HasSuffix(message, "}}") {
			continue
		}
		isRecorded := count < len(recorded) && recorded[count] == message
		require.True(t, isRecorded, "%s message %d was received, and is not recorded", dir, count)
		count++
	}
	return count
}

func TestAKilledShimLosesNothingThatWasReceived(t *testing.T) {
	testkit.Home(t)
	random := rand.New(rand.NewPCG(20, 26))
	sizes := []int{10, 300, 5000, 70_000}
	var traffic strings.Builder
	for id := range 400 {
		traffic.WriteString(padded(id, sizes[random.IntN(len(sizes))]) + "\n")
	}

	compared := 0
	for attempt := range 200 {
		// The shim is killed a random pause after the client has read a random number of bytes.
		bytesFirst := int64(random.IntN(600_000)) + 1
		pause := time.Duration(random.IntN(500)) * time.Microsecond

		t.Run(fmt.Sprint(attempt), func(t *testing.T) {
			dir := t.TempDir()
			serverCopy := filepath.Join(dir, "server")
			out := filepath.Join(dir, "run.jsonl")
			p := proxy(t, "exec tee "+serverCopy, "--out", out)
			go func() { _, _ = io.WriteString(p.In, traffic.String()) }()

			var clientCopy strings.Builder
			_, err := io.CopyN(&clientCopy, p.Out, bytesFirst)
			require.NoError(t, err)
			time.AfterFunc(pause, func() { _ = p.Process.Kill() })
			_, _ = io.Copy(&clientCopy, p.Out)
			require.Equal(t, "signal: killed", p.Status())

			recording := testkit.Read(out)
			compared += requireRecorded(t, clientCopy.String(), recording, "s2c")
			compared += requireRecorded(t, testkit.Read(serverCopy), recording, "c2s")
		})
	}
	require.Greater(t, compared, 2000)
}

// A limit on the size of files is a disk that fills up in the middle of a line.
func TestAFullDiskNeverStopsTraffic(t *testing.T) {
	sessions := testkit.Home(t)
	p := testkit.Start(t, exec.Command("sh", "-c", "ulimit -f 64; exec mcpotel proxy -- cat"))
	var sent string
	for id := range 300 {
		echo(t, p, padded(id, 1000))
		sent += padded(id, 1000) + "\n"
	}
	finish(t, p)

	require.Equal(t, 1, strings.Count(p.Errors(), "frames are being lost"))
	require.Less(t, len(recordingIn(sessions)), 70_000)
	kept := mcpotel("export", "--format", "wire", "--direction", "c2s")
	require.True(t, len(kept) > 10_000 && strings.HasPrefix(sent, kept), "what came before is whole")
	require.Contains(t, mcpotel("analyze"), "The capture is incomplete")
}

func TestDiscardShippedKeepsOnlyWhatTheCollectorLacks(t *testing.T) {
	sessions := testkit.Home(t)
	c := new(collector).start(t)
	p := proxy(t, "exec cat", "--collector", c.address, "--discard-shipped")
	for id := range 100 {
		echo(t, p, padded(id, 50_000))
	}
	testkit.Wait(t, "10 MB to be shipped and discarded", func() bool {
		return c.messages() == 200 && len(recordingIn(sessions)) < 1<<20
	})
	testkit.RequireSchema(t, recordingIn(sessions))
	echo(t, p, ping)
	finish(t, p)

	require.Empty(t, p.Errors())
	require.Equal(t, 202, c.messages())
	require.Contains(t, c.got(), `"kind":"end"`)
	left, _ := os.ReadDir(sessions)
	require.Empty(t, left)
}

func TestSendDeliversTheRestOfATrimmedRecording(t *testing.T) {
	sessions := testkit.Home(t)
	var down atomic.Bool
	c := &collector{refuse: func(string) int {
		if down.Load() {
			return http.StatusServiceUnavailable
		}
		return accept
	}}
	c.start(t)

	p := proxy(t, "exec cat", "--collector", c.address, "--discard-shipped")
	for id := range 30 {
		echo(t, p, padded(id, 50_000))
	}
	testkit.Wait(t, "the trimming", func() bool {
		return c.messages() == 60 && len(recordingIn(sessions)) < 1<<20
	})

	down.Store(true)
	echo(t, p, ping)
	kill(t, p)

	down.Store(false)
	mcpotel("send", "--collector", c.address)
	require.Equal(t, 2, strings.Count(c.got(), ping))
	require.Contains(t, mcpotel("analyze"), "The capture is incomplete")
}

func TestAFrameThatWentAsAStubIsNotDiscarded(t *testing.T) {
	sessions := testkit.Home(t)
	large := padded(1, 50_000)
	c := (&collector{refuse: refuseWith(http.StatusRequestEntityTooLarge, large)}).start(t)

	p := proxy(t, "exec cat", "--collector", c.address, "--discard-shipped")
	echo(t, p, large)
	testkit.Wait(t, "the stubs", func() bool { return strings.Count(c.got(), `"refused"`) == 2 })
	finish(t, p)

	require.Contains(t, strings.Join(testkit.ReadAll(sessions), ""), large)
}

func TestTheSettingsTokenGoesOnlyToTheirCollector(t *testing.T) {
	home := filepath.Dir(testkit.Home(t))
	own := new(collector).start(t)
	other := new(collector).start(t)
	tokenFile := filepath.Join(home, "token")
	testkit.Write(t, tokenFile, "open-sesame\n")
	testkit.Write(t, filepath.Join(home, "config.yaml"), "collector: "+own.address+"\ncollector_token_file: "+tokenFile)

	for _, c := range []*collector{own, other} {
		mcpotel("proxy", "--collector", c.address, "--", "true")
		require.Contains(t, c.got(), `"kind":"end"`)
	}
	require.Contains(t, own.raw.String(), "Bearer open-sesame")
	require.NotContains(t, other.raw.String(), "Bearer open-sesame")
}
