package shim

import (
	"bytes"
	"io"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mcpotel/mcpotel/internal/wire/frame"
)

// wire is both ends of a relay, and checks the order in which they hear of things.
type wire struct {
	t         *testing.T
	frames    []frame.Frame
	forwarded bytes.Buffer
}

func (w *wire) Append(frames []frame.Frame) {
	for _, f := range frames {
		f.Body = strings.Clone(f.Body)
		w.frames = append(w.frames, f)
	}
}

func (w *wire) Write(p []byte) (int, error) {
	w.forwarded.Write(p)
	lines := bytes.Count(w.forwarded.Bytes(), []byte("\n"))
	require.LessOrEqual(w.t, lines, len(w.frames), "a line was forwarded before it was recorded")
	return len(p), nil
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func TestAnyChunkingGivesTheSameFrames(t *testing.T) {
	const limit = 1500
	jsonOfSize := func(size int) string { return `["` + strings.Repeat("x", size-len(`[""]`)) + `"]` }
	cut := func(size int) frame.Frame {
		body := jsonOfSize(size)
		return frame.Frame{Body: body[:limit], Cut: true, Size: int64(size), Tail: body[size-frame.TailSize:]}
	}
	type sample struct {
		line string
		want frame.Frame
	}
	samples := []sample{
		{line: `{"a":"}"}`, want: frame.Frame{Body: `{"a":"}"}`, Embedded: true}},
		{line: ""},
		{line: "\xff\xfe", want: frame.Frame{Body: "\xff\xfe"}},
		{line: "ok{}", want: frame.Frame{Body: "ok{}"}},
		{line: jsonOfSize(limit), want: frame.Frame{Body: jsonOfSize(limit), Embedded: true}},
		{line: jsonOfSize(limit + 1), want: cut(limit + 1)},
		{line: jsonOfSize(limit + 2), want: cut(limit + 2)},
		{line: jsonOfSize(4 * limit), want: cut(4 * limit)},
	}

	synctest.Test(t, func(t *testing.T) { // no time passes, so no bracket waits too long
		random := rand.New(rand.NewPCG(3, 4))
		for range 300 {
			var input string
			var want []frame.Frame
			for range 6 {
				s := pick(random, samples...)
				s.want.Kind = frame.Message
				s.want.Dir = frame.ToClient
				s.want.EOL = pick(random, "\n", "\r\n")
				input += s.line + s.want.EOL
				want = append(want, s.want)
			}

			w := &wire{t: t}
			r := newRelay(w, w, frame.Message, frame.ToClient, limit)
			largestChunk := pick(random, 3, 700, 9000)
			for rest := []byte(input); len(rest) > 0; {
				n := min(len(rest), 1+random.IntN(largestChunk))
				require.NoError(t, r.pass(rest[:n]))
				rest = rest[n:]
			}

			require.Equal(t, input, w.forwarded.String())
			require.Equal(t, want, w.frames)
		}
	})
}

func TestMessageWithoutNewlineIsRecordedAndThenForwarded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := &wire{t: t}
		r := newRelay(w, w, frame.Message, frame.ToServer, 100)
		require.NoError(t, r.pass([]byte(`{"id":1}`)))
		r.mu.Lock()
		require.Equal(t, `{"id":1`, w.forwarded.String())
		r.mu.Unlock()

		time.Sleep(newlineWait)
		synctest.Wait()
		want := frame.Frame{Kind: frame.Message, Dir: frame.ToServer, Body: `{"id":1}`, Embedded: true}
		require.Equal(t, []frame.Frame{want}, w.frames)

		require.NoError(t, r.pass([]byte("Proceed? [y]")))
		require.Equal(t, `{"id":1}Proceed? [y]`, w.forwarded.String())
	})
}

func TestOnlyTheBracketOfAWholeMessageIsHeld(t *testing.T) {
	for name, test := range map[string]struct {
		kind                 frame.Kind
		chunk, wantForwarded string
	}{
		"a batch":          {kind: frame.Message, chunk: `[{}]`, wantForwarded: `[{}`},
		"blanks after it":  {kind: frame.Message, chunk: "{} \r", wantForwarded: `{`},
		"after a line":     {kind: frame.Message, chunk: "{}\n{}", wantForwarded: "{}\n{"},
		"an inner bracket": {kind: frame.Message, chunk: `{"a":{}`, wantForwarded: `{"a":{}`},
		"on stderr":        {kind: frame.Stderr, chunk: `{}`, wantForwarded: `{}`},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				w := &wire{t: t}
				r := newRelay(w, w, test.kind, frame.ToClient, 100)
				require.NoError(t, r.pass([]byte(test.chunk)))
				require.Equal(t, test.wantForwarded, w.forwarded.String())

				require.NoError(t, r.flush())
				require.Equal(t, test.chunk, w.forwarded.String())
			})
		})
	}
}

func TestWhatWasReadIsRecordedEvenIfItCannotBeForwarded(t *testing.T) {
	reader, closed := io.Pipe()
	require.NoError(t, reader.Close())

	w := &wire{t: t}
	err := newRelay(closed, w, frame.Stderr, "", 100).pump(strings.NewReader("one\ntw"))
	require.ErrorIs(t, err, io.ErrClosedPipe)
	require.Equal(t, []frame.Frame{
		{Kind: frame.Stderr, Body: "one", EOL: "\n"},
		{Kind: frame.Stderr, Body: "tw"},
	}, w.frames)
}
