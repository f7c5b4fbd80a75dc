package hosts

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mcpotel/mcpotel/internal/dev/testkit"
)

func TestFoldersInAHostsReach(t *testing.T) {
	top, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	for _, file := range []string{"repo/.git/HEAD", "repo/a/b/file", "plain/a/file"} {
		testkit.Write(t, filepath.Join(top, file), "")
	}

	for _, test := range []struct{ host, dir, want string }{
		{host: "codex", dir: "repo/a/b", want: "repo/a/b repo/a repo"},
		{host: "opencode", dir: "repo/a/b", want: "repo/a/b repo/a repo"},
		{host: "claude-code", dir: "repo/a/b", want: "repo/a/b repo/a repo"},
		{host: "gemini", dir: "repo/a/b", want: "repo/a/b repo"},
		{host: "codex", dir: "plain/a", want: "plain/a"},
		{host: "opencode", dir: "plain/a", want: "plain/a plain ."},
	} {
		t.Chdir(filepath.Join(top, test.dir))
		h := Find(test.host)

		var got []string
		for _, folder := range strings.Fields("repo/a/b repo/a repo plain/a plain .") {
			if slices.Contains(h.files(), filepath.Join(top, folder, h.projectFiles[0])) {
				got = append(got, folder)
			}
		}
		require.Equal(t, test.want, strings.Join(got, " "), "%+v", test)
	}
}
