package input

// Only an analysis tells which runs a recording's calls belong to, and the home may hold thousands of recordings.
// So the catalog reads just the two ends of each. The start frame gives a first guess at the run, which is the
// same for all the servers of one host process. Only the recordings with a promising guess are analysed.

import (
	"bytes"
	"io"
	"os"
	"slices"
	"time"

	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mcpotel/mcpotel/internal/analysis/join"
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
	shelf   *shelf
}

// catalogEntry is what the two ends of a recording say about it.
type catalogEntry struct {
	start
	path   string
	active time.Time
	// group is the same for the recordings that are always analysed together.
	group string
}

func readCatalog(transcripts *shelf) (*catalog, error) {
	dir, err := home.SessionsDir()
	if err != nil {
		return nil, err
	}

	c := &catalog{dir: dir, shelf: transcripts}
	var starts []start
	files, _ := lines.List(dir) // no folder is no recordings
	for _, f := range files {
		if first := readStart(f.Path); first.session != "" {
			starts = append(starts, first)
			c.entries = append(c.entries, catalogEntry{start: first, path: f.Path, active: recording.LastActive(f)})
		}
	}
	for i, group := range groupsOf(starts) {
		c.entries[i].group = group
	}
	slices.SortStableFunc(c.entries, func(a, b catalogEntry) int { return b.active.Compare(a.active) })
	return c, nil
}

// analysed is what some groups of recordings hold.
type analysed struct {
	runs, traces []run.Summary
	// plan is nil if no transcript or record could change their runs.
	plan *join.Plan
	// lastCalls has, by run, when its transcripts last had a tool call.
	lastCalls map[string]time.Time
}

// analyse reads the recordings of these groups or, with none, all.
func (c *catalog) analyse(groups map[string]bool) (*analysed, error) {
	picked := Nothing(ignoreWarning)
	picked.fromHome = true
	picked.shelf = c.shelf
	for _, e := range slices.Backward(c.entries) {
		if len(groups) == 0 || groups[e.group] {
			picked.addFile(e.path)
		}
	}

	byRun := run.Index{}
	byTrace := run.Index{ByTrace: true, All: true}
	err := engine.Run(picked.Input(), engine.Options{}, func(td ptrace.Traces) error {
		byRun.Add(td)
		byTrace.Add(td)
		return nil
	})

	found := &analysed{runs: byRun.Summaries(), traces: byTrace.Summaries(), plan: picked.surveyed.plan}
	if found.plan != nil {
		found.lastCalls = found.plan.LastCalls()
	}
	return found, err
}

// lastWork is when a run last did work, on the wire or with the host's own tools.
func (a *analysed) lastWork(summary run.Summary) time.Time {
	if inTranscript := a.lastCalls[summary.ID]; inTranscript.After(summary.LastWork) {
		return inTranscript
	}
	return summary.LastWork
}

// runsNamed returns the runs whose keys are picked or, if there are none, those that such runs have become part of.
func (a *analysed) runsNamed(picks func(run.Key) bool) []run.Summary {
	named := slices.DeleteFunc(slices.Clone(a.runs), func(r run.Summary) bool {
		return !picks(run.Key{ID: r.ID, Source: r.Source, Value: r.Key})
	})
	if len(named) > 0 || a.plan == nil {
		return named
	}
	successors := a.plan.Successors(picks)
	return slices.DeleteFunc(slices.Clone(a.runs), func(r run.Summary) bool { return !slices.Contains(successors, r.ID) })
}

// wholeRun finds the rest of a run: a host may have resumed it in another process, or have had a remote server too.
func (c *catalog) wholeRun(part run.Summary, found *analysed) (run.Summary, error) {
	groups := map[string]bool{}
	for _, e := range c.entries {
		if _, known := part.Files[e.session]; known {
			groups[e.group] = true
		}
	}
	unrecorded := found.unrecordedCalls(part.ID)
	known := len(groups)
	for _, e := range c.entries {
		if !groups[e.group] && (anyAround(unrecorded, e.time, e.active) || e.mayContinue(part)) {
			groups[e.group] = true
		}
	}
	if len(groups) == known {
		return part, nil
	}

	found, err := c.analyse(groups)
	if whole := found.runsNamed(func(key run.Key) bool { return key.ID == part.ID }); len(whole) == 1 {
		return whole[0], err
	}
	return part, err
}

// unrecordedCalls are the sorted times at which a run's transcripts have MCP calls that other recordings may have.
func (a *analysed) unrecordedCalls(runID string) []time.Time {
	if a.plan == nil {
		return nil
	}
	return slices.SortedFunc(slices.Values(a.plan.Unrecorded(runID)), time.Time.Compare)
}

// mayContinue reports whether a recording names a run's conversation. A run that the user named is no part of another.
func (e catalogEntry) mayContinue(r run.Summary) bool {
	if r.Source != run.Conversation {
		return false
	}
	return e.key.ID == r.ID || e.key.Source != run.Named && mentions(e.path, r.Key)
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

	buf := make([]byte, searchBuffer+len(word))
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
