package recording_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mcpotel/mcpotel/internal/dev/testkit"
	"github.com/mcpotel/mcpotel/internal/wire/frame"
	"github.com/mcpotel/mcpotel/internal/wire/recording"
)

func TestGaps(t *testing.T) {
	for name, test := range map[string]struct{ script, want string }{
		"nothing is left out": {script: "! keep\nend", want: "1 2 3"},
		"a run is one gap":    {script: "! drop\n! drop\n! drop\nend", want: "1 (2-4) 5"},
		"two runs":            {script: "! drop\n! keep\n! drop\nend", want: "1 (2-2) 3 (4-4) 5"},
		"a loss stays a loss": {script: "! drop\nlose\n! keep\n! drop\nend", want: "1 (2-2) (4-4) 5"},
		"open at the end":     {script: "! drop\n! drop", want: "1 (2-3)"},
	} {
		t.Run(name, func(t *testing.T) {
			var gaps recording.Gaps
			var kept []recording.Entry
			for _, e := range testkit.Entries(t, testkit.Recording(t, test.script)) {
				if e.IsFrame() {
					keeps := func(e *recording.Entry) bool { return e.Frame.Body != "drop" }
					kept = append(kept, gaps.Keep([]recording.Entry{e}, keeps)...)
				}
			}
			require.Equal(t, test.want, numbersOf(t, append(kept, gaps.Flush()...)))
		})
	}
}

// numbersOf lists the numbers in the entries' lines, with a gap in brackets.
func numbersOf(t *testing.T, entries []recording.Entry) string {
	var numbers []string
	for _, e := range entries {
		f, err := frame.Parse(e.Line)
		require.NoError(t, err)
		if f.Kind == frame.Omitted {
			numbers = append(numbers, fmt.Sprintf("(%d-%d)", f.Seq, f.Through))
		} else {
			numbers = append(numbers, fmt.Sprint(f.Seq))
		}
	}
	return strings.Join(numbers, " ")
}
