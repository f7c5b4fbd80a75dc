package input

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mcpotel/mcpotel/internal/app/engine"
	"github.com/mcpotel/mcpotel/internal/base/home"
	"github.com/mcpotel/mcpotel/internal/base/lines"
	"github.com/mcpotel/mcpotel/internal/model/run"
	"github.com/mcpotel/mcpotel/internal/wire/recording"
)

// entry is what the two ends of a recording in the home say about it.
type entry struct {
	path, session string
	key           run.Key
	active        time.Time
}

// catalog lists the home's recordings, the most recently active first.
type catalog struct {
	dir     string
	entries []entry
}

func readCatalog() (*catalog, error) {
	dir, err := home.SessionsDir()
	if err != nil {
		return nil, err
	}
	c := &catalog{dir: dir}
	files, _ := lines.List(dir) // no folder is no recordings
	for _, file := range files {
		if session, err := recording.FirstSession(file.Path); err == nil {
			c.entries = append(c.entries, entry{file.Path, session.ID, run.OfSession(session.ID, session.Start.Header), recording.LastActive(file)})
		}
	}
	slices.SortStableFunc(c.entries, func(a, b entry) int { return b.active.Compare(a.active) })
	return c, nil
}

// index analyses the recordings that pick chooses. Only that tells which runs and traces their calls are in.
func (c *catalog) index(pick func(entry) bool) (runs, traces []run.Summary, err error) {
	picked := &Selection{Warn: func(error) {}} // the reading that follows will warn
	for _, e := range slices.Backward(c.entries) {
		if pick(e) {
			picked.files = append(picked.files, &file{path: e.path})
		}
	}
	byRun, byTrace := run.Index{}, run.Index{ByTrace: true, All: true}
	err = engine.Run(picked.Input(), engine.Options{}, func(td ptrace.Traces) error {
		byRun.Add(td)
		byTrace.Add(td)
		return nil
	})
	return byRun.Summaries(), byTrace.Summaries(), err
}

// whole finds the rest of a conversation, which a host may have resumed in another process.
func (c *catalog) whole(part run.Summary) (run.Summary, error) {
	if part.Source != run.Conversation {
		return part, nil
	}
	keys := map[string]bool{}
	grew := false
	for _, e := range c.entries {
		_, known := part.Files[e.session]
		if known || e.key.ID == part.ID || e.key.Source != run.Named && mentions(e.path, part.Key) {
			keys[e.key.ID], grew = true, grew || !known
		}
	}
	if !grew {
		return part, nil
	}
	runs, _, err := c.index(func(e entry) bool { return keys[e.key.ID] })
	if i := slices.IndexFunc(runs, func(r run.Summary) bool { return r.ID == part.ID }); i >= 0 {
		return runs[i], err
	}
	return part, err
}

// mentions is far quicker than analysing a file that has nothing to do with word.
func mentions(path, word string) bool {
	f, err := os.Open(path)
	if err != nil {
		return false
	}
	defer f.Close()
	buf := make([]byte, 256<<10)
	for kept := 0; ; kept = copy(buf, buf[len(buf)-len(word):]) {
		n, err := io.ReadFull(f, buf[kept:])
		if found := bytes.Contains(buf[:kept+n], []byte(word)); found || err != nil {
			return found
		}
	}
}

func (s *Selection) addLatest() error {
	c, err := readCatalog()
	if err != nil {
		return err
	}
	tried := map[string]bool{}
	for _, newest := range c.entries {
		if tried[newest.key.ID] {
			continue
		}
		tried[newest.key.ID] = true
		runs, _, err := c.index(func(e entry) bool { return e.key.ID == newest.key.ID })
		if err != nil {
			return err
		}
		if len(runs) > 0 {
			latest, err := c.whole(slices.MaxFunc(runs, func(a, b run.Summary) int { return a.End.Compare(b.End) }))
			s.Latest = &latest
			s.addSummary(latest)
			return err
		}
	}
	return fmt.Errorf("no run is recorded in %s; %w", c.dir, ErrNothingRecorded)
}

func (s *Selection) addSummary(summary run.Summary) {
	sessions := make([]string, 0, len(summary.Files))
	for session := range summary.Files {
		sessions = append(sessions, session)
	}
	slices.SortFunc(sessions, func(a, b string) int { return strings.Compare(summary.Files[a]+a, summary.Files[b]+b) })
	for _, session := range sessions {
		s.addFile(summary.Files[session], session)
		s.wanted[session] = append(s.wanted[session], summary.ID)
	}
	for _, id := range summary.Setup {
		s.setup[id] = true
	}
}

// match is something that an id could mean.
type match struct {
	what, id string
	add      func() error
}

// addID adds the run, session or trace that id names or starts.
func (s *Selection) addID(id string) error {
	c, err := readCatalog()
	if err != nil {
		return err
	}
	s.watched = []string{c.dir}
	matches, err := s.findID(c, id)
	switch {
	case err != nil:
		return err
	case len(matches) == 1:
		return matches[0].add()
	case len(matches) == 0 && strings.ContainsAny(id, `./\`):
		return fmt.Errorf("%s: no such file or folder", id)
	case len(matches) == 0:
		return fmt.Errorf("%s: no such file or folder, and no run, session or trace in %s has this id; for a transcript's id, add --transcripts", id, c.dir)
	}
	var names []string
	for _, m := range matches[:min(len(matches), 5)] {
		names = append(names, m.what+" "+m.id)
	}
	return fmt.Errorf("%s could mean any of %d: %s", id, len(matches), strings.Join(names, ", "))
}

func (s *Selection) findID(c *catalog, id string) ([]match, error) {
	starts := func(full string) bool { return strings.HasPrefix(full, strings.ToLower(id)) }
	names := func(runID, source, key string) bool {
		return starts(runID) || key == id || source == run.Conversation && strings.HasPrefix(key, id)
	}
	// An id of some length that a start frame knows spares the analysis of everything else.
	keys := map[string]bool{}
	for _, e := range c.entries {
		if e.key.Value == id || len(id) >= 8 && (starts(e.session) || names(e.key.ID, e.key.Source, e.key.Value)) {
			keys[e.key.ID] = true
		}
	}
	if len(keys) == 0 && strings.ContainsAny(id, `./\`) {
		return nil, nil
	}
	runs, traces, err := c.index(func(e entry) bool { return len(keys) == 0 || keys[e.key.ID] })

	var matches []match
	sessions := map[string]string{}
	for _, e := range c.entries {
		sessions[e.session] = e.path
	}
	for _, r := range runs {
		for session, path := range r.Files {
			sessions[session] = path
		}
		if r.Source != run.Session && names(r.ID, r.Source, r.Key) || starts(r.ID) {
			m := match{"run", r.ID, func() error {
				whole, err := c.whole(r)
				s.addSummary(whole)
				return err
			}}
			if matches = append(matches, m); r.Key == id {
				return []match{m}, err
			}
		}
	}
	for _, t := range traces {
		if starts(t.ID) {
			matches = append(matches, match{"trace", t.ID, func() error { s.addSummary(t); return nil }})
		}
	}
	for session, path := range sessions {
		if starts(session) {
			matches = append(matches, match{"session", session, func() error { s.addFile(path, session); return nil }})
		}
	}
	slices.SortFunc(matches, func(a, b match) int { return strings.Compare(a.id, b.id) })
	return matches, err
}
