package redact

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mcpotel/mcpotel/internal/dev/testkit"
	"github.com/mcpotel/mcpotel/internal/wire/frame"
)

func TestFrames(t *testing.T) {
	for name, test := range map[string]struct{ in, want frame.Frame }{
		"a message": {
			in:   frame.Frame{Body: `{"password":"x"}`, Embedded: true},
			want: frame.Frame{Body: `{"password":"[redacted]"}`, Embedded: true, Redacted: true},
		},
		"a harmless one": {
			in:   frame.Frame{Body: `{"n":1}`, Embedded: true},
			want: frame.Frame{Body: `{"n":1}`, Embedded: true},
		},
		"the tail of a cut one": {
			in:   frame.Frame{Body: "start", Tail: "and " + token},
			want: frame.Frame{Body: "start", Tail: "and [redacted]", Redacted: true},
		},
		"an exit": {
			in:   frame.Frame{Exit: &frame.Exit{Error: "no " + token}},
			want: frame.Frame{Exit: &frame.Exit{Error: "no [redacted]"}, Redacted: true},
		},
		"a start": {
			in: frame.Frame{Header: &frame.Header{
				Command: []string{"/bin/node", "--dir=/src/app/", `C:\db\a.db`, "rel/path"},
				Cwd:     "/src",
				Client:  frame.Client{Name: "claude", PID: 42},
			}},
			want: frame.Frame{Redacted: true, Header: &frame.Header{
				Command:  []string{"node", "--dir=app", "a.db", "rel/path"},
				Client:   frame.Client{Name: "claude"},
				Scrubbed: true,
			}},
		},
		"a client on loopback": {
			in:   frame.Frame{HTTP: &frame.HTTP{Address: "127.0.0.1"}},
			want: frame.Frame{HTTP: &frame.HTTP{Address: "127.0.0.1"}},
		},
	} {
		t.Run(name, func(t *testing.T) {
			changed := newScrubber(t, Rules{Machine: true}).Frame(&test.in, "")
			require.Equal(t, test.want, test.in)
			require.Equal(t, test.want.Redacted, changed)
		})
	}
}

func TestAnotherMachinesAddressBecomesADigest(t *testing.T) {
	f := frame.Frame{HTTP: &frame.HTTP{Address: "192.0.2.7"}}
	newScrubber(t, Rules{Machine: true}).Frame(&f, "")
	require.Regexp(t, `^client-\w{3}$`, f.HTTP.Address)
}

func TestAHeaderThatMirrorsASecretIsMasked(t *testing.T) {
	const message = `{"params":{"name":"login","arguments":{"password":"abc","region":"eu"}}}`
	for _, test := range []struct{ name, value, message, want string }{
		{name: "Mcp-Param-Region", value: "eu", message: message, want: "eu"},
		{name: "Mcp-Param-Word", value: "abc", message: message, want: "[redacted]"},
		{name: "Mcp-Param-Word", value: "=?base64?YWJj?=", message: message, want: "[redacted]"},
		{name: "Mcp-Param-Tax-Id", value: "12", message: message, want: "[redacted]"},
		{name: "Mcp-Param-Region", value: "eu", want: "[redacted]"},
		{name: "Mcp-Name", value: "login", want: "login"},
		{name: "Mcp-Name", value: token, want: "[redacted]"},
		{name: "User-Agent", value: "for ACME-1", want: "for [redacted]"},
	} {
		original := &frame.HTTP{Headers: http.Header{test.name: {test.value}}}
		f := frame.Frame{HTTP: original}
		newScrubber(t, userRules).Frame(&f, test.message)
		require.Equal(t, test.want, f.HTTP.Headers.Get(test.name), "%+v", test)
		require.Equal(t, test.value, original.Headers.Get(test.name), "what the frame pointed to stays")
	}
}

func TestAPrivateKeyIsFollowedWithinItsSession(t *testing.T) {
	const data = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj"
	s := newScrubber(t, Rules{})
	scrub := func(session, line string) string {
		f := frame.Frame{Session: session, Kind: frame.Stderr, Body: line}
		s.Frame(&f, "")
		return f.Body
	}

	scrub("a", "-----BEGIN PRIVATE KEY-----")
	require.Equal(t, "[redacted]", scrub("a", data))
	require.Equal(t, data, scrub("b", data))
	scrub("a", "-----END PRIVATE KEY-----")
	require.Equal(t, data, scrub("a", data))
}

func TestBodyOf(t *testing.T) {
	entries := testkit.Entries(t, testkit.Recording(t, `
		1 request
		2 request
		2 > {"n":2}
		3 request
		3 response
		3 > {"n":3}
		1 > {"n":1}
		4 request`))
	for at, want := range map[int]string{0: "", 1: `{"n":1}`, 2: `{"n":2}`, 4: "", 8: ""} {
		require.Equal(t, want, BodyOf(entries[at:]), "entry %d", at)
	}
}
