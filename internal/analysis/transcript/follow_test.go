package transcript_test

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mcpotel/mcpotel/internal/analysis/transcript"
	"github.com/mcpotel/mcpotel/internal/base/follow"
	"github.com/mcpotel/mcpotel/internal/dev/testkit"
)

// follower keeps what a transcript.Follower delivers and warns of. It is its own store, which holds JSON.
type follower struct {
	*transcript.Follower
	t      *testing.T
	got    collected
	warned []error
	stored map[string]string
}

func newFollower(t *testing.T, dir string, opts transcript.FollowOptions) *follower {
	f := &follower{t: t, stored: map[string]string{}}
	opts.Paths = []string{dir}
	opts.Idle = time.Hour
	opts.Warn = func(err error) { f.warned = append(f.warned, err) }
	f.Follower = transcript.NewFollower(opts, f.got.add)
	f.Marks = f
	return f
}

func (f *follower) Load(path string) transcript.Mark {
	var mark transcript.Mark
	if stored := f.stored[path]; stored != "" {
		require.NoError(f.t, json.Unmarshal([]byte(stored), &mark))
	}
	return mark
}

func (f *follower) Save(path string, mark transcript.Mark) {
	data, err := json.Marshal(mark)
	require.NoError(f.t, err)
	f.stored[path] = string(data)
}

// news polls, and returns the names of the spans that this delivered.
func (f *follower) news() []string {
	f.got = nil
	require.NoError(f.t, f.Poll(f.t.Context()))
	return f.got.names()
}

func makeOld(t *testing.T, path string) {
	old := time.Now().Add(-2 * time.Hour)
	require.NoError(t, os.Chtimes(path, old, old))
}

func TestFollowerEndsATurnWhenTheFileGoesQuiet(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "s1.jsonl")
	f := newFollower(t, dir, transcript.FollowOptions{})

	testkit.Write(t, path, "")
	require.Empty(t, f.news())

	asked := file(prompt("Go"), use("m1", "t1", "Read", 1))
	testkit.Write(t, path, asked+result("t1", "a"))
	require.Equal(t, []string{"chat opus"}, f.news(), "the result's line has not ended")

	testkit.Write(t, path, asked+file(result("t1", "a"), use("m1", "t2", "Bash", 1)))
	require.Equal(t, []string{"execute_tool Read"}, f.news())
	require.Empty(t, f.news())

	makeOld(t, path)
	require.Equal(t, []string{"invoke_agent claude-code"}, f.news(), "Bash may still be running")
	require.Empty(t, f.news())
	require.Empty(t, f.warned)
}

// releasedMark is a mark at the end of content, as the first release stored it.
func releasedMark(content, paused string) string {
	head := base64.StdEncoding.EncodeToString([]byte(content[:96]))
	return fmt.Sprintf(`{"offset":%d,"paused":%s,"head":%q}`, len(content), paused, head)
}

func TestFollowerResumesFromAReleasedMark(t *testing.T) {
	sent := file(prompt("Go"), use("m1", "t1", "Read", 1), result("t1", "a"), use("m1", "t2", "Bash", 1))
	rest := file(result("t2", "b"), prompt("Next"))
	replacement := file(use("m9", "t9", "Grep", 0), result("t9", "c"))

	for name, test := range map[string]struct {
		mark, content string
		want          []string
	}{
		"in a turn": {
			mark:    releasedMark(sent, "false"),
			content: sent + rest,
			want:    []string{"execute_tool Bash", "invoke_agent claude-code"},
		},
		"after a pause": {
			mark:    releasedMark(sent, "true"),
			content: sent + rest,
			want:    []string{"execute_tool Bash"},
		},
		"with a BOM": {
			mark:    releasedMark("\ufeff"+sent, "true"),
			content: "\ufeff" + sent + rest,
			want:    []string{"execute_tool Bash"},
		},
		"another file": {
			mark:    releasedMark(sent, "false"),
			content: replacement,
			want:    []string{"execute_tool Grep"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "s1.jsonl")
			testkit.Write(t, path, test.content)
			f := newFollower(t, path, transcript.FollowOptions{})
			f.stored[path] = test.mark

			require.Equal(t, test.want, f.news())
			require.Equal(t, releasedMark(test.content, "false"), f.stored[path])
		})
	}
}

func TestFollowerWithOnceReadsOnlyRecentTranscripts(t *testing.T) {
	dir := t.TempDir()
	testkit.Write(t, filepath.Join(dir, "new.jsonl"), file(use("m1", "t1", "Read", 0)))
	testkit.Write(t, filepath.Join(dir, "old.jsonl"), file(use("m2", "t2", "Old", 0)))
	makeOld(t, filepath.Join(dir, "old.jsonl"))
	testkit.Write(t, filepath.Join(dir, "agent-a1.meta.json"), "{}")
	testkit.Write(t, filepath.Join(dir, "notes.txt"), "hello")

	opts := transcript.FollowOptions{Options: follow.Options{Once: true}, Since: time.Now().Add(-time.Hour)}
	f := newFollower(t, dir, opts)
	require.NoError(t, f.Run(t.Context(), time.Hour))

	require.Equal(t, []string{"invoke_agent claude-code", "transcript end", "execute_tool Read"}, f.got.names())
	require.Len(t, f.warned, 1)
	require.ErrorIs(t, f.warned[0], transcript.ErrForeign)
}

func TestFollowerEndsWithTheErrorOfItsConsumer(t *testing.T) {
	path := filepath.Join(t.TempDir(), "s1.jsonl")
	testkit.Write(t, path, file(use("m1", "t1", "Read", 1)))
	full := errors.New("full")

	opts := transcript.FollowOptions{Options: follow.Options{Paths: []string{path}}}
	f := transcript.NewFollower(opts, func(ptrace.Traces) error { return full })
	require.ErrorIs(t, f.Run(t.Context(), time.Hour), full)
}
