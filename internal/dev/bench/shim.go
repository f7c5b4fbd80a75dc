package main

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/mcpotel/mcpotel/internal/dev/bench/load"
)

// session is a server behind a relay, after the handshake.
type session struct {
	relay *exec.Cmd
	in    io.WriteCloser
	out   *bufio.Reader
	buf   []byte
}

// connect starts a server whose results have that size, behind the relay.
func connect(relay []string, size int) *session {
	server := []string{peer, "serve", strconv.Itoa(size)}
	s := &session{relay: exec.Command(relay[0], slices.Concat(relay[1:], server)...)}
	s.in = must(s.relay.StdinPipe())
	s.out = bufio.NewReaderSize(must(s.relay.StdoutPipe()), 64<<10)
	check(s.relay.Start())

	must(io.WriteString(s.in, load.Initialize+"\n"))
	s.skipLine()
	must(io.WriteString(s.in, load.Initialized+"\n"))
	return s
}

func (s *session) skipLine() {
	_, err := s.out.ReadSlice('\n')
	for errors.Is(err, bufio.ErrBufferFull) {
		_, err = s.out.ReadSlice('\n')
	}
	check(err)
}

func (s *session) call(id int) {
	s.buf = append(load.AppendCall(s.buf[:0], id), '\n')
	must(s.in.Write(s.buf))
	s.skipLine()
}

// end stops the session, and gives a measured value the relay's peak memory.
func (s *session) end(value float64) sample {
	memory := peakMemory(s.relay)
	check(errors.Join(s.in.Close(), s.relay.Wait()))
	return sample{value: value, memory: memory}
}

// discard is a collector or a backend that takes anything.
func discard() *httptest.Server {
	return httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, req *http.Request) {
		_, _ = io.Copy(io.Discard, req.Body)
	}))
}

var latencyLoads = []struct {
	name        string
	size, calls int
}{
	{"200 B", 200, 10_000},
	{"64 KiB", 64 << 10, 2000},
	{"1 MiB", 1 << 20, 200},
}

func benchShim() {
	collector := discard()
	defer collector.Close()
	compare := func(rounds int, name, unit string, measure func(relay []string) sample) {
		results := sideBySide(rounds, measurements{
			"copy":     func() sample { return measure([]string{peer, "copy"}) },
			"shim":     func() sample { return measure([]string{mcpotel, "proxy", "--"}) },
			"shipping": func() sample { return measure([]string{mcpotel, "proxy", "--collector", collector.URL, "--"}) },
		})
		report(name, unit, results["shim"], results["copy"])
		report(name+", shipping", unit, results["shipping"], results["copy"])
	}

	for _, l := range latencyLoads {
		compare(*rounds, "Shim latency, results of "+l.name, "µs", func(relay []string) sample {
			s := connect(relay, l.size)
			return s.end(latency(l.calls, s.call))
		})
	}
	compare(*rounds, "Burst of 100,000 calls", "calls/s", burst)
	compare(*rounds*20, "Shim start", "ms", func(relay []string) sample {
		began := time.Now()
		s := connect(relay, 0)
		return s.end(time.Since(began).Seconds() * 1e3)
	})
}

// burst does not wait for answers. It fails if the recording lacks a frame.
func burst(relay []string) sample {
	const calls = 100_000
	var requests []byte
	for id := range calls {
		requests = append(load.AppendCall(requests, id+1), '\n')
	}

	s := connect(relay, 200)
	began := time.Now()
	go func() { must(s.in.Write(requests)) }()
	for range calls {
		s.skipLine()
	}
	result := s.end(calls / time.Since(began).Seconds())

	if relay[0] == mcpotel {
		const handshake = 3
		requireRecorded(2*calls + handshake)
	}
	return result
}

func requireRecorded(messages int) {
	paths := must(filepath.Glob(filepath.Join(homeDir(), "sessions", "*")))
	kept := bytes.Count(must(os.ReadFile(paths[0])), []byte(`"kind":"message"`))
	if kept != messages {
		check(fmt.Errorf("the burst's recording has %d messages", kept))
	}
}
