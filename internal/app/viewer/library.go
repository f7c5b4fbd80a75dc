// Package viewer shows runs in a browser: served from this machine, or written as one file.
package viewer

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mcpotel/mcpotel/internal/app/engine"
	"github.com/mcpotel/mcpotel/internal/app/input"
	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/run"
	"github.com/mcpotel/mcpotel/internal/model/spans"
)

var errNoRun = errors.New("no run has this id; it may have been pruned, or not be among the inputs")

// Library is the runs of an input. It analyses again only the files that have changed.
type Library struct {
	// Select finds the input anew.
	Select func() (*input.Selection, error)
	// Options are those of one pass. They must have a Redact stage.
	Options func() engine.Options

	mu        sync.Mutex
	selection *input.Selection
	stamp     string
	// restUntil keeps an input that never stops growing from taking a whole core.
	restUntil time.Time
	parts     map[string]*part
	runs      []*entry
	open      *analysis
}

// part is some files, and the runs in them.
type part struct {
	selection *input.Selection
	stamp     string
	runs      []run.Summary
	live      map[string]bool // by session
}

// entry is a run in the list.
type entry struct {
	run.Summary
	Live bool `json:"live"`
	// Stamp changes when the run may have.
	Stamp string `json:"stamp"`

	// part is the files among which the run was found.
	part *input.Selection
}

// list returns the runs, newest first.
func (l *Library) list() ([]*entry, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	err := l.refresh()
	return l.runs, err
}

func (l *Library) refresh() error {
	began := time.Now()
	if l.selection != nil && (began.Before(l.restUntil) || l.selection.Stamp() == l.stamp) {
		return nil
	}
	// The stamp must not be newer than the choice of files, or one that appears in between is missed.
	stamp := ""
	if l.selection != nil {
		stamp = l.selection.Stamp()
	}
	selection, err := l.Select()
	if err != nil {
		return err
	}
	cache := map[string]*part{}
	parts, err := l.indexParts(selection, cache)
	if err != nil {
		return err
	}

	l.selection = selection
	l.stamp = stamp
	l.parts = cache
	l.runs = listRuns(parts)
	l.restUntil = time.Now().Add(time.Since(began))
	return nil
}

// indexParts analyses a selection in parts, so that each run is whole in one of them.
// A host may resume a conversation in another process, and a loop may span both,
// so the parts that turn out to share a run are analysed again together.
func (l *Library) indexParts(selection *input.Selection, cache map[string]*part) ([]*part, error) {
	var apart []*part
	for _, files := range selection.Split() {
		p, err := l.cachedIndex(files, cache)
		if err != nil {
			return nil, err
		}
		apart = append(apart, p)
	}

	var parts []*part
	for _, group := range groupByRun(apart) {
		if len(group) == 1 {
			parts = append(parts, group[0])
			continue
		}
		var files []*input.Selection
		for _, p := range group {
			files = append(files, p.selection)
		}
		together, err := l.cachedIndex(selection.Together(files), cache)
		if err != nil {
			return nil, err
		}
		parts = append(parts, together)
	}
	return parts, nil
}

// groupByRun groups the parts that share a run, directly or through other parts.
func groupByRun(parts []*part) [][]*part {
	holders := map[string][]*part{}
	for _, p := range parts {
		for _, summary := range p.runs {
			holders[summary.ID] = append(holders[summary.ID], p)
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
				queue = append(queue, holders[summary.ID]...)
				delete(holders, summary.ID)
			}
		}
		if len(group) > 0 {
			groups = append(groups, group)
		}
	}
	return groups
}

// cachedIndex reuses the last analysis of files that have not changed, and keeps the result in cache.
func (l *Library) cachedIndex(files *input.Selection, cache map[string]*part) (*part, error) {
	stamp := files.Stamp()
	p := l.parts[stamp]
	if p == nil {
		var err error
		p, err = l.index(files)
		if err != nil {
			return nil, err
		}
		p.stamp = stamp
	}
	cache[stamp] = p
	return p, nil
}

func (l *Library) index(files *input.Selection) (*part, error) {
	p, index, opts := &part{selection: files, live: map[string]bool{}}, run.Index{}, l.Options()
	opts.Redact, opts.Filter = nil, nil
	err := engine.Run(files.Input(), opts, func(td ptrace.Traces) error {
		index.Add(td)
		for resource, span := range spans.All(td) {
			if m := span.Attributes(); spans.Str(m, attr.Ending) == attr.Interrupted && spans.Str(m, attr.Transcript) == "" {
				p.live[spans.Str(resource, attr.Session)] = true
			}
		}
		return nil
	})
	p.runs = index.Summaries()
	return p, err
}

// listRuns lists the runs of all parts, newest first.
func listRuns(parts []*part) []*entry {
	entries := []*entry{}
	for _, p := range parts {
		for _, summary := range p.runs {
			e := &entry{Summary: summary, Stamp: p.stamp, part: p.selection}
			for session := range summary.Files {
				e.Live = e.Live || p.live[session]
			}
			entries = append(entries, e)
		}
	}
	slices.SortFunc(entries, func(a, b *entry) int {
		return cmp.Or(b.Start.Compare(a.Start), strings.Compare(a.ID, b.ID))
	})
	return entries
}

// run returns the analysis of one. With a stamp, an analysis that has it will do, so that a page gets what goes with its rows.
func (l *Library) run(id, stamp string) (*analysis, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.open != nil && l.open.entry.ID == id && l.open.entry.Stamp == stamp {
		return l.open, nil
	}
	if err := l.refresh(); err != nil {
		return nil, err
	}
	i := slices.IndexFunc(l.runs, func(e *entry) bool { return e.ID == id })
	if i < 0 {
		return nil, errNoRun
	}
	e := l.runs[i]
	if l.open != nil && l.open.entry.ID == id && l.open.entry.Stamp == e.Stamp {
		return l.open, nil
	}
	l.open = nil
	selection := l.selection
	a, err := analyse(e, func() *input.Selection { return selection.Only(e.Summary, e.part) }, l.Options)
	if err == nil {
		l.open = a
	}
	return a, err
}
