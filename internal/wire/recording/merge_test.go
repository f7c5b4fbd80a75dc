package recording_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mcpotel/mcpotel/internal/dev/testkit"
	"github.com/mcpotel/mcpotel/internal/wire/frame"
	"github.com/mcpotel/mcpotel/internal/wire/recording"
)

// mergeLog notes what a merge does, in order.
type mergeLog struct {
	t      *testing.T
	events []string
}

func (l *mergeLog) add(format string, args ...any) {
	l.events = append(l.events, fmt.Sprintf(format, args...))
}

// source is a recording that starts after some time, and of which only stderr is kept.
func (l *mergeLog) source(name string, after time.Duration, script string) recording.Source {
	content := testkit.Recording(l.t, fmt.Sprintf("start {\"after\":%q}\n%s\nend", after, script))
	return recording.Source{
		Start: testkit.Epoch.Add(after),
		Open: func() (*recording.Reader, error) {
			l.add("open %s", name)
			return recording.NewReader(strings.NewReader(content), name, recording.Position{}), nil
		},
		Keep:    func(e *recording.Entry) bool { return e.Frame.Kind == frame.Stderr },
		Reached: func(p recording.Position) { l.add("%s reached line %d", name, p.Line) },
		Done: func(err error) error {
			l.add("%s done: %v", name, err)
			return err
		},
	}
}

func (l *mergeLog) use(batch []recording.Entry) error {
	var bodies []string
	for _, e := range batch {
		bodies = append(bodies, e.Frame.Body)
	}
	l.add("use %v", bodies)
	return nil
}

func TestMergeGoesByTimeAndTellsSourcesAfterUse(t *testing.T) {
	log := &mergeLog{t: t}
	sources := []recording.Source{
		log.source("b", time.Second, "! 2\nwait 2s\n! 4"),
		log.source("a", 0, "! 1\nwait 2s\n! 3"),
	}
	require.NoError(t, recording.Merge(sources, log.use))
	require.Equal(t, []string{
		"open a", "open b", "use [1 2 3 4]",
		"a reached line 4", "a done: <nil>", "b reached line 4", "b done: <nil>",
	}, log.events)
}

func TestMergeTellsNoSourceOfARefusedBatch(t *testing.T) {
	log := &mergeLog{t: t}
	full := errors.New("full")
	err := recording.Merge([]recording.Source{log.source("a", 0, "! 1")}, func([]recording.Entry) error { return full })
	require.ErrorIs(t, err, full)
	require.Equal(t, []string{"open a"}, log.events)
}

func TestMergeEndsWithTheErrorOfDone(t *testing.T) {
	log := &mergeLog{t: t}
	gone := errors.New("gone")
	source := log.source("a", 0, "")
	source.Open = func() (*recording.Reader, error) { return nil, gone }

	require.ErrorIs(t, recording.Merge([]recording.Source{source}, log.use), gone)
	require.Equal(t, []string{"a done: gone"}, log.events)
}

func TestMergeHandsOnALongRecordingInBatches(t *testing.T) {
	log := &mergeLog{t: t}
	source := log.source("a", 0, strings.Repeat("! x\n", 600))
	var sizes []int
	require.NoError(t, recording.Merge([]recording.Source{source}, func(batch []recording.Entry) error {
		sizes = append(sizes, len(batch))
		return nil
	}))
	require.Equal(t, []int{512, 88}, sizes)
}
