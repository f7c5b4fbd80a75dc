package report

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mcpotel/mcpotel/internal/app/engine"
	"github.com/mcpotel/mcpotel/internal/dev/testkit"
	"github.com/mcpotel/mcpotel/internal/model/finding"
)

func TestRecordingsOfRealHostsRaiseNoFalseAlarm(t *testing.T) {
	folders, _ := filepath.Glob(testkit.Path("../shared/corpus/hosts/*/*/wire"))
	if len(folders) == 0 {
		t.Skip("the corpus is not beside the project")
	}

	for _, folder := range folders {
		entries := testkit.Entries(t, strings.Join(testkit.ReadAll(folder), ""))
		builder := NewBuilder(new(Gate), "")
		in := engine.Input{Frames: testkit.Source(entries)}
		require.NoError(t, engine.Run(in, engine.Options{Unfiltered: builder.Observe}, builder.Add))
		r := builder.Report()

		require.Empty(t, r.Capture.Reasons, folder)
		if filepath.Base(filepath.Dir(folder)) == "healthy" {
			require.Empty(t, r.Findings, folder)
		}
		for _, f := range r.Findings {
			require.True(t, f.Severity == finding.Info || f.Is(finding.Loop), "%s: %s", folder, f.Message)
		}
	}
}
