package home

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

// tempUserHome gives the user a home folder that is the test's own.
func tempUserHome(t *testing.T) string {
	dir := t.TempDir()
	t.Setenv("HOME", dir)
	t.Setenv("USERPROFILE", dir)
	return dir
}

func TestDir(t *testing.T) {
	user := tempUserHome(t)
	elsewhere := t.TempDir()
	for variable, want := range map[string]string{
		"":        filepath.Join(user, ".local", "state", "mcpotel"),
		elsewhere: elsewhere,
		"~/mine":  filepath.Join(user, "mine"),
	} {
		t.Setenv("MCPOTEL_HOME", variable)
		got, err := Dir()
		require.NoError(t, err)
		require.Equal(t, want, got)
	}
}

func TestFoldersInTheHome(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("MCPOTEL_HOME", dir)
	for name, find := range map[string]func() (string, error){
		"backups":     BackupsDir,
		"sessions":    SessionsDir,
		"cursors":     CursorsDir,
		"elsewhere":   SignpostsDir,
		"authorities": AuthoritiesDir,
	} {
		got, err := find()
		require.NoError(t, err)
		require.Equal(t, filepath.Join(dir, name), got)
	}
}

func TestExpandTilde(t *testing.T) {
	user := tempUserHome(t)
	for given, want := range map[string]string{
		"~":      user,
		"~/a":    user + "/a",
		"~bob/a": "~bob/a",
		"/a/~":   "/a/~",
		"":       "",
	} {
		require.Equal(t, want, ExpandTilde(given))
	}
}
