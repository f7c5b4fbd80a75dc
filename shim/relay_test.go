package shim

import (
	"bytes"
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
	require.LessOrEqual(w.t, bytes.Count(w.forwarded.Bytes(), []byte("\n")), len(w.frames), "a line was forwarded before it was recorded")
	return len(p), nil
}

func TestAnyChunkingGivesTheSameFrames(t *testing.T) {
	const limit = 1500
	sized := func(n int) string { return `["` + strings.Repeat("x", n-4) + `"]` }
	bodies := []string{`{"a":"}"}`, "", "\xff\xfe", "ok{}", sized(limit), sized(limit + 1), sized(limit + 2), sized(4 * limit)}
	synctest.Test(t, func(t *testing.T) { // no time passes, so no bracket waits too long
		random := rand.New(rand.NewPCG(3, 4))
		for range 300 {
			var input string
			var want []frame.Frame
			for range 6 {
				body := bodies[random.IntN(len(bodies))]
				f := frame.Frame{Kind: frame.Message, Dir: frame.ToClient, Body: body, EOL: []string{"\n", "\r\n"}[random.IntN(2)]}
				if f.Embedded = body == bodies[0] || len(body) == limit; len(body) > limit {
					f.Cut, f.Size, f.Body, f.Tail = true, int64(len(body)), body[:limit], body[len(body)-frame.TailSize:]
				}
				input, want = input+body+f.EOL, append(want, f)
			}
			w := &wire{t: t}
			r := newRelay(w, w, frame.Message, frame.ToClient, limit)
			largest := []int{3, 700, 9000}[random.IntN(3)]
			for rest := []byte(input); len(rest) > 0; {
				n := min(len(rest), 1+random.IntN(largest))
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
		require.Equal(t, []frame.Frame{{Kind: frame.Message, Dir: frame.ToServer, Body: `{"id":1}`, Embedded: true}}, w.frames)

		require.NoError(t, r.pass([]byte("Proceed? [y]")))
		require.Equal(t, `{"id":1}Proceed? [y]`, w.forwarded.String())
	})
}
