package toolset_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mcpotel/mcpotel/internal/dev/testkit"
	"github.com/mcpotel/mcpotel/internal/model/toolset"
)

// FuzzBaseline checks that one which loads can be saved, and loads again.
func FuzzBaseline(f *testing.F) {
	f.Add(testkit.Read(testkit.Path("testdata/formats/v1/baseline.json")))
	path := filepath.Join(f.TempDir(), "baseline.json")
	f.Fuzz(func(t *testing.T, content string) {
		testkit.Write(t, path, content)
		baseline, err := toolset.Load(path)
		if err != nil {
			require.ErrorContains(t, err, path)
			return
		}
		var saved strings.Builder
		require.NoError(t, baseline.Write(&saved))
		testkit.Write(t, path, saved.String())
		_, err = toolset.Load(path)
		require.NoError(t, err)
	})
}
