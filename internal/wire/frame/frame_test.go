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

func message(body string) Frame {
	check := jsonscan.Check(body)
	return Frame{Session: "a1", Seq: 2, Time: time.Unix(1, 5).UTC(), Kind: Message, Dir: ToClient, Body: body, EOL: "\n", Embedded: Embeddable(body, &check)}
}

func TestStoresEachBodyInAFormThatReadersTake(t *testing.T) {
	nested := func(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }
	for body, member := range map[string]string{
		`{ "b":1.0, "a":"\u0041<é" }`: "message", nested(100): "message",
		nested(101): "text", "{\r}": "text", `["\ud800"]`: "text", " {}": "text", "{} ": "text", "42": "text", "": "text",
		"[\"\xff\"]": "base64", strings.Repeat("\x00", 100_000): "base64",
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

func TestParseNamesTheFault(t *testing.T) {
	good := `{"session":"a1","seq":2,"time":"2026-01-01T00:00:00Z","kind":"message","dir":"c2s","text":"","new":{}}`
	_, err := Parse(good)
	require.NoError(t, err)
	for want, edit := range map[string][2]string{
		"cut short": {`{}}`, ""}, "not JSON": {`"new"`, "\n\"new\""}, "not UTF-8": {"new", "\xff"}, "no valid session": {"a1", "../a"},
		"no valid seq": {":2,", ":0,"}, "no valid time": {"2026", "9999"}, "no valid dir": {"c2s", "up"}, "no valid message": {`"text":""`, `"base64":"!"`},
		"format version 2": {`"new"`, `"format":"mcpotel","version":2,"new"`},
	} {
		_, err := Parse(strings.Replace(good, edit[0], edit[1], 1))
		require.ErrorContains(t, err, want)
	}
}

func FuzzRoundTrip(f *testing.F) {
	for _, seed := range []string{`{"a":1}`, "x\"\\\x00\r\u2028\u0085\ufffd", "\xff\xfe", `{"version":9,"format":"mcpotel","seq":7}`, ""} {
		f.Add(seed)
	}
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
