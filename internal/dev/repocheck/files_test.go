package repocheck

import (
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mcpotel/mcpotel/internal/dev/testkit"
)

// filesEndingIn lists the project's own files, by their paths from its top.
func filesEndingIn(t *testing.T, suffix string) (paths []string) {
	notOurs := []string{".git", "bin", "dist", "node_modules"}
	err := fs.WalkDir(os.DirFS(testkit.Path(".")), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && slices.Contains(notOurs, entry.Name()):
			return fs.SkipDir
		case strings.HasSuffix(path, suffix):
			paths = append(paths, path)
		}
		return nil
	})
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	return paths
}
