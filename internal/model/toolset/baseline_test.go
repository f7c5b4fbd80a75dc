package toolset_test

import (
	"io/fs"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/mcpotel/mcpotel/internal/dev/testkit"
	"github.com/mcpotel/mcpotel/internal/model/toolset"
)

func load(t *testing.T, content string) (toolset.Baseline, error) {
	path := filepath.Join(t.TempDir(), "tools.json")
	testkit.Write(t, path, content)
	return toolset.Load(path)
}

func TestBaselineIsWrittenInOrderAndReadBack(t *testing.T) {
	baseline := toolset.Baseline{
		"web":   {},
		"files": {"read": define(`{"description":"Reads <path>."}`)},
	}
	const want = `{
  "format": "mcpotel-baseline",
  "version": 1,
  "servers": {
    "files": {
      "tools": {
        "read": {
          "description": "Reads <path>."
        }
      }
    },
    "web": {
      "tools": {}
    }
  }
}
`
	var written strings.Builder
	require.NoError(t, baseline.Write(&written))
	assert.Equal(t, want, written.String())

	for _, content := range []string{want, "\ufeff" + want + "\x1a"} {
		loaded, err := load(t, content)
		require.NoError(t, err)
		assert.Equal(t, baseline, loaded)
	}
}

func TestLoadRefusesADamagedFile(t *testing.T) {
	const head = `{"format":"mcpotel-baseline","version":1,"servers":`
	tests := []struct{ name, content, want string }{
		{name: "a recording", content: `{"format":"mcpotel"}` + "\n{}", want: ":1: this is a recording"},
		{name: "other JSON", content: `{}`, want: ":1: this is no baseline"},
		{
			name:    "a merge conflict",
			content: head + "\n\n<<<<<<<",
			want:    ":3: the baseline is damaged: invalid character '<'",
		},
		{
			name:    "a later version",
			content: `{"format":"mcpotel-baseline",` + "\n" + `"version":2}`,
			want:    ":2: the baseline has version 2, and this mcpotel reads up to 1",
		},
		{name: "no servers", content: head + `null}`, want: "it lacks its version or its servers"},
		{name: "a server without tools", content: head + `{"a":{}}}`, want: `server "a" must be there once`},
		{
			name:    "a server twice",
			content: head + `{"a":{"tools":{}},"a":{"tools":{}}}}`,
			want:    `server "a" must be there once`,
		},
		{name: "a tool twice", content: head + `{"a":{"tools":{"t":{},"t":{}}}}}`, want: `tool "t" must be there once`},
		{
			name:    "a tool that is no object",
			content: head + `{"a":{"tools":{"t":1}}}}`,
			want:    `tool "t" must be there once`,
		},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			_, err := load(t, tt.content)
			assert.ErrorContains(t, err, tt.want)
		})
	}
}

func TestLoadTellsAnEmptyFileFromAMissingOne(t *testing.T) {
	_, err := load(t, " \n")
	require.ErrorIs(t, err, toolset.ErrEmpty)

	_, err = toolset.Load(filepath.Join(t.TempDir(), "missing.json"))
	require.ErrorIs(t, err, fs.ErrNotExist)
}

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
