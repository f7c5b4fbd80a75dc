package frame

import (
	"encoding/json"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"github.com/mcpotel/mcpotel/internal/base/jsonscan"
)

var testTime = time.Unix(1, 5).UTC()

// message is the frame that a shim makes of a line from the server.
func message(body string) Frame {
	check := jsonscan.Check(body)
	return Frame{
		Session:  "a1",
		Seq:      2,
		Time:     testTime,
		Kind:     Message,
		Dir:      ToClient,
		Body:     body,
		EOL:      "\n",
		Embedded: Embeddable(body, &check),
	}
}

func TestStoresEachBodyInAFormThatReadersTake(t *testing.T) {
	nested := func(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }
	for body, member := range map[string]string{
		`{ "b":1.0, "a":"\u0041<é" }`: "message",
		nested(100):                   "message",

		nested(101):  "text",
		"{\r}":       "text",
		`["\ud800"]`: "text",
		" {}":        "text",
		"{} ":        "text",
		"42":         "text",
		"":           "text",

		"[\"\xff\"]":                    "base64",
		strings.Repeat("\x00", 100_000): "base64",
	} {
		f := message(body)
		line := string(Append(nil, &f))
		require.Contains(t, line, `,"`+member+`":`, "%.40q", body)
		require.Equal(t, member == "message", strings.HasSuffix(line, ":"+body+"}"))
	}
}

func TestCutInsideACharacterStaysText(t *testing.T) {
	f := message(strings.Repeat("€", 200)).Stub("too large")
	got, err := Parse(string(Append(nil, &f)))
	require.NoError(t, err)
	require.Equal(t, strings.Repeat("€", 85), got.Body)
	require.EqualValues(t, 600, got.WireSize())
}

func TestStub(t *testing.T) {
	head := strings.Repeat("h", stubEndSize)
	tail := strings.Repeat("t", stubEndSize)
	tests := []struct {
		name        string
		given, want Frame
	}{
		{
			name:  "a small frame stays whole",
			given: Frame{Body: head, Embedded: true},
			want:  Frame{Body: head, Embedded: true, Refused: "why"},
		},
		{
			name:  "a large one keeps both ends",
			given: Frame{Body: head + "middle" + tail, Embedded: true},
			want:  Frame{Body: head, Tail: tail, Cut: true, Size: 518, Refused: "why"},
		},
		{
			name:  "one that was cut keeps its own size and tail",
			given: Frame{Body: head + "middle", Tail: "end", Cut: true, Size: 9000},
			want:  Frame{Body: head, Tail: "end", Cut: true, Size: 9000, Refused: "why"},
		},
	}
	for _, test := range tests {
		require.Equal(t, test.want, test.given.Stub("why"), test.name)
	}
}

func TestDirection(t *testing.T) {
	require.Equal(t, ToClient, ToServer.Reverse())
	require.Equal(t, ToServer, ToClient.Reverse())
	require.Equal(t, "client", ToServer.Sender())
	require.Equal(t, "server", ToClient.Sender())
}

func TestLast(t *testing.T) {
	require.EqualValues(t, 2, (&Frame{Seq: 2}).Last())
	require.EqualValues(t, 9, (&Frame{Seq: 2, Kind: Omitted, Through: 9}).Last())
}

func TestValidSession(t *testing.T) {
	for id, want := range map[string]bool{
		"2026-a1":               true,
		strings.Repeat("a", 64): true,
		strings.Repeat("a", 65): false,
		"":                      false,
		"A1":                    false,
		"../a":                  false,
	} {
		require.Equal(t, want, ValidSession(id), id)
	}
}

func TestTheFirstCredentialCounts(t *testing.T) {
	var h HTTP
	require.Nil(t, h.Credential())

	h.Credentials = []Credential{{Name: "Authorization"}, {Name: "key"}}
	require.Equal(t, "Authorization", h.Credential().Name)
}

func FuzzRoundTrip(f *testing.F) {
	f.Add(`{"a":1}`)
	f.Add("x\"\\\x00\r\u2028\u0085\ufffd")
	f.Add("\xff\xfe")
	f.Add(`{"version":9,"format":"mcpotel","seq":7}`)
	f.Add("")

	f.Fuzz(func(t *testing.T, body string) {
		_, _ = Parse(body) // must not panic

		want := message(strings.ReplaceAll(body, "\n", ""))
		line := Append(nil, &want)
		require.True(t, json.Valid(line) && utf8.Valid(line))
		require.NotContains(t, string(line), "\r")

		got, err := Parse(string(line))
		require.NoError(t, err)
		require.Equal(t, want, got)
	})
}
