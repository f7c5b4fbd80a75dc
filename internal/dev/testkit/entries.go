package testkit

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mcpotel/mcpotel/internal/base/lines"
	"github.com/mcpotel/mcpotel/internal/model/framespan"
	"github.com/mcpotel/mcpotel/internal/wire/recording"
)

// Entries reads a whole recording.
func Entries(t testing.TB, text string) []recording.Entry {
	t.Helper()
	reader, err := lines.Decode(strings.NewReader(text), "session.jsonl", lines.Position{})
	require.NoError(t, err)
	r, err := recording.FromLines(reader)
	require.NoError(t, err)

	var entries []recording.Entry
	err = r.Each(func(batch []recording.Entry) error {
		entries = append(entries, batch...)
		return nil
	})
	require.NoError(t, err)
	return entries
}

// Source gives the entries in one batch, as the Frames of an engine's input.
func Source(entries []recording.Entry) func(use func([]recording.Entry) error) error {
	return func(use func([]recording.Entry) error) error { return use(entries) }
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
