// Package testkit is what the tests of several packages share.
package testkit

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mcpotel/mcpotel/internal/base/jsonscan"
	"github.com/mcpotel/mcpotel/internal/base/lines"
	"github.com/mcpotel/mcpotel/internal/model/framespan"
	"github.com/mcpotel/mcpotel/internal/wire/frame"
	"github.com/mcpotel/mcpotel/internal/wire/recording"
)

// Epoch is when every scripted session starts.
var Epoch = time.Date(2026, 1, 1, 9, 0, 0, 0, time.UTC)

// Recording turns a script into a recording. Frames are 1 ms apart. The script's lines are:
//
//	start {header}   a new session, which can also have a "session" id and start "after" a time; implied at the top
//	> text           from the client; a text in double quotes is a Go string
//	< text           from the server
//	cut N text       from the server, of which only N bytes at each end were recorded
//	redacted text    from the server, and marked as scrubbed
//	! text           stderr
//	wait 5s          time passes
//	tick 5s          time passes, and the shim ticks
//	lose             the next frame was not written
//	raw text         a line of the file that is no frame
//	N VERB ...       the same within HTTP exchange N, where "<" may be "<ID" for an event with an id, and further verbs are:
//	                 request, response, event and close, each with its {members}, and body
//	end {exit}       the end; by default a clean one, after the client closed the input
//
// In a message, "{~" stands for the opening with the JSON-RPC version, and "~/" for MCP's _meta prefix.
func Recording(t testing.TB, script string) string {
	t.Helper()
	s := &scripted{t: t}
	for line := range strings.Lines(script) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			verb, rest, _ := strings.Cut(line, " ")
			if verb != "start" && s.sessions == 0 {
				s.do("start", "")
			}
			s.do(verb, rest)
		}
	}
	return string(s.out)
}

type scripted struct {
	t        testing.TB
	out      []byte
	sessions int
	id       string
	seq      int64
	now      time.Time
	lose     bool
}

func (s *scripted) do(verb, rest string) {
	if exchange, err := strconv.ParseInt(verb, 10, 64); err == nil {
		s.doHTTP(exchange, rest)
		return
	}
	switch verb {
	case "start":
		s.sessions, s.seq = s.sessions+1, 0
		after, _ := time.ParseDuration(gjson.Get(rest, "after").Str)
		s.id, s.now = cmp.Or(gjson.Get(rest, "session").Str, fmt.Sprintf("%016x", 0xa0+s.sessions)), Epoch.Add(after)
		header := &frame.Header{Label: "files", Transport: "stdio", Client: frame.Client{ID: "c1", Name: "node", PID: 100, Started: Epoch}}
		if rest != "" {
			require.NoError(s.t, json.Unmarshal([]byte(rest), header))
		}
		if header.Target != "" {
			header.Transport, header.Client = frame.OverHTTP, frame.Client{}
		}
		s.add(frame.Frame{Kind: frame.Start, Header: header})
	case ">":
		s.add(s.message(frame.ToServer, rest))
	case "<":
		s.add(s.message(frame.ToClient, rest))
	case "cut":
		size, rest, _ := strings.Cut(rest, " ")
		n, err := strconv.Atoi(size)
		require.NoError(s.t, err)
		f := s.message(frame.ToClient, rest)
		f.Cut, f.Size, f.Body, f.Tail, f.Embedded = true, int64(len(f.Body)), f.Body[:n], f.Body[len(f.Body)-n:], false
		s.add(f)
	case "redacted":
		f := s.message(frame.ToClient, rest)
		f.Redacted = true
		s.add(f)
	case "!":
		s.add(frame.Frame{Kind: frame.Stderr, Body: rest, EOL: "\n"})
	case "wait", "tick":
		d, err := time.ParseDuration(rest)
		require.NoError(s.t, err)
		if s.now = s.now.Add(d - time.Millisecond); verb == "tick" {
			s.add(frame.Frame{Kind: frame.Tick})
		}
	case "lose":
		s.lose = true
	case "raw":
		s.out = append(s.out, rest+"\n"...)
	case "end":
		exit := &frame.Exit{InputClosed: rest == ""}
		if rest != "" {
			require.NoError(s.t, json.Unmarshal([]byte(rest), exit))
		}
		s.add(frame.Frame{Kind: frame.End, Exit: exit})
	default:
		s.t.Fatalf("unknown script verb %q", verb)
	}
}

func (s *scripted) doHTTP(exchange int64, line string) {
	verb, rest, _ := strings.Cut(line, " ")
	f := frame.Frame{Kind: frame.Kind(verb), HTTP: map[string]*frame.HTTP{
		"request":  {Method: "POST", URL: "https://mcp.test/mcp", Address: "127.0.0.1"},
		"response": {Status: 200}, "event": {}, "close": {By: frame.ByServer},
	}[verb]}
	switch {
	case verb == ">":
		f = s.message(frame.ToServer, rest)
	case f.HTTP == nil:
		if f = s.message(frame.ToClient, rest); verb == "body" {
			f.Kind = frame.Body
		} else {
			f.EventID = verb[1:]
		}
	case rest != "":
		require.NoError(s.t, json.Unmarshal([]byte(rest), f.HTTP))
		f.EventID = gjson.Get(rest, "event_id").Str
	}
	f.Exchange = exchange
	s.add(f)
}

func (s *scripted) message(dir frame.Direction, body string) frame.Frame {
	if strings.HasPrefix(body, `"`) {
		var err error
		body, err = strconv.Unquote(body)
		require.NoError(s.t, err)
	}
	body = strings.NewReplacer("{~", `{"jsonrpc":"2.0",`, "~/", "io.modelcontextprotocol/").Replace(body)
	check := jsonscan.Check(body)
	return frame.Frame{Kind: frame.Message, Dir: dir, Body: body, EOL: "\n", Embedded: frame.Embeddable(body, &check)}
}

func (s *scripted) add(f frame.Frame) {
	s.seq++
	f.Session, f.Seq, f.Time = s.id, s.seq, s.now
	if !s.lose {
		s.out = append(frame.Append(s.out, &f), '\n')
	}
	s.now, s.lose = s.now.Add(time.Millisecond), false
}

// Entries reads a whole recording.
func Entries(t testing.TB, text string) []recording.Entry {
	t.Helper()
	reader, err := lines.Decode(strings.NewReader(text), "session.jsonl", lines.Position{})
	require.NoError(t, err)
	r, err := recording.FromLines(reader)
	require.NoError(t, err)
	var entries []recording.Entry
	require.NoError(t, r.Each(func(batch []recording.Entry) error {
		entries = append(entries, batch...)
		return nil
	}))
	return entries
}

// FrameSpans turns a script into the spans that a receiver would emit.
func FrameSpans(t testing.TB, script string) ptrace.Traces {
	t.Helper()
	return framespan.Encode(Entries(t, Recording(t, script)))
}

// Calls is a script of n tool calls, each answered with size bytes of text.
func Calls(n, size int) string {
	var b strings.Builder
	for id := 1; id <= n; id++ {
		fmt.Fprintf(&b, `> {~"id":%d,"method":"tools/call","params":{"name":"read","arguments":{"n":%[1]d}}}`+"\n", id)
		fmt.Fprintf(&b, `< {~"id":%d,"result":{"content":[{"type":"text","text":"%s"}]}}`+"\n", id, strings.Repeat("x", size))
	}
	return b.String()
}
