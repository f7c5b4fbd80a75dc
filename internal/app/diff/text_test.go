package diff

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mcpotel/mcpotel/internal/app/report"
	"github.com/mcpotel/mcpotel/internal/model/call"
	"github.com/mcpotel/mcpotel/internal/model/finding"
	"github.com/mcpotel/mcpotel/internal/model/run"
	"github.com/mcpotel/mcpotel/internal/model/toolset"
)

func textOf(t *testing.T, d *Diff) string {
	var out strings.Builder
	require.NoError(t, d.WriteText(&out))
	return out.String()
}

func TestText(t *testing.T) {
	found := func(severity finding.Severity, message string) finding.Finding {
		return finding.Finding{Rule: "a.b", Severity: severity, Message: message, File: "f", Lines: call.Lines{First: 1}}
	}
	d := &Diff{
		Regressions: 3,
		Before: Totals{
			Totals:      report.Totals{ToolCalls: 1200, Errors: 2, Tokens: &run.Tokens{Input: 90}},
			ResultBytes: 1024,
			Capture:     report.Capture{Complete: true},
		},
		After: Totals{
			Totals:      report.Totals{ToolCalls: 200, Errors: 1, Tokens: &run.Tokens{Input: 50}},
			ResultBytes: 3072,
			Capture:     report.Capture{Reasons: []string{"frames were lost"}},
		},
		Saved: Saved{Tokens: new(int64(40))},
		Outcomes: []Outcome{{
			Server:     "files",
			Tool:       "read",
			Arguments:  "\x1b",
			Before:     "ok",
			After:      "hung",
			Regression: true,
			Place:      Place{File: "f", Lines: call.Lines{First: 3, Last: 4}},
		}},
		Slowdowns: []Slowdown{{Server: "files", Tool: "write", Before: 10, After: 1500}},
		Findings: Findings{
			New:   []finding.Finding{found(finding.Warn, "new"), found(finding.Info, "mild")},
			Fixed: []finding.Finding{found(finding.Warn, "gone")},
		},
		Notes: []string{"A note."},
	}

	require.Equal(t, `             BEFORE  AFTER  CHANGE
tool calls   1,200   200    1,000 saved
errors       2       1      1 fewer
unanswered   0       0      -
definitions  0 B     0 B    -
results      1 KiB   3 KiB  2 KiB more
tokens       90      50     40 saved

Changed outcomes:
! files: read \x1b was ok, and is now hung (f:3-4)

Slowdowns:
! files: write took 10ms, and now takes 1.5s

New findings:
! [WARN] a.b f:1
      new
  [INFO] a.b f:1
      mild

Fixed findings:
  [WARN] a.b f:1
      gone

A note.
After: The capture is incomplete: frames were lost.
3 regressions, marked with !
`, textOf(t, d))
}

func TestTextOfToolDefinitions(t *testing.T) {
	added := toolset.Drift{Server: "s", Tool: "a", Kind: toolset.Added}
	changed := toolset.Drift{Server: "s", Tool: "b", Kind: toolset.Changed}
	changed.Change = &toolset.Change{Field: "title", Paths: []string{"title"}, Places: 1, Before: "x", After: "y"}

	got := textOf(t, &Diff{Tools: []toolset.Drift{added, changed}})

	require.Contains(t, got, "Tool definitions:\n  "+added.Line()+"\n! "+changed.Line()+"\n      was: x\n      now: y\n")
}

func TestALongSectionIsCut(t *testing.T) {
	got := textOf(t, &Diff{Findings: Findings{Remaining: make([]finding.Finding, maxEntries+3)}})

	require.Contains(t, got, "\n  and 3 more; --json lists all\n")
	require.True(t, strings.HasSuffix(got, "\nNo regression.\n"), got)
}
