package recording_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mcpotel/mcpotel/internal/base/home"
	"github.com/mcpotel/mcpotel/internal/dev/testkit"
	"github.com/mcpotel/mcpotel/internal/wire/recording"
)

func TestRecordingInTheHomeNeedsNoSignpost(t *testing.T) {
	recording.PostSignpost("a1", filepath.Join(testkit.Home(t), "a.jsonl"))
	require.Empty(t, recording.Signposts())
}

func TestPostingRemovesTheSignpostsOfEndedSessions(t *testing.T) {
	testkit.Home(t)
	signposts, err := home.SignpostsDir()
	require.NoError(t, err)
	dir := t.TempDir()
	for _, name := range []string{"live", "shared"} {
		f, err := recording.OpenAppend(filepath.Join(dir, name))
		require.NoError(t, err)
		t.Cleanup(func() { _ = f.Close() })
	}
	post := func(session, file string, age time.Duration) {
		recording.PostSignpost(session, filepath.Join(dir, file))
		posted := time.Now().Add(-age)
		require.NoError(t, os.Chtimes(filepath.Join(signposts, session), posted, posted))
	}

	post("running", "live", 3*time.Hour)
	post("ended", "gone", 2*time.Hour)
	post("just-ended", "gone", 0)
	post("superseded", "shared", time.Hour)
	post("new", "shared", -time.Minute)

	var left []string
	for _, signpost := range recording.Signposts() {
		left = append(left, signpost.Session+" in "+filepath.Base(signpost.File))
	}
	require.Equal(t, []string{"running in live", "just-ended in gone", "new in shared"}, left)
}
