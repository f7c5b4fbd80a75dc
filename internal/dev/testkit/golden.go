package testkit

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/ptrace"
)

// Update has tests rewrite what they expect.
var Update = flag.Bool("update", false, "rewrite the expected output in testdata")

// Cases runs the archives in testdata. Each case in one is a script, NAME, and its spans, NAME.want.
func Cases(t *testing.T, analyse func(t *testing.T, script string) []ptrace.Traces) {
	paths, err := filepath.Glob("testdata/*.txtar")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		runArchive(t, path, analyse)
	}
}

func runArchive(t *testing.T, path string, analyse func(t *testing.T, script string) []ptrace.Traces) {
	archive, err := txtar.ParseFile(path)
	require.NoError(t, err)
	contents := map[string]string{}
	for _, file := range archive.Files {
		contents[file.Name] = string(file.Data)
	}

	updated := &txtar.Archive{Comment: archive.Comment}
	topic := strings.TrimSuffix(filepath.Base(path), ".txtar")
	for _, script := range archive.Files {
		if strings.HasSuffix(script.Name, ".want") {
			continue
		}
		t.Run(topic+"/"+script.Name, func(t *testing.T) {
			got := Render(analyse(t, string(script.Data))) + "\n"
			updated.Files = append(updated.Files, script, txtar.File{Name: script.Name + ".want", Data: []byte(got)})
			if !*Update {
				require.Equal(t, contents[script.Name+".want"], got)
			}
		})
	}
	if *Update {
		require.NoError(t, os.WriteFile(path, txtar.Format(updated), 0o600))
	}
}
