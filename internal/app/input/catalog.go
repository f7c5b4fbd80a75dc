package input

// Only an analysis tells which runs a recording's calls belong to, and the home may hold thousands of recordings.
// So the catalog reads just the two ends of each. The start frame gives a first guess at the run, which is the
// same for all the servers of one host process. Only the recordings with a promising guess are analysed.

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mcpotel/mcpotel/internal/app/engine"
	"github.com/mcpotel/mcpotel/internal/base/home"
	"github.com/mcpotel/mcpotel/internal/base/lines"
	"github.com/mcpotel/mcpotel/internal/model/run"
	"github.com/mcpotel/mcpotel/internal/wire/recording"
)

// catalog lists the home's recordings, the most recently active first.
type catalog struct {
	dir     string
	entries []catalogEntry
}

// catalogEntry is what the two ends of a recording say about it.
type catalogEntry struct {
	path, session string
	// key is the run of the session's calls, unless they name another.
	key    run.Key
	active time.Time
}

func readCatalog() (*catalog, error) {
	dir, err := home.SessionsDir()
	if err != nil {
		return nil, err
	}

	c := &catalog{dir: dir}
	files, _ := lines.List(dir) // no folder is no recordings
	for _, f := range files {
		session, err := recording.FirstSession(f.Path)
		if err != nil {
			continue
		}
		c.entries = append(c.entries, catalogEntry{
			path:    f.Path,
			session: session.ID,
			key:     run.OfSession(session.ID, session.Start.Header),
			active:  recording.LastActive(f),
		})
	}
	slices.SortStableFunc(c.entries, func(a, b catalogEntry) int { return b.active.Compare(a.active) })
	return c, nil
}

// analyse finds the runs and traces in the recordings whose keys have these ids or, with none, in all.
func (c *catalog) analyse(keyIDs map[string]bool) (runs, traces []run.Summary, err error) {
	picked := Nothing(ignoreWarning)
	for _, e := range slices.Backward(c.entries) {
		if len(keyIDs) == 0 || keyIDs[e.key.ID] {
			picked.addFile(e.path)
		}
	}

	byRun := run.Index{}
	byTrace := run.Index{ByTrace: true, All: true}
	err = engine.Run(picked.Input(), engine.Options{}, func(td ptrace.Traces) error {
		byRun.Add(td)
		byTrace.Add(td)
		return nil
	})
	return byRun.Summaries(), byTrace.Summaries(), err
}

// wholeRun finds the rest of a conversation, which a host may have resumed in another process.
func (c *catalog) wholeRun(part run.Summary) (run.Summary, error) {
	if part.Source != run.Conversation {
		return part, nil
	}

	keyIDs := map[string]bool{}
	foundMore := false
	for _, e := range c.entries {
		if _, known := part.Files[e.session]; known {
			keyIDs[e.key.ID] = true
		} else if e.mayContinue(part) {
			keyIDs[e.key.ID] = true
			foundMore = true
		}
	}
	if !foundMore {
		return part, nil
	}

	runs, _, err := c.analyse(keyIDs)
	if i := slices.IndexFunc(runs, func(r run.Summary) bool { return r.ID == part.ID }); i >= 0 {
		return runs[i], err
	}
	return part, err
}

// mayContinue reports whether a recording may hold calls of a conversation. A run that the user named holds none.
func (e catalogEntry) mayContinue(conversation run.Summary) bool {
	if e.key.ID == conversation.ID {
		return true
	}
	return e.key.Source != run.Named && mentions(e.path, conversation.Key)
}

// searchBuffer is how much of a file mentions looks at at a time.
const searchBuffer = 256 << 10

// mentions reports whether a file holds word. That is far quicker than analysing a file that has nothing to do with it.
func mentions(path, word string) bool {
	f, err := os.Open(path)
	if err != nil {
		return false
	}
	defer f.Close()

	buf := make([]byte, searchBuffer)
	kept := 0
	for {
		n, err := io.ReadFull(f, buf[kept:])
		if bytes.Contains(buf[:kept+n], []byte(word)) {
			return true
		}
		if err != nil {
			return false
		}
		// The word may start in this piece and end in the next.
		kept = copy(buf, buf[len(buf)-len(word):])
	}
}

// addLatest adds the run that ended last, in the most recently active recordings that have any.
func (s *Selection) addLatest() error {
	c, err := readCatalog()
	if err != nil {
		return err
	}

	tried := map[string]bool{}
	for _, e := range c.entries {
		if tried[e.key.ID] {
			continue
		}
		tried[e.key.ID] = true

		runs, _, err := c.analyse(map[string]bool{e.key.ID: true})
		if err != nil {
			return err
		}
		if len(runs) == 0 {
			continue
		}
		last := slices.MaxFunc(runs, func(a, b run.Summary) int { return a.End.Compare(b.End) })
		latest, err := c.wholeRun(last)
		s.Latest = &latest
		s.addSummary(latest)
		return err
	}
	return fmt.Errorf("no run is recorded in %s; %w", c.dir, ErrNothingRecorded)
}
