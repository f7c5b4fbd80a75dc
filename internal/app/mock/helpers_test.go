package mock

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mcpotel/mcpotel/internal/app/engine"
	"github.com/mcpotel/mcpotel/internal/dev/testkit"
	"github.com/mcpotel/mcpotel/internal/wire/recording"
)

// expand writes out the shorthands of testkit's scripts, so that live messages can use them too.
var expand = strings.NewReplacer("{~", `{"jsonrpc":"2.0",`, "~/", "io.modelcontextprotocol/").Replace

// testMock is a Mock with the notes that it has made.
type testMock struct {
	*Mock
	t    *testing.T
	path string

	mu    sync.Mutex
	noted []string
}

func fileInput(path string) engine.Input {
	return engine.Input{Frames: func(use func([]recording.Entry) error) error {
		reader, err := recording.Open(path, recording.Position{})
		if err != nil {
			return err
		}
		defer reader.Close()
		return reader.Each(use)
	}}
}

func save(t *testing.T, content string) string {
	path := filepath.Join(t.TempDir(), "session.jsonl")
	testkit.Write(t, path, content)
	return path
}

func openFile(t *testing.T, path string, opts Options) *testMock {
	t.Helper()
	m := &testMock{t: t, path: path}
	opts.Note = m.note

	var err error
	m.Mock, err = Open(fileInput(path), opts)
	require.NoError(t, err)
	t.Cleanup(m.Close)
	return m
}

func openScript(t *testing.T, script string, opts Options) *testMock {
	t.Helper()
	return openFile(t, save(t, testkit.Recording(t, script)), opts)
}

func (m *testMock) note(format string, args ...any) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.noted = append(m.noted, strings.ReplaceAll(fmt.Sprintf(format, args...), m.path, "FILE"))
}

// notes returns the notes so far, with FILE for the recording's path.
func (m *testMock) notes() []string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.noted)
}

// serve feeds the mock one client's lines on stdio, and returns its output and exit status.
func (m *testMock) serve(input string) (output string, status int) {
	var out strings.Builder
	status = m.Stdio(m.t.Context(), strings.NewReader(expand(input)), &out)
	return out.String(), status
}

// requireLines compares output with the lines of want, which may be indented and use shorthands.
func requireLines(t *testing.T, want, output string) {
	t.Helper()
	var expanded strings.Builder
	for line := range strings.Lines(want) {
		line = strings.TrimSpace(line)
		if line != "" {
			expanded.WriteString(expand(line) + "\n")
		}
	}
	require.Equal(t, expanded.String(), output)
}
