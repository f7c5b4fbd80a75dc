package frame

import (
	"cmp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// TestFormat holds the bytes of each kind of line, which every release must be able to read.
func TestFormat(t *testing.T) {
	const common = `"session":"a1","seq":2,"time":"1970-01-01T00:00:01.000000005Z",`
	tests := []struct {
		name  string
		frame Frame
		line  string
	}{
		{
			name:  "start",
			frame: Frame{Kind: Start, Header: &Header{Label: "<a>", Command: []string{"srv"}}},
			line:  `{"format":"mcpotel","version":1,` + common + `"kind":"start","label":"<a>","command":["srv"]}`,
		},
		{
			name:  "message",
			frame: Frame{Kind: Message, Dir: ToServer, Body: `{"id": 1}`, Embedded: true, EOL: "\r\n", Redacted: true},
			line:  `{` + common + `"kind":"message","redacted":true,"dir":"c2s","eol":"\r\n","message":{"id": 1}}`,
		},
		{
			name:  "message in an event",
			frame: Frame{Kind: Message, Dir: ToClient, Body: "\xff", Exchange: 3, EventID: "e1", Decoded: true},
			line:  `{` + common + `"kind":"message","exchange":3,"event_id":"e1","decoded":true,"dir":"s2c","base64":"/w=="}`,
		},
		{
			name:  "stub",
			frame: Frame{Kind: Message, Dir: ToClient, Body: "ab", Cut: true, Size: 99, Tail: "yz", Refused: "413"},
			line:  `{` + common + `"kind":"message","refused":"413","dir":"s2c","cut":true,"size":99,"tail":"yz","text":"ab"}`,
		},
		{
			name:  "stderr",
			frame: Frame{Kind: Stderr, Body: "é\t\"\\\x1b\u0085\u2028\u2029"},
			line:  `{` + common + `"kind":"stderr","text":"é\t\"\\\u001b\u0085\u2028\u2029"}`,
		},
		{
			name:  "response",
			frame: Frame{Kind: Response, Exchange: 3, HTTP: &HTTP{Status: 200}},
			line:  `{` + common + `"kind":"response","exchange":3,"status":200}`,
		},
		{
			name:  "event without details",
			frame: Frame{Kind: Event, Exchange: 3, HTTP: &HTTP{}},
			line:  `{` + common + `"kind":"event","exchange":3}`,
		},
		{name: "omitted", frame: Frame{Kind: Omitted, Through: 9}, line: `{` + common + `"kind":"omitted","through":9}`},
		{name: "tick", frame: Frame{Kind: Tick}, line: `{` + common + `"kind":"tick"}`},
		{name: "unknown kind", frame: Frame{Kind: "later"}, line: `{` + common + `"kind":"later"}`},
		{name: "end", frame: Frame{Kind: End, Exit: &Exit{}}, line: `{` + common + `"kind":"end","code":0}`},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			f := test.frame
			f.Session = "a1"
			f.Seq = 2
			f.Time = testTime
			f.EOL = cmp.Or(f.EOL, "\n")
			require.Equal(t, test.line, string(Append(nil, &f)))

			parsed, err := Parse(test.line)
			require.NoError(t, err)
			require.Equal(t, f, parsed)
		})
	}
}

func TestAnEncoderFollowsTheTime(t *testing.T) {
	var encoder Encoder
	f := message("{}")
	for _, step := range []time.Duration{0, 0, time.Second, -time.Second} {
		f.Time = f.Time.Add(step)
		require.Equal(t, string(Append(nil, &f)), string(encoder.Append(nil, &f)))
	}
}

func TestAStartWithoutALabelGetsOne(t *testing.T) {
	f, err := Parse(`{"session":"a1","seq":1,"time":"2026-01-01T00:00:00Z","kind":"start"}`)
	require.NoError(t, err)
	require.Equal(t, UnknownLabel, f.Header.Label)
}

func TestParseNamesTheFault(t *testing.T) {
	const good = `{"session":"a1","seq":2,"time":"2026-01-01T00:00:00Z","kind":"message","dir":"c2s","text":"","new":{}}`
	_, err := Parse(good)
	require.NoError(t, err)

	tests := []struct{ replace, with, wantErr string }{
		{replace: `{}}`, with: "", wantErr: "cut short"},
		{replace: `"new"`, with: "\n\"new\"", wantErr: "not JSON"},
		{replace: "new", with: "\xff", wantErr: "not UTF-8"},
		{replace: "a1", with: "../a", wantErr: "no valid session"},
		{replace: ":2,", with: ":0,", wantErr: "no valid seq"},
		{replace: ":2,", with: ":9007199254740992,", wantErr: "no valid seq"},
		{replace: "2026", with: "9999", wantErr: "no valid time"},
		{replace: `"new"`, with: `"through":5,"new"`, wantErr: "no valid through"},
		{replace: `"message"`, with: `""`, wantErr: "no valid kind"},
		{replace: "c2s", with: "up", wantErr: "no valid dir"},
		{replace: `"text":""`, with: `"base64":"!"`, wantErr: "no valid message"},
		{replace: `"message"`, with: `"end","code":"x"`, wantErr: "not a valid end frame"},
		{replace: `"new"`, with: `"format":"mcpotel","version":2,"new"`, wantErr: "format version 2"},
	}
	for _, test := range tests {
		_, err := Parse(strings.Replace(good, test.replace, test.with, 1))
		require.ErrorContains(t, err, test.wantErr)
	}
}
