package paths_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mcpotel/mcpotel/internal/base/paths"
)

func TestPathsAreJudgedByWhereTheyLead(t *testing.T) {
	folder := t.TempDir()
	file := filepath.Join(folder, "file")
	link := filepath.Join(folder, "link")
	missing := filepath.Join(folder, "missing")
	require.NoError(t, os.WriteFile(file, nil, 0o600))
	require.NoError(t, os.Symlink(folder, link))

	require.True(t, paths.IsFolder(link))
	require.False(t, paths.IsFolder(file))
	require.False(t, paths.IsFolder(missing))

	require.True(t, paths.IsSame(link, folder))
	require.False(t, paths.IsSame(file, folder))
	require.False(t, paths.IsSame(missing, missing))
}
