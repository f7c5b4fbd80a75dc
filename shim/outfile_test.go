package shim

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mcpotel/mcpotel/internal/dev/testkit"
)

func TestWhereTheRecordingGoes(t *testing.T) {
	sessions := testkit.Home(t)
	dir := t.TempDir()
	in := func(names ...string) string { return filepath.Join(dir, filepath.Join(names...)) }
	testkit.Write(t, in("notes.txt"), "no recording\n")
	t.Setenv("TMPDIR", dir)
	t.Setenv("TMP", dir) // for Windows

	for name, test := range map[string]struct{ out, want string }{
		"the home":            {out: "", want: filepath.Join(sessions, "name.jsonl")},
		"a folder":            {out: dir, want: in("name.jsonl")},
		"a new folder":        {out: in("new") + "/", want: in("new", "name.jsonl")},
		"a file":              {out: in("run.jsonl"), want: in("run.jsonl")},
		"beside another file": {out: in("notes.txt"), want: in("notes-1234.jsonl")},
		"the temporary one":   {out: in("notes.txt", "impossible"), want: in("mcpotel-name.jsonl")},
	} {
		t.Run(name, func(t *testing.T) {
			file, err := createRecording(test.out, "name.jsonl", "1234")
			require.NoError(t, err)
			defer file.Close()
			require.Equal(t, test.want, file.Name())
		})
	}
}
