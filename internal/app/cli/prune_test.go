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
	for name, days := range map[string]int{"live": 90, "notes": 80, "unshipped": 70, "old": 60, "recent": 2, "new": 1} {
		path, content := filepath.Join(dir, name), testkit.Recording(t, fmt.Sprintf(`start {"session":%q}`, name)+"\n"+testkit.Calls(1, 10_000))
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
	testkit.Write(t, filepath.Join(dir, "..", "cursors", "unshipped.86c6ff7e022b0f85.json"), `{"version":1,"session":"unshipped","collector":"http://127.0.0.1:4319","seq":1}`)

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
	_, left = prune("--max-size", "25KB")
	require.Equal(t, []string{"live", "new", "notes"}, left)
	said, left = prune("--max-size", "1")
	require.Contains(t, said, "over --max-size")
	require.Equal(t, []string{"live", "notes"}, left)
}
