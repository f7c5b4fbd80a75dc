//go:build unix

package shim_test

import (
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/mcpotel/mcpotel/internal/dev/testkit"
)

func padded(id, size int) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","method":"notifications/message","params":{"n":%d,"pad":"%s"}}`, id, strings.Repeat("x", size))
}

// requireRecorded checks that the messages which a side had whole, even without their newline, are the first of its direction.
func requireRecorded(t *testing.T, received, recording, dir string) (whole int) {
	var kept []string
	for line := range strings.Lines(recording) {
		if strings.Contains(line[:min(len(line), 200)], `"dir":"`+dir+`"`) && gjson.Valid(line) {
			kept = append(kept, gjson.Get(line, "message").Raw)
		}
	}
	for line := range strings.Lines(received) {
		if line = strings.TrimSpace(line); strings.HasSuffix(line, "}}") {
			require.True(t, whole < len(kept) && kept[whole] == line, "%s message %d was received, and is not recorded", dir, whole)
			whole++
		}
	}
	return whole
}

func TestAKilledShimLosesNothingThatWasReceived(t *testing.T) {
	testkit.Home(t)
	random, compared := rand.New(rand.NewPCG(20, 26)), 0
	var traffic strings.Builder
	for id := range 400 {
		traffic.WriteString(padded(id, []int{10, 300, 5000, 70_000}[random.IntN(4)]) + "\n")
	}
	for moment := range 200 {
		after, pause := random.IntN(600_000), time.Duration(random.IntN(500))*time.Microsecond
		t.Run(fmt.Sprint(moment), func(t *testing.T) {
			dir := t.TempDir()
			p := proxy(t, "exec tee "+filepath.Join(dir, "server"), "--out", filepath.Join(dir, "run.jsonl"))
			go func() { _, _ = io.WriteString(p.In, traffic.String()) }()
			var client strings.Builder
			_, err := io.CopyN(&client, p.Out, int64(after)+1)
			require.NoError(t, err)
			time.AfterFunc(pause, func() { _ = p.Process.Kill() })
			_, _ = io.Copy(&client, p.Out)
			require.Equal(t, "signal: killed", p.Status())
			recording := testkit.Read(filepath.Join(dir, "run.jsonl"))
			compared += requireRecorded(t, client.String(), recording, "s2c") + requireRecorded(t, testkit.Read(filepath.Join(dir, "server")), recording, "c2s")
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
		p.Send(padded(id, 1000))
		require.Equal(t, padded(id, 1000), p.Line())
		sent += padded(id, 1000) + "\n"
	}
	require.NoError(t, p.In.Close())
	require.Equal(t, "exit status 0", p.Status())
	require.Equal(t, 1, strings.Count(p.Errors(), "frames are being lost"))
	require.Less(t, len(testkit.ReadAll(sessions)[0]), 70_000)
	kept := mcpotel("export", "--format", "wire", "--direction", "c2s")
	require.True(t, len(kept) > 10_000 && strings.HasPrefix(sent, kept), "what came before is whole")
	require.Contains(t, mcpotel("analyze"), "The capture is incomplete")
}

func TestDiscardShippedKeepsOnlyWhatTheCollectorLacks(t *testing.T) {
	sessions := testkit.Home(t)
	c := new(collector).start(t)
	p := proxy(t, "exec cat", "--collector", c.address, "--discard-shipped")
	for id := range 100 {
		p.Send(padded(id, 50_000))
		p.Line()
	}
	testkit.Wait(t, "10 MB to be shipped and discarded", func() bool {
		return strings.Count(c.got(), `"kind":"message"`) == 200 && len(testkit.ReadAll(sessions)[0]) < 1<<20
	})
	testkit.RequireSchema(t, testkit.ReadAll(sessions)[0])
	p.Send(ping)
	p.Line()
	require.NoError(t, p.In.Close())
	require.Equal(t, "exit status 0", p.Status())
	require.Empty(t, p.Errors())
	require.Equal(t, 202, strings.Count(c.got(), `"kind":"message"`))
	require.Contains(t, c.got(), `"kind":"end"`)
	left, _ := os.ReadDir(sessions)
	require.Empty(t, left)
}

func TestSendDeliversTheRestOfATrimmedRecording(t *testing.T) {
	sessions := testkit.Home(t)
	down := filepath.Join(t.TempDir(), "down")
	c := (&collector{refuse: func(string) int { return 503 * len(testkit.Read(down)) }}).start(t)
	p := proxy(t, "exec cat", "--collector", c.address, "--discard-shipped")
	for id := range 30 {
		p.Send(padded(id, 50_000))
		p.Line()
	}
	testkit.Wait(t, "the trimming", func() bool {
		return strings.Count(c.got(), `"kind":"message"`) == 60 && len(testkit.ReadAll(sessions)[0]) < 1<<20
	})
	testkit.Write(t, down, "1")
	p.Send(ping)
	p.Line()
	require.NoError(t, p.Process.Kill())
	p.Status()
	require.NoError(t, os.Remove(down))
	mcpotel("send", "--collector", c.address)
	require.Equal(t, 2, strings.Count(c.got(), ping))
	require.Contains(t, mcpotel("analyze"), "The capture is incomplete")
}

func TestAFrameThatWentAsAStubIsNotDiscarded(t *testing.T) {
	sessions, large := testkit.Home(t), padded(1, 50_000)
	c := (&collector{refuse: func(lines string) int { return 413 * min(1, strings.Count(lines, large)) }}).start(t)
	p := proxy(t, "exec cat", "--collector", c.address, "--discard-shipped")
	p.Send(large)
	p.Line()
	testkit.Wait(t, "the stubs", func() bool { return strings.Count(c.got(), `"refused"`) == 2 })
	require.NoError(t, p.In.Close())
	require.Equal(t, "exit status 0", p.Status())
	require.Contains(t, strings.Join(testkit.ReadAll(sessions), ""), large)
}

func TestTheSettingsTokenGoesOnlyToTheirCollector(t *testing.T) {
	home := filepath.Dir(testkit.Home(t))
	own, other := new(collector).start(t), new(collector).start(t)
	testkit.Write(t, filepath.Join(home, "token"), "open-sesame\n")
	testkit.Write(t, filepath.Join(home, "config.yaml"), "collector: "+own.address+"\ncollector_token_file: "+filepath.Join(home, "token"))
	for _, c := range []*collector{own, other} {
		mcpotel("proxy", "--collector", c.address, "--", "true")
		require.Contains(t, c.got(), `"kind":"end"`)
		require.Equal(t, c == own, strings.Contains(c.raw.String(), "Bearer open-sesame"))
	}
}
