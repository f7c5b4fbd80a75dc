package redact

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mcpotel/mcpotel/internal/wire/frame"
)

func TestBadRulesAreRefused(t *testing.T) {
	for want, rules := range map[string]Rules{
		"is not a JSONPath":              {Paths: []string{"ssn"}},
		"missing closing )":              {Patterns: []string{"("}},
		"matches where there is nothing": {Patterns: []string{"x*"}},
	} {
		_, err := New(rules)
		require.ErrorContains(t, err, want)
	}
}

func TestANilScrubberChangesNothing(t *testing.T) {
	var s *Scrubber
	for _, scrub := range []func(string) string{s.Message, s.Text, s.Sentence, s.Name, s.Label, s.File} {
		require.Equal(t, "/a/"+token, scrub("/a/"+token))
	}
	s.NoteSecretFields([]string{"word"})
	require.False(t, s.Frame(&frame.Frame{Body: token}, ""))
	require.True(t, s.IsKey("password"))
	require.False(t, s.IsKey("tax_id"))
}

func TestAUserKeyMatchesAnySpelling(t *testing.T) {
	s := newScrubber(t, userRules)
	for key, want := range map[string]bool{"tax_id": true, "taxId": true, "TAX-ID": true, "tax": false} {
		require.Equal(t, want, s.IsKey(key), key)
	}
}

func TestOnlyTheLatestSecretsAreRemembered(t *testing.T) {
	s := newScrubber(t, Rules{})
	for i := range maxLearned + 1 {
		s.Message(fmt.Sprintf(`{"password":"hunter%03d"}`, i))
	}
	require.Equal(t, "hunter000 [redacted] [redacted]", s.Sentence("hunter000 hunter001 hunter064"))
	require.Equal(t, "hunter064", s.Name("hunter064"), "names go by no learned value")
}

func TestLabelsChangeOnlyWhenTheyLeaveTheMachine(t *testing.T) {
	require.Equal(t, "ACME-1", newScrubber(t, userRules).Label("ACME-1"))

	s := newScrubber(t, Rules{Patterns: userRules.Patterns, Machine: true})
	require.Equal(t, "files", s.Label("files"))
	require.Regexp(t, `^db-\[redacted \w{6}\]$`, s.Label("db-ACME-1"))
	require.NotEqual(t, s.Label("db-ACME-1"), s.Label("db-ACME-2"))
}

func TestTheHomeFolderIsHiddenWithTheMachine(t *testing.T) {
	t.Setenv("HOME", "/home/ann/")
	t.Setenv("USERPROFILE", "/home/ann/") // for Windows
	s := newScrubber(t, Rules{Machine: true})
	for text, want := range map[string]string{
		"open /home/ann/notes": "open [redacted]/notes",
		"/home/ann":            "[redacted]",
		"/home/anna/notes":     "/home/anna/notes",
		"/mnt/home/ann":        "/mnt/home/ann",
	} {
		require.Equal(t, want, s.Sentence(text))
	}
	require.Equal(t, "/home/ann", newScrubber(t, Rules{}).Sentence("/home/ann"))
}
