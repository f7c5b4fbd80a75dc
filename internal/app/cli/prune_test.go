package cli

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mcpotel/mcpotel/internal/dev/testkit"
	"github.com/mcpotel/mcpotel/internal/wire/recording"
)

func TestPrune(t *testing.T) {
	dir := testkit.Home(t)
	ageInDays := map[string]int{"live": 90, "notes": 80, "unshipped": 70, "old": 60, "recent": 2, "new": 1}
	for name, days := range ageInDays {
		path := filepath.Join(dir, name)
		content := testkit.Recording(t, fmt.Sprintf(`start {"session":%q}`, name)+"\n"+testkit.Calls(1, 10_000))
		if name == "notes" {
			content = "mine"
		}
		testkit.Write(t, path, content)
		then := time.Now().AddDate(0, 0, -days)
		require.NoError(t, os.Chtimes(path, then, then))
	}
	live, err := recording.OpenAppend(filepath.Join(dir, "live"))
	require.NoError(t, err)
	defer live.Close()
	cursor := filepath.Join(dir, "..", "cursors", "unshipped.86c6ff7e022b0f85.json")
	testkit.Write(t, cursor, `{"version":1,"session":"unshipped","collector":"http://127.0.0.1:4319","seq":1}`)

	prune := func(args ...string) (said string, left []string) {
		out, _ := exec.Command("mcpotel", append([]string{"prune"}, args...)...).CombinedOutput()
		entries, err := os.ReadDir(dir)
		require.NoError(t, err)
		for _, entry := range entries {
			left = append(left, entry.Name())
		}
		return string(out), left
	}

	said, left := prune()
	require.Contains(t, said, "say what to delete")
	require.Len(t, left, 6)

	said, left = prune("--older-than", "30d", "--dry-run")
	require.Contains(t, said, "would delete 2 recordings")
	require.Len(t, left, 6)

	said, left = prune("--older-than", "30d")
	require.Regexp(t, `^mcpotel: warning: \S+unshipped has not been shipped whole; .*\ndeleted \S+unshipped`, said)
	require.Equal(t, []string{"live", "new", "notes", "recent"}, left)
	require.NoFileExists(t, cursor)

	_, left = prune("--max-size", "25KB")
	require.Equal(t, []string{"live", "new", "notes"}, left)

	said, left = prune("--max-size", "1")
	require.Contains(t, said, "over --max-size")
	require.Equal(t, []string{"live", "notes"}, left)
}

func TestPruneLimitsPick(t *testing.T) {
	daysAgo := func(days int) time.Time { return testkit.Epoch.AddDate(0, 0, -days) }
	recordings := []storedRecording{
		{path: "live", size: 1, written: daysAgo(40), live: true},
		{path: "old", size: 5, written: daysAgo(30)},
		{path: "middle", size: 4, written: daysAgo(20)},
		{path: "new", size: 3, written: daysAgo(10)},
	}

	for name, test := range map[string]struct {
		limits    pruneLimits
		picked    []string
		remaining int64
	}{
		"no limit":                {remaining: 13},
		"by age":                  {limits: pruneLimits{writtenSince: daysAgo(15)}, picked: []string{"old", "middle"}, remaining: 4},
		"exactly at the age":      {limits: pruneLimits{writtenSince: daysAgo(30)}, remaining: 13},
		"exactly at the size":     {limits: pruneLimits{maxSize: 13}, remaining: 13},
		"a live one counts":       {limits: pruneLimits{maxSize: 12}, picked: []string{"old"}, remaining: 8},
		"a live one stays":        {limits: pruneLimits{maxSize: 1}, picked: []string{"old", "middle", "new"}, remaining: 1},
		"by age and then by size": {limits: pruneLimits{writtenSince: daysAgo(25), maxSize: 4}, picked: []string{"old", "middle"}, remaining: 4},
	} {
		t.Run(name, func(t *testing.T) {
			picked, remaining := test.limits.pick(recordings)
			var paths []string
			for _, r := range picked {
				paths = append(paths, r.path)
			}
			require.Equal(t, test.picked, paths)
			require.Equal(t, test.remaining, remaining)
		})
	}
}
