package shim

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mcpotel/mcpotel/internal/dev/testkit"
	"github.com/mcpotel/mcpotel/internal/wire/frame"
)

// recordOne records a session with one message, and returns the recordings in the home.
func recordOne(t *testing.T, opts Options, message string) []string {
	sessions := testkit.Home(t)
	s := openSession(&frame.Header{Label: "files"}, opts)
	s.Append([]frame.Frame{{Kind: frame.Message, Dir: frame.ToServer, Body: message, EOL: "\n", Embedded: true}})
	s.close(&frame.Exit{}, nil)
	return testkit.ReadAll(sessions)
}

func TestASessionIsScrubbedBeforeItIsWritten(t *testing.T) {
	opts := Options{Label: "mine", Run: "nightly", Redact: true, RedactKeys: []string{"ssn"}}
	entries := testkit.Entries(t, recordOne(t, opts, `{"params":{"ssn":"123"}}`)[0])

	require.Len(t, entries, 3)
	require.Equal(t, &frame.Header{Label: "mine", Run: "nightly", Scrubbed: true}, entries[0].Frame.Header)
	require.Equal(t, `{"params":{"ssn":"[redacted]"}}`, entries[1].Frame.Body)
	require.Equal(t, frame.End, entries[2].Frame.Kind)
}

func TestNothingIsRecordedWithARuleThatDoesNotParse(t *testing.T) {
	require.Empty(t, recordOne(t, Options{Redact: true, RedactPatterns: []string{"("}}, `{}`))
}
