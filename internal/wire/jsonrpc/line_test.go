package jsonrpc

import (
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mcpotel/mcpotel/internal/wire/frame"
)

const (
	reply1 = `{"jsonrpc":"2.0","id":1,"result":{}}`
	reply2 = `{"jsonrpc":"2.0","id":2,"result":{}}`

	testMaxDepth = 5
)

var kindNames = map[Kind]string{Request: "request", Notification: "notification", Response: "response"}

// describe lists the messages of a line, as in "response 1, broken request 2".
func describe(line Line) string {
	var described []string
	for _, m := range line.Messages {
		words := strings.TrimSpace(kindNames[m.Kind] + " " + string(m.ID))
		if m.Broken {
			words = "broken " + words
		}
		described = append(described, words)
	}
	return strings.Join(described, ", ")
}

func inUTF16(ascii string) string {
	return "\xff\xfe" + strings.Join(strings.Split(ascii, ""), "\x00") + "\x00"
}

func TestRead(t *testing.T) {
	tests := []struct {
		name, body string
		want       string
		flaw       Flaw
		noise      string
	}{
		{name: "padded", body: " " + reply1 + "\t", want: "response 1"},
		{name: "a batch", body: `[` + reply1 + `,7,{"jsonrpc":"2.0","method":"a"}]`, want: "response 1, notification"},
		{name: "at the depth limit", body: `{"id":1,"result":[[[[]]]]}`, want: "response 1"},
		{name: "past the depth limit", body: `{"id":1,"result":[[[[[]]]]]}`, want: "response 1", flaw: TooDeep},
		{name: "Latin-1", body: `{"id":1,"result":"` + "\xe9" + `"}`, want: "response 1", flaw: BadUTF8},
		{name: "encoded twice", body: strconv.Quote(reply1), want: "response 1", flaw: Misencoded},
		{name: "UTF-16", body: inUTF16(reply1), want: "response 1", flaw: Misencoded},
		{name: "two on a line", body: reply1 + " " + reply2, want: "response 1, response 2", flaw: Glued},
		{name: "a byte order mark", body: "\ufeff" + reply1, want: "response 1", flaw: Noisy, noise: "\ufeff"},
		{
			name: "among text",
			body: "[info] {} " + reply1 + "done",
			want: "response 1",
			flaw: Noisy, noise: "[info] {} done",
		},

		{name: "NaN", body: `{"jsonrpc":"2.0","id":1,"result":{"x":NaN}}`, want: "broken response 1", flaw: Malformed},
		{name: "a Python dict", body: `{'id': 1, 'method': 'ping'}`, want: "broken request 1", flaw: Malformed},
		{
			name: "a stray quote before the id",
			body: `{"jsonrpc":"2.0","result":{"text":"5" disk"},"id":1}`,
			want: "broken response 1", flaw: Malformed,
		},
		{
			name: "a stray quote before the version and the id",
			body: `{"result":{"text":"5" disk"},"jsonrpc":"2.0","id":1}`,
			want: "broken response 1", flaw: Malformed,
		},
		{
			name: "data within a broken message",
			body: `{"jsonrpc":"2.0","id":1,"result":{"job":{"id":9,"result":"ok"},"x":NaN}}`,
			want: "broken response 1", flaw: Malformed,
		},
		{
			name: "a whole message after a torn one",
			body: `{"jsonrpc":"2.0","id":1,"result":[` + reply2,
			want: "broken response 1, response 2", flaw: Malformed,
		},
		{name: "the last line of a reply", body: `more text"}]},"id":1}`, want: "broken response 1", flaw: Malformed},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			line := Read(&frame.Frame{Body: test.body}, testMaxDepth)
			require.Equal(t, test.want, describe(line))
			require.Equal(t, test.flaw, line.Flaw)
			require.Equal(t, test.noise, line.Noise)
			require.Equal(t, test.name == "a batch", line.Batch)
		})
	}
}

func TestReadFindsNoMessageInALog(t *testing.T) {
	for _, body := range []string{
		"",
		"Server ready",
		`{"level":"info","id":1,"result":"ok"}`,
		`{"level":"info","id":1,"result":"torn`,
		`saved {"user":{"name":"a"},"id":7}`,
		`text","id":7}`,
		`"{not JSON"`,
		strings.Repeat("{", maxMisses) + " " + reply1 + " past the bound of the search",
	} {
		require.Empty(t, Read(&frame.Frame{Body: body}, testMaxDepth).Messages, body)
	}
}

func TestAnEmbeddedFrameMayBeTooDeep(t *testing.T) {
	f := &frame.Frame{Body: `{"id":1,"result":[[[[[]]]]]}`, Embedded: true}
	require.Equal(t, TooDeep, Read(f, testMaxDepth).Flaw)

	line := Read(f, 1000)
	require.Equal(t, Sound, line.Flaw)
	require.Equal(t, "response 1", describe(line))
}

func TestReadCut(t *testing.T) {
	tests := []struct{ name, head, tail, want, noise string }{
		{name: "the id first", head: `{"jsonrpc":"2.0","id":1,"result":{"text":"aa`, tail: `zz"}}`, want: "response 1"},
		{name: "the id last", head: `{"result":{"text":"aa`, tail: `z,z"},"jsonrpc":"2.0","id":1}`, want: "response 1"},
		{name: "an id within the result", head: `{"result":{"text":"aa`, tail: `zz","id":9}}`},
		{name: "after text", head: `ok {"id":1,"method":"a","params":["a`, tail: `z"]}`, want: "request 1", noise: "ok "},
		{name: "only text", head: "aaa", tail: "zzz"},
		{
			name: "a batch", head: `[` + reply1 + `,{"id":3,"result":["aa`, tail: `zz"]},` + reply2 + `]`,
			want: "response 1, response 3, response 2",
		},
		{
			name: "a batch whose ends overlap", head: `[` + reply1 + `,` + reply2 + `,`, tail: `},` + reply2 + `]`,
			want: "response 1, response 2",
		},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			line := Read(&frame.Frame{Cut: true, Body: test.head, Tail: test.tail}, testMaxDepth)
			require.Equal(t, test.want, describe(line))
			require.Equal(t, Cut, line.Flaw)
			require.Equal(t, test.noise, line.Noise)
		})
	}
}

func TestACutResultKeepsIsError(t *testing.T) {
	const head = `{"jsonrpc":"2.0","result":{"content":[{"text":"aa`
	for tail, want := range map[string]bool{
		`zz"}], "isError": true}, "id": 1}`: true,
		`zz"}],"isError":true}}`:            true,
		`zz"}],"isError":false},"id":1}`:    false,
	} {
		line := Read(&frame.Frame{Cut: true, Body: head, Tail: tail}, testMaxDepth)
		require.Len(t, line.Messages, 1)
		require.Equal(t, want, line.Messages[0].Result.Get("isError").Bool(), tail)
	}
}

func TestOneLine(t *testing.T) {
	require.Equal(t, `{ "a": "x\ny"}`, OneLine("{\r\n \"a\": \"x\\ny\"\n}"))
	require.Equal(t, reply1, OneLine(reply1))
}
