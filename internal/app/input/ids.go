package input

// An INPUT that is no path is looked up in the home. It may be the start of the id of a run, a trace or a session,
// the start of a conversation's id, or the whole key of a run, such as the name that was given with --run.

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mcpotel/mcpotel/internal/model/run"
)

const (
	// minTrustedPrefix is the length from which a prefix that some start frame has is not looked for elsewhere.
	minTrustedPrefix = 8
	// maxNamedMatches is how many matches the error about an ambiguous id lists.
	maxNamedMatches = 5
)

// The kinds of match, as errors name them.
const (
	matchRun     = "run"
	matchTrace   = "trace"
	matchSession = "session"
)

// match is something that an id could mean.
type match struct {
	kind, id string
	// summary is set for a run or a trace, found for a run, and path for a session.
	summary run.Summary
	found   *analysed
	path    string
}

// idQuery is an id as the user typed it.
type idQuery string

// starts reports whether the query starts one of our own ids, which are in lower case.
func (q idQuery) starts(id string) bool { return strings.HasPrefix(id, strings.ToLower(string(q))) }

// namesKey reports whether the query is a run's key, or the start of one that is a conversation's id.
func (q idQuery) namesKey(source, key string) bool {
	if source == run.Conversation {
		return strings.HasPrefix(key, string(q))
	}
	return key == string(q)
}

// namesRun reports whether the query starts a run's id or is its key.
// The key of a run that is only a session is that session's id, which is matched as such.
func (q idQuery) namesRun(key run.Key) bool {
	return q.starts(key.ID) || key.Source != run.Session && q.namesKey(key.Source, key.Value)
}

func (q idQuery) looksLikePath() bool { return strings.ContainsAny(string(q), `./\`) }

// addID adds the run, session or trace that id names or starts.
func (s *Selection) addID(id string) error {
	s.fromHome = true
	c, err := readCatalog(s.shelf)
	if err != nil {
		return err
	}
	s.watched = []string{c.dir}

	query := idQuery(id)
	matches, err := c.find(query)
	switch {
	case err != nil:
		return err
	case len(matches) == 1:
		return s.addMatch(c, matches[0])
	case len(matches) > 1:
		return ambiguous(id, matches)
	case query.looksLikePath():
		return fmt.Errorf("%s: no such file or folder", id)
	default:
		return fmt.Errorf("%s: no such file or folder, and no run, session or trace in %s has this id; "+
			"for a transcript's id, add --transcripts", id, c.dir)
	}
}

func (s *Selection) addMatch(c *catalog, m match) error {
	switch m.kind {
	case matchRun:
		whole, err := c.wholeRun(m.summary, m.found)
		if err != nil {
			return err
		}
		s.addSummary(whole)
	case matchTrace:
		s.addSummary(m.summary)
	case matchSession:
		s.AddSession(m.path, m.id)
	}
	return nil
}

func ambiguous(id string, matches []match) error {
	var names []string
	for _, m := range matches[:min(len(matches), maxNamedMatches)] {
		names = append(names, m.kind+" "+m.id)
	}
	return fmt.Errorf("%s could mean any of %d: %s", id, len(matches), strings.Join(names, ", "))
}

// find returns all that a query could mean, by id. A run with exactly that key is the only match.
func (c *catalog) find(query idQuery) ([]match, error) {
	groups := c.groupsKnownAtStart(query)
	if len(groups) == 0 && query.looksLikePath() {
		return nil, nil
	}

	if len(groups) == 0 {
		if during := c.groupsDuringTranscript(query); len(during) > 0 {
			matches, err := c.findIn(during, query)
			if len(matches) > 0 || err != nil {
				return matches, err
			}
		}
	}
	return c.findIn(groups, query)
}

// findIn is find among some groups of recordings or, with none, all.
func (c *catalog) findIn(groups map[string]bool, query idQuery) ([]match, error) {
	found, err := c.analyse(groups)
	if err != nil {
		return nil, err
	}

	var matches []match
	for _, r := range found.runsNamed(query.namesRun) {
		m := match{kind: matchRun, id: r.ID, summary: r, found: found}
		if r.Key == string(query) {
			return []match{m}, nil
		}
		matches = append(matches, m)
	}
	for _, t := range found.traces {
		if query.starts(t.ID) {
			matches = append(matches, match{kind: matchTrace, id: t.ID, summary: t})
		}
	}
	for session, path := range c.sessionFiles(found.runs) {
		if query.starts(session) {
			matches = append(matches, match{kind: matchSession, id: session, path: path})
		}
	}

	slices.SortFunc(matches, func(a, b match) int { return strings.Compare(a.id, b.id) })
	return matches, nil
}

// groupsKnownAtStart returns the groups whose start frames match a query.
// If there are any, the other recordings need no analysis.
func (c *catalog) groupsKnownAtStart(query idQuery) map[string]bool {
	trusted := len(query) >= minTrustedPrefix
	groups := map[string]bool{}
	for _, e := range c.entries {
		exact := e.key.Value == string(query)
		byPrefix := query.starts(e.session) || query.starts(e.key.ID) || query.namesKey(e.key.Source, e.key.Value)
		if exact || (trusted && byPrefix) {
			groups[e.group] = true
		}
	}
	return groups
}

// groupsDuringTranscript returns the groups that were being recorded while a conversation that a query names went on.
func (c *catalog) groupsDuringTranscript(query idQuery) map[string]bool {
	groups := map[string]bool{}
	if len(query) < minTrustedPrefix {
		return groups
	}
	for _, listed := range c.shelf.list() {
		f := c.shelf.open(listed)
		if f == nil || !query.namesRun(run.OfConversation(f.transcript.Conversation)) {
			continue
		}
		for _, e := range c.entries {
			if !e.time.After(listed.Info.ModTime()) && !e.active.Before(f.transcript.Start) {
				groups[e.group] = true
			}
		}
	}
	return groups
}

// sessionFiles maps sessions to their files. The catalog knows only the first session of each file.
func (c *catalog) sessionFiles(runs []run.Summary) map[string]string {
	files := map[string]string{}
	for _, e := range c.entries {
		files[e.session] = e.path
	}
	for _, r := range runs {
		maps.Copy(files, r.Files)
	}
	return files
}
