package viewer

// The input is listed in parts, so that one growing recording does not have all the others read
// again. Each run must be whole in one part. The first split is a guess from the files' heads, and
// it can be wrong: a host may resume a conversation in another process, and two calls in each are
// a loop only when seen together. So the parts that turn out to share a run are analysed again as one.

import (
	"slices"

	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mcpotel/mcpotel/internal/app/engine"
	"github.com/mcpotel/mcpotel/internal/app/input"
	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/call"
	"github.com/mcpotel/mcpotel/internal/model/run"
)

// part is some files, and the runs in them.
type part struct {
	files *input.Selection
	// stamp is that of the files when they were read, and of the transcripts that were found for them.
	stamp string
	runs  []run.Summary
	// liveSessions has the ids of those that were still running.
	liveSessions map[string]bool
}

func (p *part) isLive(summary *run.Summary) bool {
	for session := range summary.Files {
		if p.liveSessions[session] {
			return true
		}
	}
	return false
}

// isStale reports whether a transcript that was found for the part has changed, which its own files do not show.
func (p *part) isStale() bool { return p.files.HasFoundTranscripts() && p.files.Stamp() != p.stamp }

// indexer finds the runs in each part, for one refresh of a Library.
type indexer struct {
	options func() engine.Options
	// previous has the parts of the last refresh, and current gets those of this one. Both are by the stamp of
	// their files alone.
	previous, current map[string]*part
}

// indexAll returns parts that share no run.
func (x *indexer) indexAll(selection *input.Selection) ([]*part, error) {
	var guessed []*part
	for waiting := selection.Split(); len(waiting) > 0; {
		p, err := x.index(waiting[0])
		if err != nil {
			return nil, err
		}
		waiting = waiting[1:]

		if rest := p.files.Continuations(waiting); len(rest) > 0 {
			waiting = slices.DeleteFunc(waiting, func(other *input.Selection) bool { return slices.Contains(rest, other) })
			p, err = x.index(selection.Together(append(rest, p.files)))
			if err != nil {
				return nil, err
			}
		}
		guessed = append(guessed, p)
	}

	var parts []*part
	for _, group := range groupByRun(guessed) {
		p, err := x.merge(selection, group)
		if err != nil {
			return nil, err
		}
		parts = append(parts, p)
	}
	return parts, nil
}

// merge makes one part of a group.
func (x *indexer) merge(selection *input.Selection, group []*part) (*part, error) {
	if len(group) == 1 {
		return group[0], nil
	}
	var files []*input.Selection
	for _, p := range group {
		files = append(files, p.files)
	}
	return x.index(selection.Together(files))
}

// index reads files, unless they have not changed since the last refresh.
func (x *indexer) index(files *input.Selection) (*part, error) {
	stamp := files.Stamp()
	p := x.previous[stamp]
	if p == nil || p.isStale() {
		p = &part{files: files, liveSessions: map[string]bool{}}
		if err := p.read(x.options()); err != nil {
			return nil, err
		}
	}
	x.current[stamp] = p
	return p, nil
}

func (p *part) read(options engine.Options) error {
	// The list needs every run, under the names by which it can be selected again.
	options.Redact = nil
	options.Filter = nil

	in := p.files.Input()
	p.stamp = p.files.Stamp()

	var index run.Index
	err := engine.Run(in, options, func(td ptrace.Traces) error {
		index.Add(td)
		for c := range call.All(td) {
			if c.Ending() == attr.Interrupted && !c.InTranscript() {
				p.liveSessions[c.Session()] = true
			}
		}
		return nil
	})
	p.runs = index.Summaries()
	return err
}

// groupByRun groups the parts that share a run, directly or through other parts.
func groupByRun(parts []*part) [][]*part {
	partsOfRun := map[string][]*part{}
	for _, p := range parts {
		for _, summary := range p.runs {
			partsOfRun[summary.ID] = append(partsOfRun[summary.ID], p)
		}
	}

	var groups [][]*part
	grouped := map[*part]bool{}
	for _, first := range parts {
		var group []*part
		for queue := []*part{first}; len(queue) > 0; queue = queue[1:] {
			p := queue[0]
			if grouped[p] {
				continue
			}
			grouped[p] = true
			group = append(group, p)
			for _, summary := range p.runs {
				queue = append(queue, partsOfRun[summary.ID]...)
				delete(partsOfRun, summary.ID)
			}
		}
		if len(group) > 0 {
			groups = append(groups, group)
		}
	}
	return groups
}
