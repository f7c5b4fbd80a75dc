package input_test

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mcpotel/mcpotel/internal/app/engine"
	"github.com/mcpotel/mcpotel/internal/app/input"
	"github.com/mcpotel/mcpotel/internal/dev/testkit"
	"github.com/mcpotel/mcpotel/internal/wire/frame"
	"github.com/mcpotel/mcpotel/internal/wire/recording"
)

// The second argument of Follow.
const (
	withHome    = true
	withoutHome = false
)

// errEnough ends the following of a test.
var errEnough = errors.New("enough")

// stderrUntil follows recordings until a line of stderr says last, and returns all those lines.
func stderrUntil(t *testing.T, in engine.Input, last string) []string {
	var said []string
	err := in.Frames(func(batch []recording.Entry) error {
		for _, e := range batch {
			if e.Frame.Kind == frame.Stderr {
				said = append(said, e.Frame.Body)
			}
			if e.Frame.Body == last {
				return errEnough
			}
		}
		return nil
	})
	require.ErrorIs(t, err, errEnough)
	return said
}

func TestFollowingAMixedFolderWarnsOnlyOfWhatIsNeitherKind(t *testing.T) {
	f := newFixture(t)
	testkit.Write(t, "d/t.jsonl", claudeTranscript("s1", "Bash", ""))
	testkit.Write(t, "d/notes.txt", "hello")
	// The follower reports on files after a batch, so this one takes two.
	f.record("d/a.jsonl", strings.Repeat("! more\n", 600)+"! last")
	s := f.resolve(input.Scope{}, "d")

	require.Len(t, stderrUntil(t, s.Follow(t.Context(), withoutHome), "last"), 601)
	err := s.Follow(t.Context(), withoutHome).Transcripts(func(ptrace.Traces) error { return errEnough })
	require.ErrorIs(t, err, errEnough)

	require.Equal(t, []string{
		"d/notes.txt:1: this is not a recording or a transcript; mcpotel reads recordings and agent transcripts",
	}, f.warnings)
}

func TestFollowingANamedFileThatIsNoRecordingFails(t *testing.T) {
	f := newFixture(t)
	testkit.Write(t, "notes.txt", "hello")
	in := f.resolve(input.Scope{}, "notes.txt").Follow(t.Context(), withoutHome)
	err := in.Frames(func([]recording.Entry) error { return nil })
	require.ErrorContains(t, err, "notes.txt:1: this is not a recording or a transcript")
}

func TestFollowingTheHomeTakesTheRunningSessions(t *testing.T) {
	f := newFixture(t)
	f.recordInHome("ended.jsonl", "! ended in the home\nend")
	f.recordInHome("live.jsonl", "! running in the home")
	f.record("ended.jsonl", `start {"session":"b1"}`+"\n! ended outside\nend")
	f.record("shared.jsonl", `start {"session":"c1"}`+"\n! earlier in the file\nend\n"+
		`start {"session":"c2","after":"1m"}`+"\n! running outside")
	recording.PostSignpost("b1", "ended.jsonl")
	recording.PostSignpost("c2", "shared.jsonl")
	for _, path := range []string{filepath.Join(f.sessions, "live.jsonl"), "shared.jsonl"} {
		live, err := recording.OpenAppend(path)
		require.NoError(t, err)
		t.Cleanup(func() { _ = live.Close() })
	}

	said := stderrUntil(t, input.Nothing(f.warn).Follow(t.Context(), withHome), "running outside")
	require.Equal(t, []string{"running in the home", "running outside"}, said)
}
